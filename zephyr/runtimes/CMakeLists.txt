if(NOT CONFIG_ANEMO_TFLM AND NOT CONFIG_ANEMO_TVM AND NOT CONFIG_ANEMO_EXECUTORCH)
  return()
endif()

set(runtimes ${ANEMO_DEVICE}/runtimes)
zephyr_library_named(anemo_runtimes)
zephyr_library_include_directories(${ANEMO_DEVICE}/core ${ANEMO_PORT})
zephyr_library_compile_definitions(ANEMO_RUNTIME_WRAP
  ANEMO_RUNTIME_MODELS=CONFIG_ANEMO_RUNTIME_MODELS
  ANEMO_RUNTIME_OPERATORS=CONFIG_ANEMO_RUNTIME_OPERATORS)
zephyr_library_sources(${runtimes}/adapter.c ${runtimes}/marks.c)
zephyr_ld_options(-Wl,--wrap=anemo_inference_)

if(CONFIG_ANEMO_TFLM)
  zephyr_library_compile_definitions(
    ANEMO_RUNTIME_SCRATCH_BUFFERS=CONFIG_ANEMO_RUNTIME_SCRATCH_BUFFERS)
  foreach(name arena identity layout profiler)
    zephyr_library_sources(${runtimes}/tflm/${name}.cc)
  endforeach()
  zephyr_ld_options(-Wl,--wrap=_ZN6tflite16MicroInterpreter6InvokeEv)
  zephyr_ld_options(-Wl,--wrap=_ZN6tflite16MicroInterpreter15AllocateTensorsEv)
endif()

if(CONFIG_ANEMO_EXECUTORCH)
  set(library ${CONFIG_ANEMO_EXECUTORCH_LIBRARY})
  zephyr_library_sources(${runtimes}/executorch.cc)
  zephyr_library_include_directories($<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  zephyr_library_compile_definitions($<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  zephyr_ld_options(-Wl,--wrap=_ZN10executorch7runtime6Method7executeEv)
endif()

if(CONFIG_ANEMO_TVM)
  zephyr_library_sources(${runtimes}/tvm/inference.c)
  zephyr_ld_options(-Wl,--wrap=TVMBackendAllocWorkspace)
  zephyr_ld_options(-Wl,--wrap=TVMBackendFreeWorkspace)
endif()

if(CONFIG_ANEMO_TVM_GRAPH_LIBRARY)
  set(library ${CONFIG_ANEMO_TVM_GRAPH_LIBRARY})
  zephyr_library_sources(${runtimes}/tvm/graph.c)
  zephyr_library_include_directories($<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  zephyr_library_compile_definitions($<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  zephyr_ld_options(-Wl,--wrap=TVMGraphExecutor_Run)
endif()
