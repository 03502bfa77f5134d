name: anemo
append:
  EXTRA_CONF_FILE: anemo.conf
