#include <zephyr/usb/usbd.h>
#include <zpl/usb_backend.h>

struct usbd_context *zpl_usbd_init_device(void)
{
    STRUCT_SECTION_FOREACH (usbd_context, device) {
        return device;
    }
    return NULL;
}
