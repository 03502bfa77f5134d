/* The serial ports and USB devices at hand. */
#ifndef CAPTURE_LISTING_H
#define CAPTURE_LISTING_H

#include "base/json.h"

void listing_write_text(struct out *out);
void listing_write_json(struct json *json);

#endif
