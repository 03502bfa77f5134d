/* Zephyr: what the USB class offers to the device around it and to other layers. */
#ifndef ANEMO_USB_H
#define ANEMO_USB_H

#include <zephyr/usb/usbd.h>

#include "zephyr_port.h"

#define ANEMO_USB_CLASS "anemo"
#define ANEMO_USB_NODE DT_NODELABEL(zephyr_udc0)

#ifdef USBD_SUPPORTS_HIGH_SPEED
#define ANEMO_USB_HIGH_SPEED USBD_SUPPORTS_HIGH_SPEED
#else /* before Zephyr 4.2, every build did */
#define ANEMO_USB_HIGH_SPEED 1
#endif

/* Gets each transfer from the host that is no command, in Anemo's thread. The default is weak, and
 * ignores it. */
ANEMO_UNTRACED void anemo_usb_receive_text(const uint8_t *bytes, size_t size);

#endif
