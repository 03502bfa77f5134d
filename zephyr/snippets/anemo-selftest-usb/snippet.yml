name: anemo-selftest-usb
append:
  EXTRA_CONF_FILE: anemo-selftest-usb.conf
  EXTRA_DTC_OVERLAY_FILE: anemo-selftest-usb.overlay
