#include "model/given.h"

#include "model/file.h"
#include "model/vela_database.h"

bool given_models_add(struct given_models *given, const uint8_t *bytes, size_t size,
                      const char *name, struct error *error)
{
    if (given->count + given->database_count == MODEL_MAX_FILES)
        return error_set(error, "%s: at most %d models can be given; give only those that ran",
                         name, MODEL_MAX_FILES);
    if (vela_is_database(bytes, size)) {
        struct vela_database *database = vela_database_read(bytes, size, name, error);
        if (database)
            given->databases[given->database_count++] = database;
        return database != NULL;
    }
    struct model *model = model_read(bytes, size, name, error);
    if (model)
        given->items[given->count++] = model;
    return model != NULL;
}

/* The reason is that of a model with an NPU, if there is one. */
static bool explain_some(const struct vela_database *database, struct trace *trace,
                         struct error *reason)
{
    bool fits = false;
    error_set(reason, "no model here has a command stream for an Ethos-U");
    VEC_EACH (row, &trace->models) {
        if (row->description && row->description->npu)
            fits |= vela_database_apply(database, row->description, reason);
    }
    trace->revision += fits;
    return fits;
}

bool given_models_explain(const struct given_models *given, struct trace *trace,
                          struct model_tally *tally, struct error *error)
{
    tally = tally ? tally : &(struct model_tally){0};
    for (size_t i = 0; i < given->database_count; i++) {
        struct error reason;
        if (explain_some(given->databases[i], trace, &reason))
            tally->explained |= UINT64_C(1) << i;
        if (!tally->is_first && !(tally->explained >> i & 1))
            return error_set(error,
                             "%s does not match: %s; give it with the model that the same run of "
                             "Vela wrote",
                             vela_database_name(given->databases[i]), reason.message);
    }
    return true;
}

void given_models_free(struct given_models *given)
{
    while (given->count)
        model_release(given->items[--given->count]);
    while (given->database_count)
        vela_database_free(given->databases[--given->database_count]);
}
