cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH ANEMO_ROOT)
set(ANEMO_DEVICE ${ANEMO_ROOT}/device)
set(ANEMO_PORT ${ANEMO_DEVICE}/ports/zephyr)

zephyr_include_directories(${ANEMO_DEVICE}/include)
add_subdirectory(selftest)
if(NOT CONFIG_ANEMO)
  zephyr_compile_definitions(ANEMO_ENABLED=0)
  return()
endif()

include(cmake/check.cmake)
include(cmake/hooks.cmake)

# Ahead of Zephyr's own, so that our tracing.h is found first.
target_include_directories(zephyr_interface BEFORE INTERFACE ${ANEMO_PORT}/include)

# Zephyr 4.0 defines these two hooks as empty, and not weakly.
set_property(SOURCE ${ZEPHYR_BASE}/subsys/tracing/tracing_none.c TARGET_DIRECTORY zephyr
  APPEND PROPERTY COMPILE_DEFINITIONS
  sys_trace_isr_enter=unused_isr_enter sys_trace_isr_exit=unused_isr_exit)

zephyr_library_named(anemo)
zephyr_library_include_directories(${ANEMO_DEVICE}/core ${ANEMO_DEVICE}/link
  ${ANEMO_DEVICE}/sample ${ANEMO_PORT} ${ZEPHYR_BASE}/kernel/include)
zephyr_library_compile_definitions(DISABLE_SYSCALL_TRACING)

if(NOT "${CONFIG_ANEMO_MUTED_INTERRUPTS}" MATCHES "^ *(-?[0-9]+( *, *-?[0-9]+)* *)?$")
  anemo_refuse("CONFIG_ANEMO_MUTED_INTERRUPTS takes numbers with commas between, as in \"8, -1\".")
elseif(CONFIG_ANEMO_MUTED_INTERRUPTS MATCHES "[0-9]")
  zephyr_library_compile_definitions("ANEMO_MUTED_INTERRUPTS=${CONFIG_ANEMO_MUTED_INTERRUPTS}")
endif()

file(GLOB core_sources ${ANEMO_DEVICE}/core/*.c ${ANEMO_DEVICE}/link/*.c ${ANEMO_DEVICE}/sample/*.c)
zephyr_library_sources(${core_sources})
foreach(name clock faults flush interrupts objects start threads wake)
  zephyr_library_sources(${ANEMO_PORT}/${name}.c)
endforeach()
zephyr_ld_options(-Wl,--wrap=z_fatal_error)
if(CONFIG_REBOOT)
  zephyr_ld_options(-Wl,--wrap=sys_reboot)
endif()
if(CONFIG_SCHED_THREAD_USAGE_ANALYSIS AND CONFIG_CPU_CORTEX_M AND NOT CONFIG_USE_SWITCH)
  zephyr_library_sources(${ANEMO_PORT}/usage.c)
  zephyr_ld_options(-Wl,--wrap=z_thread_mark_switched_in -Wl,--wrap=z_thread_mark_switched_out)
endif()
include(cmake/versions.cmake)

if(CONFIG_ANEMO_MEMORY)
  zephyr_library_sources(${ANEMO_PORT}/sample_memory.c)
  zephyr_ld_options(-Wl,--wrap=sys_heap_init)
endif()
if(CONFIG_ANEMO_HEAPS)
  include(cmake/allocators.cmake)
endif()
zephyr_library_sources_ifdef(CONFIG_ANEMO_THREAD ${ANEMO_PORT}/thread.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_SENSORS ${ANEMO_PORT}/sample_sensors.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_POWER ${ANEMO_PORT}/power.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_SHELL ${ANEMO_PORT}/shell.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_SYSCALLS ${ANEMO_PORT}/syscalls.c)

if(CONFIG_ZPL)
  include(zephelin/sources.cmake)
endif()
include(cmake/transports.cmake)
if(CONFIG_USERSPACE)
  include(cmake/user_mode.cmake)
endif()
if(CONFIG_ANEMO_SAMPLES)
  include(cmake/sampling.cmake)
endif()
if(CONFIG_ANEMO_FUNCTIONS)
  include(cmake/functions.cmake)
endif()

# Each folder with a Kconfig.anemo is an optional part: a runtime's adapter, a demo, the tests.
file(GLOB parts RELATIVE ${CMAKE_CURRENT_LIST_DIR} */Kconfig.anemo)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
