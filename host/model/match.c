#include "model/match.h"

#include <stdio.h>
#include <strings.h>

#include "base/file_name.h"
#include "base/out.h"
#include "model/pte_schema.h"
#include "trace/names.h"
#include "trace/sources.h"

enum {
    SHORTEST_CUT_NAME = 19 /* Zephelin keeps this much of an operator's name */
};

static bool is_same_operator(const char *traced, const char *described)
{
    size_t size = strlen(traced);
    return !size || strcmp(traced, described) == 0 || strcmp(traced, PTE_ANY_KERNEL) == 0 ||
           (size >= SHORTEST_CUT_NAME && strncmp(traced, described, size) == 0);
}

/* Zephelin's converter may shorten "tvmgen_default_fused_nn_dense_1" to "nn_dense". */
static bool is_shortened(const char *traced, const struct model *description,
                         const struct model_op *op)
{
    const char *fused = strstr(model_text(description, op->name), "fused_");
    return description->format == MODEL_TVM_GRAPH && fused &&
           (is_same_operator(traced, fused + strlen("fused_")) ||
            strcmp(traced, model_text(description, op->type)) == 0);
}

static bool layer_fits(const struct trace *trace, const struct site_key *layer,
                       const struct model *description, struct error *reason)
{
    const char *traced = trace_text(trace, layer->name);
    const struct model_op *op = model_find_op(description, layer->subgraph, layer->index, traced);
    if (op && (is_same_operator(traced, model_text(description, op->name)) ||
               is_shortened(traced, description, op)))
        return true;
    return error_set(reason, "layer %u of subgraph %u is %s in the trace and %s in the model",
                     (unsigned)layer->index, (unsigned)layer->subgraph,
                     *traced ? traced : "unnamed",
                     op ? model_text(description, op->name) : "missing");
}

static bool has_whole_inference(const struct trace *trace, uint32_t model)
{
    VEC_EACH (span, &trace->spans) {
        const struct site_key *key = &trace->sites.items[span->site].key;
        if (key->kind != SITE_LAYER || key->model != model || span->parent == NO_INDEX)
            continue;
        const struct trace_span *parent = &trace->spans.items[span->parent];
        if (!parent->flags && trace->sites.items[parent->site].key.kind == SITE_INFERENCE)
            return true;
    }
    return false;
}

/* A short model's layers can be the start of a longer one's. */
static bool ends_alike(const struct trace *trace, uint32_t model, const struct model *description,
                       uint32_t last_traced, struct error *reason)
{
    uint32_t last = 0;
    VEC_EACH (op, &description->ops)
        last = op->subgraph || op->is_view ? last : op->index;
    return description->format == MODEL_TVM_FUNCTIONS || last_traced >= last ||
           !has_whole_inference(trace, model) ||
           error_set(reason, "the traced inferences end at layer %u and the model at layer %u",
                     (unsigned)last_traced, (unsigned)last);
}

/* Of a file's methods, the one with the model's fingerprint; or else the first. */
static struct model *method_for(const struct trace *trace, uint32_t model,
                                const struct model *first)
{
    for (struct model *method = first->next_method; method; method = method->next_method) {
        if (method->fingerprint == trace->models.items[model].fingerprint)
            return method;
    }
    return (struct model *)first;
}

enum model_fit model_fit(const struct trace *trace, uint32_t model, const struct model *description,
                         struct error *reason)
{
    description = method_for(trace, model, description);
    uint32_t fingerprint = description->fingerprint ? trace->models.items[model].fingerprint : 0;
    if (fingerprint && fingerprint != description->fingerprint) {
        error_set(reason,
                  "its operators or shapes differ (fingerprint %08x, and %08x in the trace)",
                  (unsigned)description->fingerprint, (unsigned)fingerprint);
        return FIT_NONE;
    }
    bool has_layers = false;
    uint32_t last_traced = 0;
    VEC_EACH (site, &trace->sites) {
        if (site->key.kind != SITE_LAYER || site->key.model != model)
            continue;
        if (!layer_fits(trace, &site->key, description, reason))
            return FIT_NONE;
        has_layers = true;
        last_traced = site->key.subgraph ? last_traced : MAX(last_traced, site->key.index);
    }
    if (fingerprint)
        return FIT_SHOWN;
    if (!has_layers)
        return FIT_UNTESTED;
    return ends_alike(trace, model, description, last_traced, reason) ? FIT_SHOWN : FIT_NONE;
}

/* The runtimes call a model that the application did not name by its fingerprint, with a number
 * after it for a twin. Gives what follows the fingerprint, or NULL for any other name. */
