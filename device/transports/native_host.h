/* native_sim: the calls that cross from Zephyr to the host's C library. */
#ifndef ANEMO_NATIVE_HOST_H
#define ANEMO_NATIVE_HOST_H

/* Creates the file, or with NULL the first of trace.ctf, trace-2.ctf... that does not exist. Ends
 * the simulation if it cannot. */
void anemo_native_create(const char *path);

void anemo_native_write(const void *bytes, unsigned long size);

#endif
