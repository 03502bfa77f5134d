name: anemo-uart
append:
  EXTRA_CONF_FILE: anemo-uart.conf
