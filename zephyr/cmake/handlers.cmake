# The kernel has no hook around a work item's handler, and before Zephyr 4.4 none around a timer's
# callback. Each is called in one place, by a name that anemo/hooks.h makes a macro in that file.

function(anemo_surround file call definition)
  set(found FALSE)
  anemo_zephyr_has(found kernel/${file} "^[ \t]+${call}[(][a-z]+[)]")
  if(found)
    # The kernel's target is made after the modules'.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
      CALL set_property SOURCE [[${ZEPHYR_BASE}/kernel/${file}]] TARGET_DIRECTORY kernel
      APPEND PROPERTY COMPILE_DEFINITIONS ${definition})")
  endif()
  set(found ${found} PARENT_SCOPE)
endfunction()

anemo_surround(work.c handler ANEMO_SURROUND_WORK)
if(NOT found)
  message(WARNING "Anemo: this Zephyr runs work items in a new way, so they are not recorded.")
endif()
anemo_surround(poll.c twork->real_handler ANEMO_SURROUND_POLLED_WORK)
anemo_surround(timer.c timer->expiry_fn ANEMO_SURROUND_TIMER)
if(NOT found)
  anemo_surround(timer.c expiry_fn ANEMO_SURROUND_COPIED_TIMER)
endif()
if(NOT found)
  message(WARNING "Anemo: this Zephyr runs timer callbacks in a new way, so they are not recorded.")
endif()
