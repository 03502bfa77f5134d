name: anemo-usb
append:
  EXTRA_CONF_FILE: anemo-usb.conf
