/* Records ExecuTorch's inferences and instructions. The linker must wrap Method::execute(). */
#define ET_EVENT_TRACER_ENABLED 1 /* for a copy of the runtime's hook, under a name of our own */
#define EventTracerProfileOpScope AnemoHook
#include <anemo/executorch.h>
#include <executorch/runtime/core/event_tracer_hooks.h>
#include <executorch/runtime/executor/program.h>

#include "adapter.h"
#include "reach.h"

using namespace executorch::runtime;

ANEMO_REACH(tracer_of, Method, event_tracer_, EventTracer *)
ANEMO_REACH(plan_of, Method, serialization_plan_, executorch_flatbuffer::ExecutionPlan *)
ANEMO_REACH(program_of, Method, program_, const Program *)
ANEMO_REACH(externals_of, Method, external_constants_, NamedData *)
ANEMO_REACH(external_count_of, Method, n_external_constants_, size_t)
ANEMO_REACH(bytes_of, Program, program_data_, FreeableBuffer)

namespace
{
/* Fields and kinds in schema/program.fbs, whose generated header ExecuTorch does not install. */
constexpr int NAME = 0, VALUES = 2, CHAINS = 5, OPERATORS = 6, BUFFER_SIZES = 8, INSTRUCTIONS = 2,
              SIZES = 2, OVERLOAD = 1, ARGUMENTS = 1, BODY = 1, KERNEL_CALL = 1, DELEGATE_CALL = 2,
              TENSOR = 5;

/* A table, vector or string of a FlatBuffer, or a scalar in one. What is absent reads as 0. */
struct Flat {
    const uint8_t *at;
    /* clang-format off */
    template <typename T = uint32_t> T as(int i = 0) const { return at ? ((const T *)at)[i] : 0; }
    Flat follow() const { return {at ? at + as() : nullptr}; }
    Flat item(uint32_t index) const { return Flat{at + 4 + 4 * index}.follow(); }
    const char *text() const { return at ? (const char *)at + 4 : ""; }
    Flat operator[](int field) const { return scalar(field).follow(); }
    uint8_t byte() const { return scalar(0).as<uint8_t>(); } /* a table's first field */
    uint32_t word() const { return scalar(0).as(); }
    /* clang-format on */
    __attribute__((always_inline)) Flat scalar(int field) const
    {
        Flat slots{at ? at - as<int32_t>() : nullptr};
        int offset = 4 + 2 * field < slots.as<uint16_t>() ? slots.as<uint16_t>(2 + field) : 0;
        return {offset ? at + offset : nullptr};
    }
};

/* docs/wire-format.md defines it. */
ANEMO_UNTRACED uint32_t fingerprint(Flat plan)
{
    uint32_t crc = 0;
    auto add = [&](uint32_t word) { crc = anemo_crc(crc, &word, sizeof word); };
    auto add_list = [&](Flat list, size_t item_size) {
        add(list.as());
        crc = anemo_crc(crc, list.text(), list.as() * item_size);
    };
    add_list(plan[NAME], 1);
    add_list(plan[BUFFER_SIZES], 8);
    for (uint32_t i = 0; i < plan[OPERATORS].as(); i++)
        for (int field : {NAME, OVERLOAD})
            add_list(plan[OPERATORS].item(i)[field], 1);
    for (uint32_t i = 0; i < plan[VALUES].as(); i++)
        if (Flat value = plan[VALUES].item(i); value.byte() == TENSOR) {
            add(value[BODY].byte());
            add_list(value[BODY][SIZES], 4);
        }
    Flat instructions = plan[CHAINS].item(0)[INSTRUCTIONS];
    for (uint32_t i = 0; i < instructions.as(); i++) {
        add(instructions.item(i).byte());
        add(instructions.item(i)[BODY].word());
        if (instructions.item(i).byte() <= DELEGATE_CALL)
            add_list(instructions.item(i)[BODY][ARGUMENTS], 4);
    }
    return crc ? crc : 1;
}

/* With no external constants the runtime zeroes this pointer and never uses it. It keeps the answer
 * for just as long as the method lives, so another may be loaded at the same address. */
ANEMO_UNTRACED anemo_known_model *known_model(Method &method, Flat plan)
{
    if (!external_count_of(method) && externals_of(method))
        return (anemo_known_model *)externals_of(method);
    auto address = (uintptr_t)bytes_of(*const_cast<Program *>(program_of(method))).data();
    auto *known = anemo_adapter_model(ANEMO_RUNTIME_EXECUTORCH, address, fingerprint(plan));
    anemo_model_facts sizes = {};
    for (uint32_t i = 1; i < plan[BUFFER_SIZES].as(); i++) /* of 64 bits; the first is unused */
        sizes.arena_scratch += plan[BUFFER_SIZES].as(1 + 2 * i);
    anemo_adapter_arena(known, &sizes, 0, 0);
    if (!external_count_of(method))
        externals_of(method) = (NamedData *)known;
    return known;
}

/* 1 + the operator's place in the registry, or 0. Its name there outlasts the model's bytes. */
ANEMO_UNTRACED uint16_t find_kernel(Span<const Kernel> kernels, Flat op)
{
    const char *stem = op[NAME].text(), *overload = op[OVERLOAD].text();
    for (size_t i = 0, size = strlen(stem); i < kernels.size(); i++) {
        const char *name = kernels[i].name_;
        if (!strncmp(name, stem, size) && name[size] == (*overload ? '.' : 0) &&
            (!*overload || !strcmp(name + size + 1, overload)))
            return (uint16_t)(i + 1);
    }
    return 0;
}

/* Stands in for the method's own tracer, if it has one, during an inference. */
struct Tracer final : anemo::IdleTracer {
    static constexpr uint32_t AHEAD = 16;
    EventTracer *&installed, *theirs = installed;
    anemo_known_model *known;
    Flat plan;
    uint32_t first = 0;            /* the instruction that `names` starts at */
    const char *names[AHEAD] = {}; /* null where the runtime's word for it has to do */

