#ifndef CLI_CTF_FOLDER_H
#define CLI_CTF_FOLDER_H

#include "base/error.h"

/* Writes a capture's clean CTF into a folder that is new or empty. A failure leaves nothing. */
bool write_ctf_folder(const char *input, const char *folder, struct error *error);

#endif
