name: anemo
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
  settings:
    snippet_root: zephyr
    dts_root: zephyr
