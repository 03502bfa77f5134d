#ifndef MODEL_TFLITE_H
#define MODEL_TFLITE_H

#include "model/model.h"

#define TFLITE_MAGIC "TFL3"
#define TFLITE_MAGIC_AT 4

bool tflite_has_magic(const uint8_t *bytes, size_t size);

/* Other bytes may follow the model. Nothing in the result points into `bytes`. */
struct model *tflite_read(const uint8_t *bytes, size_t size, struct error *error);

#endif
