name: anemo-rtt
append:
  EXTRA_CONF_FILE: anemo-rtt.conf
