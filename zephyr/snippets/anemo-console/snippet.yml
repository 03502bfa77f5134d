name: anemo-console
append:
  EXTRA_CONF_FILE: anemo-console.conf
