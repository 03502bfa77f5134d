# Adds Zephelin's API to the recorder's library.

set(compat ${ANEMO_DEVICE}/compat)

zephyr_include_directories(${compat}/include)
zephyr_library_sources(${compat}/events.c ${compat}/link.c ${compat}/scopes.c ${compat}/time.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_FUNCTIONS ${compat}/calls.c)
zephyr_library_sources_ifdef(CONFIG_ZPL_RUNTIME_CONFIG_UART ${compat}/shell.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_TRANSPORT_TRIVIAL_UART ${compat}/trivial_uart.c)
zephyr_library_sources_ifdef(CONFIG_ANEMO_TRANSPORT_USB ${compat}/usb.c)
zephyr_linker_sources(DATA_SECTIONS ${CMAKE_CURRENT_LIST_DIR}/scopes.ld)

# Zephyr's own handlers would clash with Anemo's, and its flag would instrument the kernel too.
if(CONFIG_INSTRUMENTATION)
  get_target_property(sources zephyr SOURCES)
  list(FILTER sources EXCLUDE REGEX "subsys/instrumentation/")
  set_property(TARGET zephyr PROPERTY SOURCES ${sources})
  foreach(suffix "" _exclude_function_list _exclude_file_list)
    set_property(TARGET compiler PROPERTY func_instrumentation${suffix} "")
  endforeach()
  foreach(library subsys__retention drivers__retained_mem)
    if(TARGET ${library}) # it may have no device
      target_compile_options(${library} PRIVATE -Wno-unused-function)
    endif()
  endforeach()
endif()

# Kconfig cannot derive the transport from Zephyr's choice of backend, which depends on the drivers
# that the transports select. So the build stops where the two disagree. Without a UART console,
# the backend may be only the next one in Zephyr's list.
function(anemo_expect_transport backend transport symbol)
  if(CONFIG_UART_CONSOLE AND CONFIG_TRACING_BACKEND_${backend}
     AND NOT CONFIG_ANEMO_TRANSPORT_${transport})
    anemo_refuse("CONFIG_TRACING_BACKEND_${backend}=y asks for another transport than this build "
      "has. Add CONFIG_${symbol}=y, or remove that line.")
  endif()
endfunction()

anemo_expect_transport(USB USB ZPL_TRACE_BACKEND_USB)
anemo_expect_transport(RAM RAM ZPL_TRACE_BACKEND_DEBUGGER)
anemo_expect_transport(SEMIHOST SEMIHOST ANEMO_TRANSPORT_SEMIHOST)
