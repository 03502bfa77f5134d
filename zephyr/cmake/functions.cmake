# Adds -finstrument-functions where Kconfig asks for it, and finds the trigger and the stopper.

function(anemo_split variable text)
  string(REGEX MATCHALL "[^, ]+" items "${text}")
  set(${variable} ${items} PARENT_SCOPE)
endfunction()

function(anemo_instrument root generated)
  # The hooks run inside the kernel's switch and read its clock, so those stay as they are.
  anemo_split(skipped_files "${CONFIG_ANEMO_FUNCTIONS_EXCLUDE_FILES}")
  foreach(folder include kernel arch soc drivers/timer)
    list(APPEND skipped_files ${ZEPHYR_BASE}/${folder}/)
  endforeach()
  list(APPEND skipped_files include/generated/ include/c++/ ${root}/device/)
  # TFLite Micro would link the application's copies of these accessors, and flood the trace.
  list(APPEND skipped_files /flatbuffers/)
  list(JOIN skipped_files "," skipped_files)
  set(flags -finstrument-functions -finstrument-functions-exclude-file-list=${skipped_files})
  anemo_split(skipped "${CONFIG_ANEMO_FUNCTIONS_EXCLUDE}")
  if(skipped)
    list(JOIN skipped "," skipped)
    list(APPEND flags -finstrument-functions-exclude-function-list=${skipped})
  endif()

  get_property(all_libraries GLOBAL PROPERTY ZEPHYR_LIBS)
  list(APPEND all_libraries zephyr)
  list(REMOVE_ITEM all_libraries anemo)
  anemo_split(libraries "${CONFIG_ANEMO_FUNCTIONS_LIBRARIES}")
  foreach(library ${libraries})
    if(NOT library IN_LIST all_libraries)
      list(JOIN all_libraries ", " known)
      anemo_refuse("CONFIG_ANEMO_FUNCTIONS_LIBRARIES names '${library}', which this build does "
        "not have. Choose from: ${known}.")
    endif()
    target_compile_options(${library} PRIVATE ${flags})
  endforeach()

  anemo_split(parts "${CONFIG_ANEMO_FUNCTIONS_FILES}")
  foreach(part ${parts})
    set(found FALSE)
    foreach(library ${all_libraries})
      get_target_property(sources ${library} SOURCES)
      get_target_property(folder ${library} SOURCE_DIR)
      foreach(source ${sources})
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
        string(FIND ${source} ${part} at)
        if(at GREATER_EQUAL 0)
          set_property(SOURCE ${source} TARGET_DIRECTORY ${library}
                       APPEND PROPERTY COMPILE_OPTIONS ${flags})
          list(APPEND libraries ${library})
          set(found TRUE)
        endif()
      endforeach()
    endforeach()
    if(NOT found)
      anemo_refuse("no source of this build has '${part}' in its path. "
        "Correct CONFIG_ANEMO_FUNCTIONS_FILES.")
    endif()
  endforeach()

  list(REMOVE_DUPLICATES libraries)
  set(archives ${libraries})
  list(TRANSFORM archives REPLACE "(.+)" "$<TARGET_FILE:\\1>")
  set(script ${root}/zephyr/scripts/find_functions.py)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${PYTHON_EXECUTABLE} ${script} --nm ${CMAKE_NM} --objcopy ${CMAKE_OBJCOPY}
            "--trigger=${CONFIG_ANEMO_FUNCTIONS_TRIGGER}"
            "--stopper=${CONFIG_ANEMO_FUNCTIONS_STOPPER}" --output ${generated} ${archives}
    DEPENDS ${script} ${libraries} ${DOTCONFIG}
    VERBATIM)
  add_custom_target(anemo_find_functions DEPENDS ${generated})
  add_dependencies(anemo anemo_find_functions)
endfunction()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/trigger_and_stopper.c)
set_source_files_properties(${generated} PROPERTIES GENERATED TRUE)
zephyr_library_sources(${ANEMO_PORT}/calls.c ${generated})

# The application's own sources, and other modules' libraries, are added after this runs.
cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
  CALL anemo_instrument [[${ANEMO_ROOT}]] [[${generated}]])")
