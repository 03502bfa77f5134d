west-commands:
  - file: zephyr/west/anemo_commands.py
    commands:
      - name: anemo
        class: Anemo
        help: run the Anemo profiler on this workspace's build
      - name: zpl-uart-capture
        class: UartCapture
        help: capture a trace from a serial port
      - name: zpl-usb-capture
        class: UsbCapture
        help: capture a trace from USB
      - name: zpl-gdb-capture
        class: GdbCapture
        help: capture a trace through a debugger
      - name: zpl-instrumentation-uart-capture
        class: InstrumentationUartCapture
        help: capture a trace with calls from a serial port
      - name: zpl-instrumentation-uart-gdb-capture
        class: InstrumentationUartGdbCapture
        help: capture a trace with calls through a debugger
      - name: zpl-debug-config
        class: DebugConfig
        help: switch a run-time flag through a debugger
      - name: zpl-prepare-trace
        class: PrepareTrace
        help: convert a trace to TEF
      - name: zpl-live-server
        class: LiveServer
        help: say how to view a running target
