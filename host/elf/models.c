/* Finds the traced models among the firmware's bytes. */
#include <inttypes.h>

#include "elf/binding.h"
#include "import/model/model_file.h"
#include "model/match.h"
#include "model/tflite.h"
#include "trace/names.h"

#define GRAPH_KEY "\"nodes\""

enum {
    MAX_CANDIDATES = 256
};

struct candidate {
    uint64_t address;
    struct model *model;
};

struct search {
    struct binding *binding;
    const uint8_t *bytes; /* of the section being searched */
    const struct image_section *section;
    struct candidate found[MAX_CANDIDATES];
    size_t count, tries;
};

static void try_model(struct search *search, const uint8_t *start, size_t size)
{
    uint64_t address = search->section->address + (uint64_t)(start - search->bytes);
    const struct image_symbol *symbol = image_symbol_at(&search->binding->image, address);
    struct out name = {0};
    if (symbol)
        image_write_name(symbol, &name);
    else
        out_printf(&name, "0x%" PRIx64, address);
    out_text(&name, " in the ELF");
    struct model *model = import_model(start, size, out_string(&name), &(struct error){""});
    if (model)
        search->found[search->count++] = (struct candidate){address, model};
    search->tries++;
    out_free(&name);
}

/* The next place after `at` that holds `text`, starting from NULL. */
static const uint8_t *find_next(const struct search *search, const uint8_t *at, const char *text)
{
    const uint8_t *from = at ? at + 1 : search->bytes;
    size_t left = search->section->size - (size_t)(from - search->bytes);
    return search->tries < MAX_CANDIDATES ? memmem(from, left, text, strlen(text)) : NULL;
}

static void search_section(struct search *search)
{
    const uint8_t *end = search->bytes + search->section->size;
    for (const uint8_t *at = NULL; (at = find_next(search, at, TFLITE_MAGIC));) {
        if (at - search->bytes >= TFLITE_MAGIC_AT)
            try_model(search, at - TFLITE_MAGIC_AT, (size_t)(end - at) + TFLITE_MAGIC_AT);
    }
    for (const uint8_t *at = NULL; (at = find_next(search, at, GRAPH_KEY));) {
        const uint8_t *start = at;
        while (start > search->bytes && start[-1] && strchr(" \t\r\n", start[-1]))
            start--;
        if (start > search->bytes && *--start == '{')
            try_model(search, start, strnlen((const char *)start, (size_t)(end - start)));
    }
}

static void warn_about(struct binding *binding, uint32_t model, const char *problem)
{
    binding->name.buffer.count = 0;
    trace_model_name(binding->trace, model, &binding->name);
    trace_warn(binding->trace, "%s %s %s; give its file with --model", binding->path, problem,
               out_string(&binding->name));
}

static void choose(struct search *search, uint32_t model)
{
    struct trace *trace = search->binding->trace;
    const struct trace_model *row = &trace->models.items[model];
    struct model *chosen = NULL;
    bool is_ambiguous = false;
    for (size_t i = 0; i < search->count; i++) {
        const struct candidate *candidate = &search->found[i];
        bool is_there =
            row->address && candidate->address == binding_address(search->binding, row->address);
        enum model_fit fit = model_fit(trace, model, candidate->model, &(struct error){""});
        if (is_there && fit != FIT_NONE) {
            model_attach(trace, model, candidate->model);
            return;
        }
        if (fit == FIT_SHOWN && chosen)
            is_ambiguous |= chosen->fingerprint != candidate->model->fingerprint;
        else if (fit == FIT_SHOWN)
            chosen = candidate->model;
    }
    if (is_ambiguous)
        warn_about(search->binding, model, "holds several models with the operators of");
    else if (chosen)
        model_attach(trace, model, chosen);
    else if (row->fingerprint)
        warn_about(search->binding, model, "holds no model that matches");
}

static enum model_kernels find_kernels(const struct image *image)
{
    static const char *const prefixes[] = {"arm_nn_", "arm_convolve_", "arm_depthwise_conv_",
                                           "arm_fully_connected_"};
    VEC_EACH (symbol, &image->symbols) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            if (strncmp(symbol->name, prefixes[i], strlen(prefixes[i])) == 0)
                return KERNELS_CMSIS_NN;
        }
    }
    return image->is_arm ? KERNELS_NO_CMSIS_NN : KERNELS_UNKNOWN;
}

void binding_find_models(struct binding *binding)
{
    struct trace *trace = binding->trace;
    if (!trace->models.count)
        return;
    struct search search = {.binding = binding};
    VEC_EACH (section, &binding->image.sections) {
        search.section = section;
        search.bytes = image_bytes(&binding->image, section->address, section->size);
        if (search.bytes && section->size)
            search_section(&search);
    }
    enum model_kernels kernels = find_kernels(&binding->image);
    for (uint32_t i = 0; i < trace->models.count; i++) {
        if (!trace->models.items[i].description)
            choose(&search, i);
        if (trace->models.items[i].description)
            trace->models.items[i].description->kernels = kernels;
    }
    for (size_t i = 0; i < search.count; i++)
        model_release(search.found[i].model);
}
