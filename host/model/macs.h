/* How many multiply-accumulates an operator does. Private to model/. */
#ifndef MODEL_MACS_H
#define MODEL_MACS_H

#include "model/model.h"

int64_t count_macs(const struct model *model, const struct model_op *op); /* or MODEL_UNKNOWN */

#endif
