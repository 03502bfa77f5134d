# Configurations that cannot work, each with its remedy.

function(anemo_refuse)
  string(JOIN "" text ${ARGN})
  message(FATAL_ERROR "Anemo: ${text}")
endfunction()

if(NOT CONFIG_TRACING_NONE)
  anemo_refuse("another tracer has the kernel's hooks. Remove CONFIG_TRACING_CTF, "
    "CONFIG_TRACING_USER, CONFIG_SEGGER_SYSTEMVIEW or whichever tracing format is set.")
endif()

if(CONFIG_LTO)
  anemo_refuse("link-time optimisation defeats the linker's --wrap, which Anemo relies on. "
    "Set CONFIG_LTO=n while profiling.")
endif()

math(EXPR least_ring "3 * ${CONFIG_ANEMO_PACKET_BYTES}")
if(CONFIG_ANEMO_RING_BYTES LESS least_ring)
  anemo_refuse("a ring of ${CONFIG_ANEMO_RING_BYTES} bytes is too small for three packets. "
    "Raise CONFIG_ANEMO_RING_BYTES to ${least_ring} or more, or lower CONFIG_ANEMO_PACKET_BYTES "
    "(192 at the least).")
endif()
