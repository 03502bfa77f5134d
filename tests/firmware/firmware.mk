# What tests/e2e/test_recorder*.py run.

T := tests/firmware

m0.tools := arm-none-eabi-
m0.port := cortex-m
m0.flags := -mcpu=cortex-m0 -mthumb -Os -DBOARD_HZ=16000000U
m0.board := examples/board/core.c $(T)/microbit.c
m0.link := -Wl,--defsym=ram_bytes=16K $(m3.link)

sanitized.port := posix
sanitized.flags := -O1 -pthread -fsanitize=address,undefined -fno-sanitize-recover=all

racing.port := posix
racing.flags := -O1 -pthread -fsanitize=thread

# The board's counter stands in for the DWT's, and Timer 0 goes on while a test holds it up.
COUNTER := '-DANEMO_CYCLE_COUNTER=ANEMO_REGISTER(0x40028018)' -DANEMO_SLEEP_CLOCK_HZ=25000000 \
  '-DANEMO_SLEEP_CLOCK=~ANEMO_REGISTER(0x40000004)'

$(eval $(call recorder,block,m3,$(TIMER_CLOCK) -DANEMO_POLICY=ANEMO_POLICY_BLOCK))
$(eval $(call recorder,overwrite,m3,$(TIMER_CLOCK) -DANEMO_POLICY=ANEMO_POLICY_OVERWRITE))
$(eval $(call recorder,roomy,m3,$(TIMER_CLOCK) -DANEMO_RING_BYTES=65536 -O2))
$(eval $(call recorder,text,m3,$(TIMER_CLOCK) $(IDENTITY) -DANEMO_TEXT=1))
$(eval $(call recorder,block-text,m3,$(TIMER_CLOCK) -DANEMO_TEXT=1 -DANEMO_POLICY=ANEMO_POLICY_BLOCK))
$(eval $(call recorder,dwt,m3))
$(eval $(call recorder,systick,m3,-DANEMO_CLOCK_SYSTICK))
$(eval $(call recorder,dead,m3,-DANEMO_CLOCK=0))
$(eval $(call recorder,counter,m3,$(COUNTER)))
$(eval $(call recorder,m0,m0))
$(eval $(call recorder,racing,racing))
$(eval $(call recorder,sanitized,sanitized))

$(eval $(call program,accuracy-block,block,$(T)/accuracy.c))
$(eval $(call program,accuracy-block-untraced,block,$(T)/accuracy.c,-DANEMO_ENABLED=0))
$(eval $(call program,accuracy-roomy,roomy,$(T)/accuracy.c))
$(eval $(call program,accuracy-roomy-untraced,roomy,$(T)/accuracy.c,-DANEMO_ENABLED=0))

STORM := $(T)/storm.c $(T)/two_threads.c
$(eval $(call recorder,unbudgeted,m3,$(TIMER_CLOCK) -DANEMO_CPU_BUDGET=0 -DANEMO_COMMANDS=1))
$(eval $(call recorder,budget,m3,$(TIMER_CLOCK) $(IDENTITY) -DANEMO_CPU_BUDGET=3))
$(eval $(call program,storm,unbudgeted,$(STORM)))
$(eval $(call program,storm-budget,budget,$(STORM)))
$(eval $(call program,storm-untraced,budget,$(STORM),-DANEMO_ENABLED=0))
$(eval $(call program,deadlines,unbudgeted,$(T)/deadlines.c $(T)/priorities.c))

KEPT := $(TIMER_CLOCK) $(IDENTITY) '-DANEMO_KEPT_SECTION=".noinit"'
$(eval $(call recorder,kept,m3,$(KEPT)))
$(eval $(call recorder,kept-ring,m3,$(KEPT) -DANEMO_POLICY=ANEMO_POLICY_OVERWRITE))
$(eval $(call program,resets,kept,$(T)/resets.c))
$(eval $(call program,resets-ring,kept-ring,$(T)/resets.c,-DWITHOUT_LINK))
$(eval $(call program,crash,kept,$(T)/crash.c))
$(eval $(call program,hooked,kept,$(T)/hooked.c))

TICKED := -I$(CURDIR)/$(T)/ticked $(CORE_INCLUDES) -I$(CURDIR)/device/ports/cortex-m
$(eval $(call recorder,ticked,m3,$(TICKED)))
$(FIRMWARE)/ticked/libanemo.a: $(T)/ticked/anemo_port.h
$(eval $(call program,ticked,ticked,$(T)/ticked/main.c))

$(foreach r,default text m0 sanitized racing,$(eval $(call program,api-$(r),$(r),$(T)/api.c)))
$(foreach r,default block block-text overwrite,$(eval $(call program,flood-$(r),$(r),$(T)/flood.c)))
$(foreach r,default dwt dead counter systick m0,$(eval $(call program,clock-$(r),$(r),$(T)/clock.c)))
$(eval $(call program,clock-reload,systick,$(T)/clock.c,-DTICK_HZ=1000))
$(eval $(call program,functions,default,$(T)/functions.c,$(INSTRUMENT)))
$(eval $(call program,commands,commands,$(T)/commands.c))
$(eval $(call program,busy-flush,default,$(T)/busy_flush.c))
$(eval $(call program,flight,overwrite,$(T)/flight.c))
$(eval $(call program,sleep,counter,$(T)/sleep.c))
$(eval $(call program,no-text,default,$(T)/no_text.c))
$(eval $(call program,two-commands,commands,$(T)/two_commands.c,-Xlinker --wrap=anemo_freeze))
$(foreach r,sanitized racing,$(eval $(call program,threads-$(r),$(r),$(T)/posix/threads.c)))
$(foreach r,posix racing,$(eval $(call program,flush-$(r),$(r),$(T)/posix/flush.c)))
$(eval $(call program,exceptions,posix,$(T)/posix/exceptions.cpp,-Xlinker --no-as-needed -lstdc++))

