/* Zephelin's text commands, and its device, on Anemo's USB transport. */
#include <zpl/usb_backend.h>

#include "../transports/usb.h"

void anemo_usb_receive_text(const uint8_t *bytes, size_t size)
{
    zpl_hear('\n'); /* a transfer is a line of its own */
    for (size_t i = 0; i < size; i++)
        zpl_hear(bytes[i]);
}

struct usbd_context *zpl_usbd_init_device(void)
{
    STRUCT_SECTION_FOREACH (usbd_context, device) {
        return device;
    }
    return NULL;
}
