if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  include(portable.cmake)
  return()
endif()

include(viewer.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.c)
list(FILTER library_sources EXCLUDE REGEX "/host/(cli|wasm|os/[a-z_]+)/")
add_library(anemo_host STATIC ${library_sources})
target_include_directories(anemo_host PUBLIC . ../device/include)
target_compile_definitions(anemo_host PUBLIC _GNU_SOURCE ANEMO_VERSION="${PROJECT_VERSION}")
include(os/system.cmake)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.c)
if(program_sources)
  add_executable(anemo ${program_sources})
  target_link_libraries(anemo PRIVATE anemo_host)
  target_link_options(anemo PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--wrap=realloc>)
  add_dependencies(anemo site)
  add_dependencies(site anemo_host)
  set_target_properties(anemo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

# Never built. It tells clang-tidy and editors how the WebAssembly module's own files compile.
file(GLOB page_sources CONFIGURE_DEPENDS wasm/*.c)
add_library(page_sources OBJECT EXCLUDE_FROM_ALL ${page_sources})
target_link_libraries(page_sources PRIVATE anemo_host)

# Each event passes through a dozen small functions in as many files.
if(NOT ANEMO_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  file(GLOB per_event tsdl/*.c import/ctf/*.c import/zephyr/*.c import/perf/*.c unwind/*.c)
  list(APPEND per_event base/map.c base/pool.c elf/locator.c trace/append.c trace/args.c
       trace/profile.c trace/schedule.c trace/spans.c trace/trace.c analysis/delays.c
       analysis/interrupt_jobs.c analysis/interrupts.c analysis/models.c analysis/sites.c
       analysis/stretches.c analysis/thread_jobs.c analysis/threads.c)
  set(inlining -O3 -flto=auto -finline-limit=2000 --param=inline-unit-growth=200)
  set_source_files_properties(${per_event} PROPERTIES COMPILE_OPTIONS "${inlining};-ffat-lto-objects")
  target_link_options(anemo PRIVATE ${inlining})
endif()
