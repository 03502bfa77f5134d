/* Watches the inferences that the application marks itself, so that an adapter does not count them
 * again. Needs the linker's --wrap=anemo_inference_. */
#include "adapter.h"

#include "recorder.h"

static struct mark {
    struct anemo_model *model; /* NULL if the place is free */
    uint32_t thread;
} marks[ANEMO_RUNTIME_MODELS];

ANEMO_LOCAL struct mark *mark_of(uint32_t thread)
{
    struct mark *vacant = NULL;
    for (struct mark *mark = marks; mark < marks + ANEMO_RUNTIME_MODELS; mark++) {
        if (!mark->model)
            vacant = mark;
        else if (mark->thread == thread)
            return mark;
    }
    return vacant;
}

struct anemo_model *anemo_marked_model(void)
{
    uint32_t thread = anemo_adapter_thread();
    anemo_lock_key key = anemo_port_lock();
    const struct mark *mark = mark_of(thread);
    struct anemo_model *model = mark ? mark->model : NULL;
    anemo_port_unlock(key);
    return model;
}

ANEMO_LOCAL void set_mark(struct anemo_model *model)
{
    uint32_t thread = anemo_adapter_thread();
    anemo_lock_key key = anemo_port_lock();
    struct mark *mark = mark_of(thread);
    if (mark)
        *mark = (struct mark){model, thread};
    anemo_port_unlock(key);
}

ANEMO_UNTRACED void __wrap_anemo_inference_(uint32_t kind, struct anemo_model *model)
{
    if (kind == ANEMO_KIND_(inference_begin)) {
        set_mark(model);
        __real_anemo_inference_(kind, model);
    } else {
        __real_anemo_inference_(kind, model);
        set_mark(NULL);
    }
}