# What tests/e2e/test_capture_*.py and test_control.py run.
HELD := -Xlinker --wrap=anemo_start -Xlinker --wrap=anemo_flush
FLIGHT := $(HELD) -DFLIGHT_RECORDER=1
OVERWRITE := $(TIMER_CLOCK) $(IDENTITY) -DANEMO_POLICY=ANEMO_POLICY_OVERWRITE
$(eval $(call recorder,long-ring,m3,$(OVERWRITE) -DANEMO_RING_BYTES=131072 -DANEMO_COMMANDS=1))
$(eval $(call recorder,short-ring,m3,$(OVERWRITE)))
$(eval $(call program,held,commands,$(DEMO) $(T)/held.c,$(HELD) -DDEMO_WINDOWS=2))
$(eval $(call program,window,commands,$(T)/window.c,$(INSTRUMENT)))
$(eval $(call recorder,text-commands,m3,$(TIMER_CLOCK) -DANEMO_TEXT=1 -DANEMO_COMMANDS=1))
$(eval $(call program,held-text,text-commands,$(DEMO) $(T)/held.c,$(HELD) -DDEMO_WINDOWS=1))
$(eval $(call program,ram-long,long-ring,$(DEMO) $(T)/held.c,$(FLIGHT) -DDEMO_WINDOWS=2))
$(eval $(call program,ram-short,short-ring,$(DEMO) $(T)/held.c,$(FLIGHT) -DDEMO_WINDOWS=2))
$(eval $(call program,ram-drop,commands,$(DEMO) $(T)/held.c,$(FLIGHT) -DDEMO_WINDOWS=2))
$(eval $(call program,ram-endless,long-ring,$(DEMO) $(T)/held.c,$(FLIGHT) -DDEMO_WINDOWS=0))
$(eval $(call program,ram-endless-short,short-ring,$(DEMO) $(T)/held.c,$(FLIGHT) -DDEMO_WINDOWS=0))

# What tests/e2e/test_capture_openocd.py runs, in the RAM that QEMU can share with a debug port.
SHARED_RAM := -Xlinker --defsym=ram_start=0x21000000
$(eval $(call program,probed,long-ring,$(DEMO) $(T)/held.c,$(SHARED_RAM) $(FLIGHT) -DDEMO_WINDOWS=2))
$(eval $(call program,probed-endless,long-ring,$(DEMO) $(T)/held.c,$(SHARED_RAM) $(FLIGHT) -DDEMO_WINDOWS=0))
$(eval $(call program,probed-numbered,short-ring,$(T)/numbered.c,$(SHARED_RAM)))

# What tests/e2e/test_cores.py runs.
core.0 := -DCORE=0 -Xlinker --defsym=ram_start=0x28000000 -Xlinker --defsym=flash_start=0x10000000
core.1 := -DCORE=1 -Xlinker --defsym=ram_start=0x28100000 -Xlinker --defsym=flash_start=0x10100000
AN521 := -Xlinker --wrap=board_start -Xlinker --defsym=ram_bytes=64K
$(foreach n,0 1,$(eval $(call program,core$(n)-clock,commands,$(T)/two_cores.c,$(core.$(n)) $(AN521))))
$(foreach n,0 1,$(eval $(call program,core$(n)-counter,systick,$(T)/two_cores.c,\
  $(core.$(n)) $(AN521) -DOWN_CLOCKS)))

# One program as several compilers' choices leave it.
SAMPLED := Os O2 fpu-Os fpu-O2 thumb1
sampled.O2 := -O2
sampled.fpu-Os := -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=softfp
sampled.fpu-O2 := $(sampled.fpu-Os) -O2
sampled.thumb1 := -mcpu=cortex-m0
$(foreach v,$(SAMPLED),$(eval $(call program,sampled-$(v),commands,$(T)/sampled.c,$(sampled.$(v)))))
$(foreach v,$(SAMPLED),$(eval $(call program,sampled-$(v)-untraced,commands,$(T)/sampled.c,\
  $(sampled.$(v)) -DANEMO_ENABLED=0)))
$(foreach r,text budget,$(eval $(call program,sampled-$(r),$(r),$(T)/sampled.c)))

ADAPTER := $(CORE_INCLUDES) -Idevice/ports/cortex-m
$(eval $(call program,layout,default,$(T)/layout.c device/runtimes/adapter.c,$(ADAPTER)))
$(eval $(call program,layout-text,text,$(T)/layout.c device/runtimes/adapter.c,$(ADAPTER)))
$(eval $(call program,lockouts,budget,$(T)/lockouts.c,$(ADAPTER)))

WRAP_MALLOC := $(foreach name,malloc calloc realloc aligned_alloc free,-Xlinker --wrap=$(name))
$(eval $(call program,allocations,commands,$(T)/allocations.c device/runtimes/malloc.c,\
  $(WRAP_MALLOC)))
