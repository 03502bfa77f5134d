name: anemo-minimal
append:
  EXTRA_CONF_FILE: anemo-minimal.conf
