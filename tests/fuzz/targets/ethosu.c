/* An Ethos-U's command stream, alone or in ExecuTorch's blob, as a model's only layer. */
#include "base/crc32.h"
#include "fuzz.h"
#include "model/npu.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct model *model = model_new(MODEL_TFLITE);
    FUZZ_REQUIRE(model);
    model_add_op(model, (struct model_op){.name = model_intern_string(model, "ethos-u")});
    (size && *bytes == 'v' ? npu_add_blocks : npu_add_stream)(model, 0, bytes, size);
    model = model_finish(model, &(struct error){""});
    FUZZ_REQUIRE(model);
    fuzz_accepted = !model->unknown_ops;
    fuzz_use_model(model, crc32_update(0, bytes, size));
    model_release(model);
    return 0;
}
