name: anemo-calls
append:
  EXTRA_CONF_FILE: anemo-calls.conf
