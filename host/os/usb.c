#include "os/usb.h"

#include <libusb.h>

#include "os/terminal.h"

enum {
    KEPT_TEXTS = 16,
    KEPT_MS = 3000,
};

struct kept_text {
    uint64_t key;
    int64_t until_ms;
    int size;
    unsigned char bytes[UINT8_MAX];
};

/* A capture that waits looks at every probe ten times a second, and on Windows a flashing tool
 * cannot open a probe while we have it open. */
static struct kept_text *place_for(uint64_t key)
{
    static _Thread_local struct kept_text kept[KEPT_TEXTS];
    struct kept_text *oldest = kept;
    for (struct kept_text *text = kept; text < kept + KEPT_TEXTS; text++) {
        if (text->key == key)
            return text;
        if (text->until_ms < oldest->until_ms)
            oldest = text;
    }
    *oldest = (struct kept_text){.key = key};
    return oldest;
}

void usb_ask_for_text(libusb_device *device, enum usb_text which, struct out *text)
{
    struct libusb_device_descriptor ids;
    libusb_device_handle *handle;
    if (libusb_get_device_descriptor(device, &ids))
        return;
    uint8_t index = which == USB_PRODUCT ? ids.iProduct : ids.iSerialNumber;
    struct kept_text *kept =
        place_for((uint64_t)ids.idVendor << 40 | (uint64_t)ids.idProduct << 24 |
                  (uint64_t)libusb_get_bus_number(device) << 16 |
                  (uint64_t)libusb_get_device_address(device) << 8 | index);
    if (index && terminal_milliseconds() >= kept->until_ms && libusb_open(device, &handle) == 0) {
        kept->size =
            libusb_get_string_descriptor_ascii(handle, index, kept->bytes, sizeof kept->bytes);
        kept->until_ms = terminal_milliseconds() + KEPT_MS;
        libusb_close(handle);
    }
    out_bytes(text, kept->bytes, (size_t)MAX(kept->size, 0));
}
