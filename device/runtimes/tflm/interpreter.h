/* The way into an unpatched interpreter. */
#ifndef ANEMO_TFLM_INTERPRETER_H
#define ANEMO_TFLM_INTERPRETER_H

#include <anemo/tflm.h>

#include "../adapter.h"
#include "../reach.h"

#ifdef ANEMO_RUNTIME_WRAP
extern "C" TfLiteStatus __real__ZN6tflite16MicroInterpreter6InvokeEv(tflite::MicroInterpreter *);
extern "C" TfLiteStatus
__real__ZN6tflite16MicroInterpreter15AllocateTensorsEv(tflite::MicroInterpreter *);
#define ANEMO_REAL_INVOKE(interpreter) __real__ZN6tflite16MicroInterpreter6InvokeEv(&(interpreter))
#define ANEMO_REAL_ALLOCATE(interpreter) \
    __real__ZN6tflite16MicroInterpreter15AllocateTensorsEv(&(interpreter))
#else
#define ANEMO_REAL_INVOKE(interpreter) (interpreter).Invoke()
#define ANEMO_REAL_ALLOCATE(interpreter) (interpreter).AllocateTensors()
#endif

namespace anemo
{

/* identity.cc. Quick, after the first call for an interpreter. */
ANEMO_UNTRACED anemo_known_model *known_model(tflite::MicroInterpreter &interpreter);

/* What shows only while the tensors are allocated. */
struct Sighting {
    const uint8_t *head;
    uint32_t head_bytes, scratch_buffers;
    uint32_t tail_before, tail_when_planned, tail_after;
    bool follows_other_models;
};

/* layout.cc. The requests are overwritten once the plan is made. */
ANEMO_UNTRACED void keep_scratch(tflite::MicroInterpreter &interpreter,
                                 const tflite::internal::ScratchBufferRequest *requests,
                                 uint32_t count);
ANEMO_UNTRACED void keep_layout(tflite::MicroInterpreter &interpreter, const Sighting &sighting);

/* Before and after an inference. At other times the interpreter may be gone, or its arena
 * another's. */
ANEMO_UNTRACED void repeat_layout(tflite::MicroInterpreter &interpreter, anemo_known_model *known);
ANEMO_UNTRACED void tell_layout(tflite::MicroInterpreter &interpreter, anemo_known_model *known);

/* TFLite Micro offers these two to derived classes. */
struct OpenInterpreter : tflite::MicroInterpreter {
    ANEMO_UNTRACED static TfLiteContext &context_of(tflite::MicroInterpreter &interpreter)
    {
        return const_cast<TfLiteContext &>((interpreter.*&OpenInterpreter::context)());
    }

    ANEMO_UNTRACED static tflite::MicroAllocator &
    allocator_of(tflite::MicroInterpreter &interpreter)
    {
        return const_cast<tflite::MicroAllocator &>((interpreter.*&OpenInterpreter::allocator)());
    }
};

} // namespace anemo

#endif
