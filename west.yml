# A workspace that lists this project with `import: true` gets its west commands, and Zephyr with
# the modules below unless it names a Zephyr of its own first.
manifest:
  version: "0.13"
  self:
    west-commands: zephyr/west/commands.yml
  group-filter: [+optional]
  projects:
    - name: zephyr
      url: https://github.com/zephyrproject-rtos/zephyr
      revision: v4.3.0
      import:
        name-allowlist: [cmsis_6, hal_adi, hal_st, hal_stm32, segger, tflite-micro]
