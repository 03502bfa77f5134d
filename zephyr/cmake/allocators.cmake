# Each allocation with its caller. The linker discards the wrappers of what the firmware never calls.

zephyr_library_sources(${ANEMO_PORT}/allocators.c)
set(wrapped sys_heap_free k_heap_alloc k_heap_aligned_alloc k_heap_calloc k_heap_realloc k_malloc
  k_aligned_alloc k_calloc k_realloc k_mem_slab_alloc k_mem_slab_free)

# A user thread's free() could not be recorded, and its block would look like a leak.
if(NOT CONFIG_USERSPACE AND NOT CONFIG_ARCH_POSIX)
  zephyr_library_sources(${ANEMO_DEVICE}/runtimes/malloc.c)
  list(APPEND wrapped malloc calloc realloc aligned_alloc _Znwj _Znaj)
  if(NOT CONFIG_COMMON_LIBC_MALLOC) # whose free() calls sys_heap_free()
    list(APPEND wrapped free)
  endif()
endif()

foreach(name ${wrapped})
  zephyr_ld_options(-Wl,--wrap=${name})
endforeach()
