/* The names and options that TensorFlow Lite's schema gives to numbers. Private to model/. */
#ifndef MODEL_TFLITE_SCHEMA_H
#define MODEL_TFLITE_SCHEMA_H

#include "model/flatbuffer.h"
#include "model/model.h"

/* Each is NULL for a number that is newer than this table. */
const char *tflite_builtin_name(uint32_t code);
const char *tflite_type_name(uint32_t type);

bool tflite_is_builtin(const char *name);

/* `kind` is the table's place in the union BuiltinOptions. */
struct slice tflite_read_options(struct model *model, uint32_t kind, struct flat_table options);

double tflite_float(uint64_t bits);

#endif
