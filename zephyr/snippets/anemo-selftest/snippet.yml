name: anemo-selftest
append:
  EXTRA_CONF_FILE: anemo-selftest.conf
