name: anemo-demo-inference
append:
  EXTRA_CONF_FILE: anemo-demo-inference.conf
  EXTRA_DTC_OVERLAY_FILE: anemo-demo-inference.overlay
