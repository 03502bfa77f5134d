# Each targets/NAME.c is the program fuzz_NAME: a fuzzer, or else a replay of its seeds and findings.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_library(fuzz_support OBJECT fuzz.c uses.c)
target_include_directories(fuzz_support PUBLIC .)
target_link_libraries(fuzz_support PUBLIC anemo_host)
target_compile_definitions(fuzz_support PUBLIC SEEDS="${seeds}")
if(ANEMO_FUZZ)
  target_sources(fuzz_support PRIVATE plans.c)
  target_compile_definitions(fuzz_support PRIVATE ONE_USE_AN_INPUT)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer
                      LINKER:--wrap=ctf_compile,--wrap=ctf_plan_free)
  # Tracing comparisons is most of a fuzzer's cost, and here they would teach it nothing.
  set(untraced analysis/*.c base/*.c export/*.c query/*.c report/*.c trace/trace.c
               import/ctf/chain.c tsdl/decode.c import/ctf/dialect.c import/ctf/record.c
               import/ctf/scan.c import/ctf/timeline.c)
  list(TRANSFORM untraced PREPEND ${PROJECT_SOURCE_DIR}/host/)
  file(GLOB untraced ${untraced})
  set_source_files_properties(${untraced} TARGET_DIRECTORY anemo_host PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
else()
  target_sources(fuzz_support PRIVATE replay.c)
  # Only fuzzers link these, but the compiler and clang-tidy should see them.
  add_library(fuzz_only OBJECT mutate_text.c plans.c)
  target_link_libraries(fuzz_only PRIVATE anemo_host)
endif()

set(ANEMO_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, to write the fuzz seeds")
add_test(NAME fuzz_seeds COMMAND ${ANEMO_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
set(modules ${PROJECT_SOURCE_DIR}/tests/e2e:${PROJECT_SOURCE_DIR}/examples/demo)
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds
                     ENVIRONMENT "PYTHONPATH=${modules};ANEMO_BUILD=${PROJECT_BINARY_DIR}")

add_custom_target(fuzzers)
set(text_targets budget gdb tcl tef text tsdl tvm vela_database zephelin_text)
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  add_dependencies(fuzzers fuzz_${name})
  if(NOT ANEMO_FUZZ)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} --accepted ${seeds}/${name} --any
                                       ${CMAKE_CURRENT_SOURCE_DIR}/findings/${name})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 60 FIXTURES_REQUIRED seeds)
  elseif(name IN_LIST text_targets)
    target_sources(fuzz_${name} PRIVATE mutate_text.c)
  endif()
endforeach()
