if(CONFIG_ANEMO_DEMO_INFERENCE)
  set(generator ${ANEMO_ROOT}/examples/demo/make_model.py)
  set(network ${CMAKE_CURRENT_BINARY_DIR}/demo_network)
  add_custom_command(OUTPUT ${network}.tflite DEPENDS ${generator}
    COMMAND ${PYTHON_EXECUTABLE} -B ${generator} ${network}.tflite)

  zephyr_library_named(anemo_demo_inference)
  zephyr_library_sources(classifier.cc sensors.c)
  zephyr_library_include_directories(${CMAKE_CURRENT_BINARY_DIR})
  generate_inc_file_for_target(anemo_demo_inference ${network}.tflite ${network}.inc)
endif()
