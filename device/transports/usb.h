/* Zephyr: what the USB class and the device around it share. */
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

#endif