static const char *after_placeholder(const struct trace *trace, const struct trace_model *row)
{
    char placeholder[sizeof "model-00000000"];
    size_t size =
        (size_t)snprintf(placeholder, sizeof placeholder, "model-%08x", (unsigned)row->fingerprint);
    const char *name = trace_text(trace, row->stated_name ? row->stated_name : row->name);
    const char *separator = row->source ? strstr(name, SOURCE_SEPARATOR) : NULL;
    name = separator ? separator + strlen(SOURCE_SEPARATOR) : name;
    return strncasecmp(name, placeholder, size) == 0 ? name + size : NULL;
}

bool model_is_unnamed(const struct trace *trace, uint32_t model)
{
    const struct trace_model *row = &trace->models.items[model];
    return !row->name || after_placeholder(trace, row);
}

/* Nearly every file has just the one that PyTorch calls "forward". */
static void write_method(const struct model *description, struct out *name)
{
    const char *method = model_text(description, description->method);
    if (*method && strcmp(method, "forward") != 0)
        out_printf(name, ":%s", method);
}

/* Its file or symbol says more. */
static void improve_name(struct trace *trace, struct trace_model *row)
{
    const char *suffix = after_placeholder(trace, row);
    const char *source = model_text(row->description, row->description->source);
    const char *file = file_name_of(source);
    for (const char *scope; (scope = strstr(file, "::"));)
        file = scope + 2;
    if (!suffix || row->description->is_likeness || strncmp(file, "0x", 2) == 0)
        return;
    struct out better = {0};
    trace_source_prefix(trace, row->source, &better);
    out_bytes(&better, file, strcspn(file, ". "));
    write_method(row->description, &better);
    out_text(&better, suffix);
    text_id id = trace_intern_string(trace, out_string(&better));
    VEC_EACH (other, &trace->models)
        id = other->name == id ? 0 : id;
    if (id) {
        row->stated_name = row->stated_name ? row->stated_name : row->name;
        row->name = id;
    }
    out_free(&better);
}

void model_attach(struct trace *trace, uint32_t model, struct model *description)
{
    struct trace_model *row = &trace->models.items[model];
    description = model_hold(method_for(trace, model, description));
    model_release(row->description);
    row->description = description;
    row->free_description = model_release;
    improve_name(trace, row);
    trace->revision++;
}

/* With nothing to test, only a lone model can be the one that is meant. */
static bool may_attach(const struct trace *trace, uint32_t model, const struct model *description,
                       struct error *reason)
{
    enum model_fit fit = model_fit(trace, model, description, reason);
    return fit == FIT_SHOWN ||
           (fit == FIT_UNTESTED &&
            (trace->models.count == 1 ||
             error_set(reason, "the trace has neither its layers nor its fingerprint")));
}

static bool check_fits_some(const struct trace *trace, const struct model *description,
                            struct error *error)
{
    struct out reasons = {0};
    bool fits = false;
    for (uint32_t model = 0; model < trace->models.count && !fits; model++) {
        struct error reason = {""};
        fits = may_attach(trace, model, description, &reason);
        if (reasons.buffer.count > sizeof reason.message / 2)
            continue;
        if (trace->models.count > 1) {
            out_text(&reasons, model ? "; for " : "for ");
            trace_model_name(trace, model, &reasons);
            out_text(&reasons, ", ");
        }
        out_text(&reasons, reason.message);
    }
    if (!fits)
        error_set(error, "%s does not match the trace: %s; give the model that was running",
                  model_text(description, description->source), out_string(&reasons));
    out_free(&reasons);
    return fits;
}

bool models_attach(struct trace *trace, struct model *const *descriptions, size_t count,
                   struct model_tally *tally, struct error *error)
{
    tally = tally ? tally : &(struct model_tally){0};
    for (size_t i = 0; i < count; i++) {
        if (check_fits_some(trace, descriptions[i], error))
            tally->fitted |= UINT64_C(1) << i;
        if (tally->is_first || tally->fitted >> i & 1)
            continue;
        if (trace->models.count)
            return false;
        trace_warn(trace, "the trace has no inference, so %s was not used",
                   model_text(descriptions[i], descriptions[i]->source));
    }
    for (uint32_t model = 0; model < trace->models.count; model++) {
        struct model *least_used = NULL;
        for (size_t i = 0; i < count; i++) {
            if ((!least_used || descriptions[i]->holders < least_used->holders) &&
                may_attach(trace, model, descriptions[i], &(struct error){""}))
                least_used = descriptions[i];
        }
        if (least_used)
            model_attach(trace, model, least_used);
    }
    return true;
}

struct trace *model_alone_in_trace(struct model *description)
{
    struct trace *trace = trace_new();
    if (!trace || trace_model(trace, 0) == NO_INDEX) {
        trace_free(trace);
        return NULL;
    }
    const char *path = model_text(description, description->source);
    struct out name = {0};
    out_text(&name, file_name_of(path));
    write_method(description, &name);
    trace->models.items->name = trace_intern_string(trace, out_string(&name));
    out_free(&name);
    model_attach(trace, 0, description);
    return trace;
}
