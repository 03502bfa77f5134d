# The recorder, for add_subdirectory() or FetchContent with SOURCE_SUBDIR device. Give its settings
# with target_compile_definitions(anemo_recorder PUBLIC ...).
cmake_minimum_required(VERSION 3.20)
project(anemo_recorder LANGUAGES C)

if(UNIX)
  set(default_port posix)
else()
  set(default_port cortex-m)
endif()
set(ANEMO_PORT ${default_port} CACHE STRING "cortex-m, freertos, posix, or the full path of your own port")
get_filename_component(port ${ANEMO_PORT} ABSOLUTE BASE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/ports)
if(NOT EXISTS ${port}/anemo_port.h)
  message(FATAL_ERROR "${port} has no anemo_port.h; set ANEMO_PORT to cortex-m, freertos, posix, "
                      "or the full path of your own port")
endif()

# Static, so that the firmware takes only the events that it calls.
file(GLOB sources CONFIGURE_DEPENDS core/*.c link/*.c sample/*.c ${port}/*.c)
add_library(anemo_recorder STATIC ${sources})
add_library(anemo::recorder ALIAS anemo_recorder)
target_include_directories(anemo_recorder PUBLIC include PRIVATE core link sample ${port})
# Private, since a project that has not enabled C cannot be asked for a C feature.
target_compile_features(anemo_recorder PRIVATE c_std_99)
target_compile_options(anemo_recorder PRIVATE -ffunction-sections -fdata-sections)

add_library(anemo_adapter STATIC EXCLUDE_FROM_ALL runtimes/adapter.c runtimes/marks.c)
target_include_directories(anemo_adapter PRIVATE core ${port})
target_compile_definitions(anemo_adapter PUBLIC ANEMO_RUNTIME_WRAP)
target_compile_options(anemo_adapter PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(anemo_adapter PUBLIC anemo_recorder)

# Link anemo::NAME, PRIVATE, to the firmware. Its sources are compiled there, with the runtime's own
# settings. The arguments after the pattern of its sources are the symbols to wrap.
function(anemo_add_runtime name pattern)
  file(GLOB adapter CONFIGURE_DEPENDS runtimes/${pattern})
  list(JOIN ARGN ",--wrap=" wraps)
  add_library(anemo_${name} INTERFACE)
  add_library(anemo::${name} ALIAS anemo_${name})
  target_sources(anemo_${name} INTERFACE ${adapter})
  target_link_libraries(anemo_${name} INTERFACE anemo_adapter)
  target_compile_options(anemo_${name} INTERFACE
    $<$<CXX_COMPILER_ID:GNU>:-finstrument-functions-exclude-file-list=${PROJECT_SOURCE_DIR}/runtimes/>)
  target_link_options(anemo_${name} INTERFACE LINKER:--wrap=anemo_inference_,--wrap=${wraps})
endfunction()

anemo_add_runtime(executorch executorch.cc _ZN10executorch7runtime6Method7executeEv)
anemo_add_runtime(tflm tflm/*.cc
  _ZN6tflite16MicroInterpreter6InvokeEv _ZN6tflite16MicroInterpreter15AllocateTensorsEv)

if(ANEMO_PORT STREQUAL posix)
  find_package(Threads REQUIRED)
  target_link_libraries(anemo_recorder PUBLIC Threads::Threads)
endif()

function(anemo_take_settings target from)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${from},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${from},COMPILE_DEFINITIONS>)
endfunction()

# The kernel's own files include <anemo/freertos.h>, and ours include the kernel's headers.
if(ANEMO_PORT STREQUAL freertos)
  file(GLOB cortex_m CONFIGURE_DEPENDS ports/cortex-m/*.c)
  target_sources(anemo_recorder PRIVATE ${cortex_m})
  target_compile_options(anemo_recorder PRIVATE -Os) # also in a debug build, for tasks' stacks
  if(TARGET freertos_kernel)
    anemo_take_settings(anemo_recorder freertos_kernel) # to link it is a cycle that CMake refuses
    target_link_libraries(freertos_config INTERFACE anemo_recorder)
  endif()
  anemo_take_settings(anemo_adapter anemo_recorder)
endif()
