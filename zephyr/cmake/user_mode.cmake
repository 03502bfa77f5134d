# User threads record through a system call.

zephyr_syscall_header(${ANEMO_PORT}/user/anemo_syscall.h)
foreach(name gates handler trust)
  zephyr_library_sources(${ANEMO_PORT}/user/${name}.c)
endforeach()

set(gated anemo_describe anemo_enable anemo_freeze)
if(CONFIG_ANEMO_FUNCTIONS)
  list(APPEND gated __cyg_profile_func_enter __cyg_profile_func_exit)
endif()
foreach(name ${gated})
  zephyr_ld_options(-Wl,--wrap=${name})
endforeach()