    Tracer(EventTracer *&slot, anemo_known_model *model, Flat of)
        : installed(slot), known(model), plan(of)
    {
        if (theirs)
            EventTracer::operator=(*theirs); /* its levels of detail */
    }

    /* Several at once, so that the time can be stated as the adapter's own. */
    ANEMO_UNTRACED void look_ahead(uint32_t index)
    {
        static uint16_t places[ANEMO_RUNTIME_MODELS][ANEMO_RUNTIME_OPERATORS];
        anemo_adapter_enter();
        Span<const Kernel> kernels = get_registered_kernels();
        Flat instructions = plan[CHAINS].item(0)[INSTRUCTIONS];
        for (first = index; index < first + AHEAD && index < instructions.as(); index++) {
            uint32_t model = known - anemo_known_models, op = instructions.item(index)[BODY].word();
            bool is_kernel = instructions.item(index).byte() == KERNEL_CALL;
            bool is_kept = model < ANEMO_RUNTIME_MODELS && op < ANEMO_RUNTIME_OPERATORS;
            uint16_t none = 0, &place = is_kernel && is_kept ? places[model][op] : none;
            if (is_kernel && !place)
                place = find_kernel(kernels, plan[OPERATORS].item(op));
            names[index - first] = place ? kernels[place - 1].name_ : nullptr;
        }
        anemo_adapter_exit();
    }

    ANEMO_UNTRACED Entry start_profiling(Text name, int32_t chain, uint32_t handle) override
    {
        if (theirs)
            theirs->set_chain_debug_handle(chain_id_, debug_handle_);
        Entry entry = theirs ? theirs->start_profiling(name, chain, handle) : Entry{};
        if (chain_id_ != 0) /* the whole method's event */
            return entry;
        if (debug_handle_ - first >= AHEAD)
            look_ahead(debug_handle_);
        Text op = names[debug_handle_ - first];
        installed = theirs; /* so a kernel's or backend's own events never come here */
        anemo_adapter_layer(known->shown, 0, debug_handle_, op ? op : name);
        return entry;
    }

    ANEMO_UNTRACED void end_profiling(Entry entry) override
    {
        if (chain_id_ == 0)
            anemo_layer_end();
        installed = this;
        if (theirs) {
            theirs->end_profiling(entry);
            theirs->set_chain_debug_handle(kUnsetChainId, kUnsetDebugHandle);
        }
    }

    /* clang-format off */
    void create_event_block(Text name) override { if (theirs) theirs->create_event_block(name); }
    Done log_evalue(const EValue &value, LoggedEValueType type) override
    { return theirs ? theirs->log_evalue(value, type) : Done(false); }
    /* clang-format on */
};
} // namespace

extern "C" Error __real__ZN10executorch7runtime6Method7executeEv(Method *method);
extern "C" ANEMO_UNTRACED Error __wrap__ZN10executorch7runtime6Method7executeEv(Method *method)
{
    Flat plan{(const uint8_t *)plan_of(*method)};
    if (!plan.at || !anemo_recording(ANEMO_CLASS_INFERENCES | ANEMO_CLASS_LAYERS))
        return __real__ZN10executorch7runtime6Method7executeEv(method);
    anemo_adapter_enter();
    Tracer tracer(tracer_of(*method), known_model(*method, plan), plan);
    bool whole = anemo_adapter_claim(tracer.known);
    if (anemo_recording(ANEMO_CLASS_LAYERS)) {
        tracer.look_ahead(0);
        tracer.installed = &tracer;
    }
    anemo_adapter_exit();
    if (whole)
        ANEMO_ADAPTER_INFERENCE(inference_begin, tracer.known->shown);
    Error status = __real__ZN10executorch7runtime6Method7executeEv(method);
    anemo_adapter_end(tracer.known->shown, whole, (int)status);
    tracer.installed = tracer.theirs;
    return status;
}

/* A layer costs the runtime's hook, and a second one in each kernel, which finds no tracer. */
extern "C" ANEMO_UNTRACED void anemo_calibrate_executorch()
{
    using Hook = internal::AnemoHook;
    alignas(Hook) static char hook[sizeof(Hook)];
    static EventTracer *sample, *none;
    anemo_known_model known = {{}, &known.own};
    Tracer tracer(none, &known, {});
    anemo_name *op = anemo_adapter_operator(tracer.names[0] = "");
    known.own.name.key = op->key = 1;
    (sample = &tracer)->set_chain_debug_handle(0, 0);
    anemo_measure_cost(ANEMO_COST_LAYER_BEGIN, [] { new (hook) Hook(sample, ""), Hook(none, ""); });
    anemo_measure_cost(ANEMO_COST_LAYER_END, [] { ((Hook *)hook)->~Hook(); });
    *op = {};
}
