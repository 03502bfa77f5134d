/* Anemo records every interpreter by itself, so this profiler has nothing left to do. */
#ifndef ANEMO_ZPL_TFLM_PROFILER_HPP
#define ANEMO_ZPL_TFLM_PROFILER_HPP

#include <anemo/anemo.h>
#include <zephyr/kernel.h>
#include <zpl/tflm_event.h>

#include <tensorflow/lite/micro/micro_interpreter.h>
#include <tensorflow/lite/micro/micro_profiler_interface.h>

namespace zpl
{

class TFLMProfiler : public tflite::MicroProfilerInterface
{
  public:
    ANEMO_UNTRACED uint32_t BeginEvent(const char *) override
    {
        return 0;
    }

    ANEMO_UNTRACED uint32_t BeginEvent(uint16_t, uint16_t, const char *)
    {
        return 0;
    }

    ANEMO_UNTRACED void EndEvent(uint32_t) override
    {
    }

    ANEMO_UNTRACED void DumpEvents()
    {
    }

    ANEMO_UNTRACED void SetInterpreter(const tflite::MicroInterpreter *)
    {
    }

    ANEMO_UNTRACED void SetAllocator(const tflite::MicroAllocator *)
    {
    }
};

} // namespace zpl

#endif
