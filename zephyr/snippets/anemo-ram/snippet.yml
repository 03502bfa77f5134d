name: anemo-ram
append:
  EXTRA_CONF_FILE: anemo-ram.conf
