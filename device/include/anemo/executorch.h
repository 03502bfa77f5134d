/* ExecuTorch, for C++. None of this is needed to get a profile: see docs/runtimes.md. */
#ifndef ANEMO_EXECUTORCH_H
#define ANEMO_EXECUTORCH_H

#include <executorch/runtime/core/event_tracer.h>

namespace anemo
{
namespace et = executorch::runtime;

/* Does nothing. Give one to load_method() if a backend uses the tracer with no check for null. */
struct IdleTracer : et::EventTracer {
    using Entry = et::EventTracerEntry;
    using Done = et::Result<bool>;
    using Tensor = executorch::aten::Tensor;
    using Text = const char *;
    /* clang-format off */
    void create_event_block(Text) override {}
    Entry start_profiling(Text, int32_t, uint32_t) override { return {}; }
    void end_profiling(Entry) override {}
    Entry start_profiling_delegate(Text, int32_t) override { return {}; }
    void end_profiling_delegate(Entry, const void *, size_t) override {}
    void log_profiling_delegate(Text, int32_t, uint64_t, uint64_t, const void *, size_t) override {}
    void track_allocation(uint32_t, size_t) override {}
    uint32_t track_allocator(Text) override { return 0; }
    Done log_evalue(const et::EValue &, et::LoggedEValueType) override { return false; }
    Done log_intermediate_output_delegate(Text, int32_t, const Tensor &) override { return false; }
    Done log_intermediate_output_delegate(Text, int32_t, et::ArrayRef<Tensor>) override
    { return false; }
    Done log_intermediate_output_delegate(Text, int32_t, const int &) override { return false; }
    Done log_intermediate_output_delegate(Text, int32_t, const bool &) override { return false; }
    Done log_intermediate_output_delegate(Text, int32_t, const double &) override { return false; }
    void set_delegation_intermediate_output_filter(et::EventTracerFilterBase *) override {}
    /* clang-format on */
};
} // namespace anemo

#endif
