/* Finds the traced models among the firmware's bytes. */
#include <inttypes.h>

#include "elf/arm_attributes.h"
#include "elf/binding.h"
#include "model/file.h"
#include "model/kernels.h"
#include "model/match.h"
#include "model/pte.h"
#include "model/tflite.h"
#include "trace/names.h"

#define GRAPH_KEY "\"nodes\""

enum {
    MAX_CANDIDATES = 256
};

struct candidate {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    struct model *model, *likeness; /* the latter once it is needed */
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
        write_demangled(symbol->name, &name);
    else
        out_printf(&name, "0x%" PRIx64, address);
    out_text(&name, " in the ELF");
    struct model *model = model_read(start, size, out_string(&name), &(struct error){""});
    if (model)
        search->found[search->count++] = (struct candidate){address, start, size, model, NULL};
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

static void search_magic(struct search *search, const char *magic, size_t offset)
{
    for (const uint8_t *at = NULL; (at = find_next(search, at, magic));) {
        size_t before = (size_t)(at - search->bytes);
        if (before >= offset)
            try_model(search, at - offset, search->section->size - before + offset);
    }
}

static void search_section(struct search *search)
{
    const uint8_t *end = search->bytes + search->section->size;
    search_magic(search, TFLITE_MAGIC, TFLITE_MAGIC_AT);
    search_magic(search, PTE_MAGIC, PTE_MAGIC_AT);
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

static bool attach_by_address(struct search *search, uint32_t model)
{
    struct trace *trace = search->binding->trace;
    uint64_t address = trace->models.items[model].address;
    for (size_t i = 0; address && i < search->count; i++) {
        const struct candidate *candidate = &search->found[i];
        if (candidate->address == binding_address(search->binding, address) &&
            model_fit(trace, model, candidate->model, &(struct error){""}) != FIT_NONE) {
            model_attach(trace, model, candidate->model);
            return true;
        }
    }
    return false;
}

/* The model that ran may differ from this one in its options, quantisation and weights. */
static void attach_likeness(struct search *search, uint32_t model, struct candidate *candidate)
{
    if (!candidate->likeness) {
        struct out name = {0};
        out_printf(&name, "the structure of %s",
                   model_text(candidate->model, candidate->model->source));
        candidate->likeness =
            model_read(candidate->bytes, candidate->size, out_string(&name), &(struct error){""});
        out_free(&name);
    }
    if (!candidate->likeness)
        return;
    model_make_likeness(candidate->likeness);
    model_attach(search->binding->trace, model, candidate->likeness);
    warn_about(search->binding, model, "gives the shapes, but not surely the options, of");
}

static void choose(struct search *search, uint32_t model)
{
    if (attach_by_address(search, model))
        return;
    struct trace *trace = search->binding->trace;
    const struct trace_model *row = &trace->models.items[model];
    struct candidate *chosen = NULL;
    size_t fits = 0;
    bool is_ambiguous = false;
    for (size_t i = 0; i < search->count; i++) {
        struct candidate *candidate = &search->found[i];
        if (model_fit(trace, model, candidate->model, &(struct error){""}) != FIT_SHOWN)
            continue;
        chosen = fits++ ? chosen : candidate;
        is_ambiguous |= chosen->model->fingerprint != candidate->model->fingerprint;
    }
    if (is_ambiguous)
        warn_about(search->binding, model, "holds several models with the operators of");
    else if (chosen && (row->address || fits > 1))
        attach_likeness(search, model, chosen);
    else if (chosen)
        model_attach(trace, model, chosen->model);
    else if (row->fingerprint)
        warn_about(search->binding, model, "holds no model that matches");
}

/* A file that was given fits each of several twins, and is meant for one that the ELF lacks. */
static void settle_twins(struct search *search)
{
    struct trace *trace = search->binding->trace;
    VEC(uint32_t) twins = {0};
    for (uint32_t i = 0; i < trace->models.count; i++) {
        const struct model *given = trace->models.items[i].description;
        if (!given || given->holders == 1)
            continue;
        if (VEC_PUSH(&twins))
            *VEC_LAST(&twins) = i;
        else
            trace_no_memory(trace);
    }
    VEC_EACH (twin, &twins)
        attach_by_address(search, *twin);
    VEC_FREE(&twins);
}

static struct kernel_build find_build(const struct image *image)
{
    struct kernel_build build = {image->is_arm ? KERNELS_NO_CMSIS_NN : KERNELS_UNKNOWN,
                                 .simd = image_simd(image)};
    VEC_EACH (symbol, &image->labels)
        kernel_build_add(&build, symbol->name);
    return build;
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
    settle_twins(&search);
    struct kernel_build build = find_build(&binding->image);
    for (uint32_t i = 0; i < trace->models.count; i++) {
        if (!trace->models.items[i].description)
            choose(&search, i);
        if (trace->models.items[i].description)
            trace->models.items[i].description->build = build;
    }
    for (size_t i = 0; i < search.count; i++) {
        model_release(search.found[i].model);
        model_release(search.found[i].likeness);
    }
}
