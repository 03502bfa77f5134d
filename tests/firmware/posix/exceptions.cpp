#include "../harness.h"

namespace
{
template <typename Value> void fail(Value value)
{
    ANEMO_SCOPE("thrown out of");
    ANEMO_COUNTER_REAL("value", value);
    throw value;
}
} // namespace

int main()
{
    static ANEMO_MODEL_DEFINE(model, "net");
    start_recording();
    anemo_inference_begin(&model);
    try {
        [] { fail(2.5); }();
    } catch (double) {
        ANEMO_SCOPE("caught");
    }
    anemo_inference_end(&model);
}
