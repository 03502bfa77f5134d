# The examples and the firmware for tests and benchmarks. The Makefile includes this.

FIRMWARE := build/firmware
QEMU := qemu-system-arm -M mps2-an385 -icount shift=6 -display none -monitor none \
  -semihosting-config enable=on,target=native

DEVICE_FLAGS := -g -Wall -Wextra -Wshadow -Werror -ffunction-sections -fdata-sections \
  -I$(CURDIR)/device/include
DEVICE_INPUTS := device/device.mk $(wildcard device/include/anemo/*.h device/core/*.h \
  device/link/*.h device/sample/*.h bench/device/*.h \
  device/ports/cortex-m/*.h device/ports/posix/*.h examples/*/*.h examples/board/*.ld \
  tests/firmware/*.h)

CORE := $(wildcard device/core/*.c device/link/*.c device/sample/*.c)
CORE_INCLUDES := $(addprefix -I$(CURDIR)/device/,core link sample)

# Targets: the tools' prefix, the port, the compiler's flags, and what each program is linked with.
m3.tools := arm-none-eabi-
m3.port := cortex-m
m3.flags := -mcpu=cortex-m3 -mthumb -Os
m3.board := examples/board/core.c examples/board/mps2.c
m3.link := -Iexamples/board -Iexamples/demo -nostartfiles -Texamples/board/board.ld

posix.port := posix
posix.flags := -O2 -pthread

# $(call recorder,NAME,TARGET,SETTINGS): the recorder as a library, in one configuration.
define recorder
$(1).target := $(2)
$(1).cc := $($(2).tools)gcc $(DEVICE_FLAGS) $($(2).flags) $(3)
$(FIRMWARE)/$(1)/libanemo.a: $(CORE) $(wildcard device/ports/$($(2).port)/*.c) \
    $(DEVICE_INPUTS)
	@rm -rf $$(@D) && mkdir -p $$(@D)
	@cd $$(@D) && $$($(1).cc) -std=c99 $(CORE_INCLUDES) \
	  -I$(CURDIR)/device/ports/$($(2).port) -c $$(abspath $$(filter %.c,$$^))
	@$($(2).tools)ar rcs $$@ $$(@D)/*.o
endef

# $(call program,NAME,RECORDER,SOURCES,FLAGS): build/firmware/NAME.elf
define program
PROGRAMS += $(FIRMWARE)/$(1).elf
$(FIRMWARE)/$(1).elf: $(3) $($($(2).target).board) $(FIRMWARE)/$(2)/libanemo.a
	@$$($(2).cc) $(4) $($($(2).target).link) $$^ -Wl,--gc-sections,-Map=$$(@:.elf=.map) -o $$@
endef

TIMER_CLOCK := '-DANEMO_CLOCK=~ANEMO_REGISTER(0x40000004)'
IDENTITY := -DANEMO_CODE_START=code_start -DANEMO_CODE_END=code_end
INSTRUMENT := -finstrument-functions -finstrument-functions-exclude-file-list=examples/board
DEMO := examples/demo/main.c examples/demo/network.c $(FIRMWARE)/gesture.c

$(FIRMWARE)/gesture.c: $(wildcard examples/demo/*.py)
	@mkdir -p $(@D) && $(PYTHON) -B examples/demo/make_model.py $(@:.c=.tflite) $@

$(eval $(call recorder,default,m3,$(TIMER_CLOCK)))
$(eval $(call recorder,commands,m3,$(TIMER_CLOCK) $(IDENTITY) -DANEMO_COMMANDS=1 \
  -DANEMO_CPU_HZ=25000000))
$(eval $(call recorder,posix,posix))

$(eval $(call program,demo,commands,$(DEMO)))
$(eval $(call program,demo-sampled,commands,$(DEMO),-DDEMO_SAMPLES))
$(eval $(call program,demo-endless,commands,$(DEMO),-DDEMO_WINDOWS=0))
$(eval $(call program,demo-slow,commands,$(DEMO),-DDEMO_SLOW_LAYER=2))
$(eval $(call program,primes,posix,examples/posix/main.c))

BENCH := bench/device/events.c
$(eval $(call program,bench-scopes,default,$(BENCH),-DBENCH_PAIRS=250))
$(eval $(call program,bench-disabled,default,$(BENCH),-DBENCH_PAIRS=250 -DBENCH_DISABLED))
$(eval $(call program,bench-functions,default,$(BENCH),-DBENCH_PAIRS=125 -DBENCH_FUNCTIONS \
  $(INSTRUMENT)))
$(eval $(call program,bench-layers,default,$(BENCH),-DBENCH_PAIRS=125 -DBENCH_LAYERS))
$(eval $(call program,bench-full,commands,bench/device/whole_api.c))

# The recorder as a port with a scheduler runs it, over a UART and into a file.
STEPS := $(TIMER_CLOCK) $(CORE_INCLUDES) -I$(CURDIR)/device/ports/cortex-m -DANEMO_COMMANDS=1 \
  '-DANEMO_CONFIG_FILE="$(CURDIR)/bench/device/steps_port.h"'
$(eval $(call recorder,steps-uart,m3,$(STEPS) -DANEMO_UART=ANEMO_UART_BY_INTERRUPTS))
$(eval $(call recorder,steps-file,m3,$(STEPS) '-DANEMO_SEMIHOST_PATH="steps"'))
$(foreach r,uart file,$(eval $(call program,bench-steps-$(r),steps-$(r),bench/device/steps.c)))

-include tests/firmware/firmware.mk

.PHONY: firmware run-demo run-bench-device tidy-device

firmware: $(PROGRAMS)

VIEW_DEMO := build/anemo view build/demo/trace.ctf --elf build/demo/demo.elf

run-demo: $(FIRMWARE)/demo-sampled.elf
	@mkdir -p build/demo && rm -f build/demo/trace.ctf
	@cp $< build/demo/demo.elf
	build/anemo capture -o build/demo/trace.ctf -- $(QEMU) -serial stdio -kernel build/demo/demo.elf
	build/anemo report build/demo/trace.ctf --elf build/demo/demo.elf
	@if [ -t 0 ] && [ -t 1 ]; then exec $(VIEW_DEMO); else echo "Explore it with: $(VIEW_DEMO)"; fi

run-bench-device: $(filter $(FIRMWARE)/bench-% $(FIRMWARE)/accuracy-% $(FIRMWARE)/storm-% \
    $(FIRMWARE)/sampled-Os.elf,$(PROGRAMS))
	@$(PYTHON) bench/device/bench_device.py build/anemo $(FIRMWARE) $(QEMU)
	@ANEMO_BUILD=build $(PYTHON) -B tests/e2e/accuracy.py
	@ANEMO_BUILD=build $(PYTHON) -B tests/e2e/latency.py
	@ANEMO_BUILD=build $(PYTHON) -B tests/e2e/storm.py
	@ANEMO_BUILD=build $(PYTHON) -B tests/e2e/sampled.py

TIDY := clang-tidy --quiet
TIDY_FLAGS := -std=c99 -Idevice/include $(CORE_INCLUDES)
TIDY_M3 := $(TIDY_FLAGS) --target=thumbv7m-none-eabi -ffreestanding -Idevice/ports/cortex-m \
  -Iexamples/board

tidy-device:
	$(TIDY) device/core/*.c device/ports/cortex-m/*.c -- $(TIDY_M3) -DANEMO_COMMANDS=1 \
	  -DANEMO_TEXT=1 -DANEMO_CLOCK_SYSTICK
	$(TIDY) device/ports/cortex-m/*.c device/core/alignment.c -- $(TIDY_M3) $(COUNTER)
	$(TIDY) $(CORE) bench/device/steps.c -- $(TIDY_M3) $(STEPS) -DANEMO_UART=ANEMO_UART_BY_INTERRUPTS \
	  -DANEMO_LINK_LIMIT=11520
	$(TIDY) device/link/semihost.c device/core/drain.c -- $(TIDY_M3) $(STEPS) \
	  '-DANEMO_SEMIHOST_PATH="steps"'
	$(TIDY) device/ports/cortex-m/*.c device/link/write.c tests/firmware/ticked/*.c -- \
	  -Itests/firmware/ticked $(TIDY_M3)
	$(TIDY) tests/steps/*.c device/link/uart.c -- $(TIDY_FLAGS) -Itests/steps \
	  -DANEMO_UART=ANEMO_UART_BY_DMA
	$(TIDY) examples/board/*.c examples/demo/*.c $(filter-out %/steps.c,$(wildcard bench/device/*.c)) \
	  tests/firmware/*.c examples/tutorial/*.c -- $(TIDY_M3) -DBENCH_PAIRS=1 -DCORE=0 -Iexamples/demo
	$(TIDY) device/ports/posix/*.c examples/posix/*.c tests/firmware/posix/*.c -- $(TIDY_FLAGS) \
	  -Idevice/ports/posix
	$(TIDY) tests/firmware/posix/*.cpp -- -Idevice/include
	$(TIDY) device/runtimes/*.c device/runtimes/tvm/inference.c -- $(TIDY_M3) -DANEMO_RUNTIME_WRAP
