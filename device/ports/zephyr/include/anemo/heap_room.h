/* The statistics that the memory class reads lie inside each heap. A static heap gets that much
 * more room, so that whatever fitted in it without Anemo still does. */
#ifndef ANEMO_HEAP_ROOM_H
#define ANEMO_HEAP_ROOM_H

#if defined(CONFIG_ANEMO_MEMORY) && defined(Z_HEAP_DEFINE_IN_SECT)

/* Three counts, and a word for rounding or one more bucket. */
#define ANEMO_WITH_STATISTICS_(bytes) ((bytes) + 4 * sizeof(size_t))

#undef K_HEAP_DEFINE
/* As Zephyr's, with that room. */
#define K_HEAP_DEFINE(name, bytes) \
    Z_HEAP_DEFINE_IN_SECT(name, ANEMO_WITH_STATISTICS_(bytes), __noinit_named(kheap_buf_##name))

#undef K_HEAP_DEFINE_NOCACHE
/* The same in memory that is not cached. */
#define K_HEAP_DEFINE_NOCACHE(name, bytes) \
    Z_HEAP_DEFINE_IN_SECT(name, ANEMO_WITH_STATISTICS_(bytes), __nocache)

#endif

#endif
