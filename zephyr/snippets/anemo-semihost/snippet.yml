name: anemo-semihost
append:
  EXTRA_CONF_FILE: anemo-semihost.conf
