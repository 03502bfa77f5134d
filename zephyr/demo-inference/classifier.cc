/* An ordinary TFLite Micro application: nothing here asks for its layers to be recorded. */
#include <algorithm>

#include <anemo/anemo.h>
#include <tensorflow/lite/micro/micro_interpreter.h>
#include <tensorflow/lite/micro/micro_mutable_op_resolver.h>

#include "demo_inference.h"

namespace
{

alignas(16) const uint8_t demo_network[] = {
#include "demo_network.inc"
};

alignas(16) uint8_t demo_arena[16 * 1024];

void classify(void * /* first */, void * /* second */, void * /* third */)
{
    tflite::MicroMutableOpResolver<5> resolver;
    resolver.AddConv2D();
    resolver.AddDepthwiseConv2D();
    resolver.AddMaxPool2D();
    resolver.AddAveragePool2D();
    resolver.AddFullyConnected();
    tflite::MicroInterpreter interpreter(tflite::GetModel(demo_network), resolver, demo_arena,
                                         sizeof demo_arena);
    if (interpreter.AllocateTensors() != kTfLiteOk)
        return; /* TFLite Micro has printed why */

    for (;;) {
        demo_take_readings(interpreter.input(0)->data.int8, interpreter.input(0)->bytes);
        uint32_t started_ms = k_uptime_get_32();
        if (interpreter.Invoke() != kTfLiteOk)
            return;
        demo_warm_up(k_uptime_get_32() - started_ms);
        const int8_t *scores = interpreter.output(0)->data.int8;
        const int8_t *best = std::max_element(scores, scores + interpreter.output(0)->bytes);
        ANEMO_COUNTER("class", best - scores);
    }
}

} // namespace

K_THREAD_DEFINE(demo_classifier, 4096, classify, nullptr, nullptr, nullptr, 8, 0, 0);
