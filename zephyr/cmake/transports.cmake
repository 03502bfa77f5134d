set(transports ${ANEMO_DEVICE}/transports)

if(CONFIG_ANEMO_TRANSPORT_UART)
  if(CONFIG_ANEMO_UART_ON_CONSOLE)
    set(chosen zephyr,console)
  else()
    set(chosen zephyr,tracing-uart)
  endif()
  dt_chosen(uart PROPERTY ${chosen})
  if(DEFINED uart)
    dt_node_has_status(uart_enabled PATH ${uart} STATUS okay)
  endif()
  if(NOT uart_enabled OR NOT CONFIG_SERIAL_HAS_DRIVER)
    anemo_refuse("there is no UART for the trace. Enable one and choose it in an overlay, as in "
      "`/ { chosen { zephyr,tracing-uart = &uart1\; }\; }\;`, or take another transport: "
      "-S anemo-rtt, -S anemo-usb or -S anemo-ram.")
  endif()
  if(CONFIG_ANEMO_WHEN_FULL_BLOCK AND NOT CONFIG_ANEMO_UART_POLLED)
    anemo_refuse("CONFIG_ANEMO_WHEN_FULL_BLOCK waits with interrupts locked, so it needs "
      "CONFIG_ANEMO_UART_POLLED=y.")
  endif()
  zephyr_library_sources(${transports}/uart.c)
endif()

# Every other user of the console's UART gets Anemo's stand-in for it from the linker.
if(CONFIG_ANEMO_UART_ON_CONSOLE)
  set(generated ${BINARY_DIR_INCLUDE_GENERATED}/devicetree_generated.h)
  file(STRINGS ${generated} node REGEX "^#define DT_CHOSEN_zephyr_console ")
  string(REGEX REPLACE ".* " "" node ${node})
  file(STRINGS ${generated} ordinal REGEX "^#define ${node}_ORD ")
  string(REGEX REPLACE ".* " "" ordinal ${ordinal})
  zephyr_ld_options(-Wl,--wrap=__device_dts_ord_${ordinal})
  zephyr_library_sources(${transports}/uart_console.c)
endif()

zephyr_library_sources_ifdef(CONFIG_ANEMO_TRANSPORT_RAM ${transports}/ram.c)

if(CONFIG_ANEMO_TRANSPORT_FILE)
  zephyr_library_sources(${transports}/native.c)
  target_sources(native_simulator INTERFACE ${transports}/native_host.c)
endif()
