#ifndef BASE_CRC32_H
#define BASE_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* CRC-32 as zlib computes it; zlib itself is not there in WebAssembly. Start from 0. */
uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size);

#endif
