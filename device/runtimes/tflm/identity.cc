/* Tells which model an interpreter runs. */
#include <tensorflow/lite/schema/schema_utils.h>

#include "interpreter.h"

ANEMO_REACH(model_of, tflite::MicroInterpreter, model_, const tflite::Model *)

namespace
{

/* docs/wire-format.md defines it. */
class Fingerprint
{
  public:
    explicit Fingerprint(const tflite::Model &model)
    {
        for (const tflite::SubGraph *subgraph : *model.subgraphs()) {
            add_each(subgraph->operators(), [&](const tflite::Operator *op) {
                add(tflite::GetBuiltinCode(model.operator_codes()->Get(op->opcode_index())));
                add_list(op->inputs());
                add_list(op->outputs());
            });
            add_each(subgraph->tensors(), [&](const tflite::Tensor *tensor) {
                add(tensor->type());
                add_list(tensor->shape());
            });
        }
    }

    uint32_t value() const
    {
        return crc_ ? crc_ : 1;
    }

  private:
    void add(uint32_t word)
    {
        crc_ = anemo_crc(crc_, &word, sizeof word);
    }

    template <typename List, typename Add> void add_each(const List *list, Add add_item)
    {
        add(list ? list->size() : 0);
        for (uint32_t i = 0; list && i < list->size(); i++)
            add_item(list->Get(i));
    }

    void add_list(const flatbuffers::Vector<int32_t> *list)
    {
        add_each(list, [&](int32_t item) { add(item); });
    }

    uint32_t crc_ = 0;
};

/* A FlatBuffer starts with the distance to its root table. FlatBuffers' own search for that word
 * asserts if it is more than a few bytes away. */
uintptr_t first_byte(const tflite::Model *model)
{
    const auto *root = reinterpret_cast<const uint8_t *>(model);
    const uint8_t *vtable = reinterpret_cast<const flatbuffers::Table *>(root)->GetVTable();
    uint32_t distance = vtable < root ? (root - vtable) / 4 * 4 : 0;
    do
        distance += 4;
    while (flatbuffers::ReadScalar<uint32_t>(root - distance) != distance);
    return reinterpret_cast<uintptr_t>(root - distance);
}

} // namespace

anemo_known_model *anemo::known_model(tflite::MicroInterpreter &interpreter)
{
    /* TFLite Micro zeroes this field and never uses it. It keeps the answer for just as long as
     * the interpreter lives, so another model may be loaded at the same address. */
    int &place_plus_one = OpenInterpreter::context_of(interpreter).recommended_num_threads;
    if (!place_plus_one) {
        anemo_adapter_enter();
        const tflite::Model *model = model_of(interpreter);
        const anemo_known_model *known =
            anemo_adapter_model(ANEMO_RUNTIME_TFLM, first_byte(model), Fingerprint(*model).value());
        place_plus_one = static_cast<int>(known - anemo_known_models) + 1;
        anemo_adapter_exit();
    }
    return &anemo_known_models[place_plus_one - 1];
}

void anemo_tflm_name(tflite::MicroInterpreter &interpreter, const char *name)
{
    anemo_adapter_name(anemo::known_model(interpreter), name);
}
