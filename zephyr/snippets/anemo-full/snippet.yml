name: anemo-full
append:
  EXTRA_CONF_FILE: anemo-full.conf
