#ifndef ANEMO_ZPL_USB_BACKEND_H
#define ANEMO_ZPL_USB_BACKEND_H

#ifdef __cplusplus
extern "C" {
#endif

/* The USB device that carries the trace. Anemo has set it up and enabled it at boot. */
struct usbd_context *zpl_usbd_init_device(void);

#ifdef __cplusplus
}
#endif

#endif
