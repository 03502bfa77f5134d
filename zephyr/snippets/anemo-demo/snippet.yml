name: anemo-demo
append:
  EXTRA_CONF_FILE: anemo-demo.conf
