/* ExecuTorch's programs. Each method that has instructions is a model of its own. */
#ifndef MODEL_PTE_H
#define MODEL_PTE_H

#include "model/model.h"

#define PTE_MAGIC "ET12"
#define PTE_MAGIC_AT 4
#define PTE_MAX_METHODS 64 /* that have instructions */

/* Also for another version of the format, which pte_read() then names. */
bool pte_has_magic(const uint8_t *bytes, size_t size);

/* Gives the first method. Other bytes may follow the file. Nothing points into `bytes`. */
struct model *pte_read(const uint8_t *bytes, size_t size, struct error *error);

#endif
