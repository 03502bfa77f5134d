#include "model/file.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "model/c_array.h"
#include "model/pte.h"
#include "model/readers.h"
#include "model/tflite.h"

#define KINDS \
    "give a .tflite or .pte file, the C file with its bytes, or TVM's graph JSON or metadata.json"

static struct model *read_document(const struct json_tree *tree, const struct json_fault *fault,
                                   struct error *error)
{
    const struct json_value *root = json_tree_root(tree);
    if (json_member(root, "nodes"))
        return model_finish(read_tvm_graph(root), error);
    if (json_member(root, "modules"))
        return model_finish(read_tvm_metadata(root), error);
    if (tree->failed)
        error_set(error, "its JSON has more than %d values; " KINDS, JSON_TREE_MAX_VALUES);
    else if (root || !tree->values.count)
        error_set(error, "it is not a model; " KINDS);
    else if (fault)
        error_set(error, "its JSON breaks at byte %" PRIu64 " (%s); mend it there", fault->offset,
                  fault->cause.message);
    else
        error_set(error, "its JSON is cut short; copy the file again");
    return NULL;
}

static struct model *read_json(const uint8_t *bytes, size_t size, struct error *error)
{
    struct json_tree tree = {0};
    struct json_tokens *tokens = json_tokens_new(json_tree_add, &tree);
    if (!tokens) {
        error_no_memory(error);
        return NULL;
    }
    json_tokens_feed(tokens, bytes, size);
    struct model *model = read_document(&tree, json_tokens_finish(tokens), error);
    json_tokens_free(tokens);
    json_tree_free(&tree);
    return model;
}

static struct model *read_array(struct c_arrays *arrays, struct error *error)
{
    const char *text = out_string(&arrays->bytes);
    const uint8_t *bytes = (const uint8_t *)text;
    if (arrays->bytes.failed)
        error_no_memory(error);
    else if (arrays->models > 1)
        error_set(error, "it holds %zu models; give each in a file of its own", arrays->models);
    else if (arrays->stop_line)
        error_set(error,
                  "line %zu: the model's array is cut short, or holds something other than plain "
                  "bytes; mend it there, or give the model's own file",
                  arrays->stop_line);
    else if (tflite_has_magic(bytes, arrays->bytes.buffer.count))
        return tflite_read(bytes, arrays->bytes.buffer.count, error);
    else if (pte_has_magic(bytes, arrays->bytes.buffer.count))
        return pte_read(bytes, arrays->bytes.buffer.count, error);
    else
        return read_json(bytes, strlen(text), error);
    return NULL;
}

static struct model *read_text(const uint8_t *bytes, size_t size, struct error *error)
{
    struct c_arrays arrays = c_arrays_read(bytes, size);
    struct model *model =
        arrays.models ? read_array(&arrays, error) : read_json(bytes, size, error);
    out_free(&arrays.bytes);
    return model;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *text)
{
    return size >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

static bool holds(const uint8_t *bytes, size_t size, const char *text)
{
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

bool model_starts(const uint8_t *head, size_t size)
{
    if (tflite_has_magic(head, size) || pte_has_magic(head, size))
        return true;
    if (!size || memchr(head, 0, size) || holds(head, size, "\"ph\"") ||
        holds(head, size, "\"traceEvents\"") || holds(head, size, "<html"))
        return false;
    struct c_arrays arrays = c_arrays_read(head, size);
    out_free(&arrays.bytes);
    return arrays.models || holds(head, size, "\"arg_nodes\"") || holds(head, size, "\"tvm_op\"") ||
           holds(head, size, "\"operator_functions\"");
}

struct model *model_read(const uint8_t *bytes, size_t size, const char *name, struct error *error)
{
    struct model *model = NULL;
    if (!size)
        error_set(error, "it is empty; " KINDS);
    else if (tflite_has_magic(bytes, size))
        model = tflite_read(bytes, size, error);
    else if (pte_has_magic(bytes, size))
        model = pte_read(bytes, size, error);
    else if (has_utf16_mark(bytes, size))
        error_set(error, "it is text in UTF-16; save it as UTF-8");
    else if (starts_with(bytes, size, "version https://git-lfs"))
        error_set(error, "it is only a Git LFS pointer; run 'git lfs pull'");
    else
        model = read_text(bytes, size, error);
    for (struct model *method = model; method; method = method->next_method)
        method->source = model_intern_string(method, name);
    if (!model)
        error_prefix(error, name);
    return model;
}

bool model_pick_method(struct model **model, const char *name, struct error *error)
{
    struct model *first = *model;
    const char *source = model_text(first, first->source);
    if (!name && !first->next_method)
        return true;
    if (first->format != MODEL_EXECUTORCH)
        return error_set(error, "%s is not a .pte file, so it has no methods; drop --method",
                         source);
    struct out names = {0};
    for (struct model *method = first; method; method = method->next_method) {
        if (name && strcmp(model_text(method, method->method), name) == 0) {
            *model = model_hold(method);
            model_release(first);
            out_free(&names);
            return true;
        }
        out_printf(&names, "%s%s", method == first ? "" : ", ", model_text(method, method->method));
    }
    error_set(error, "%s has %s; give --method with one of: %s", source,
              name ? "no such method with instructions" : "several methods", out_string(&names));
    out_free(&names);
    return false;
}

static bool merge(struct model *graph, const struct model *metadata)
{
    VEC_EACH (op, &graph->ops) {
        if (!op->is_view && !model_find_op(metadata, 0, 0, model_text(graph, op->name)))
            return false;
    }
    VEC_EACH (op, &graph->ops) {
        const struct model_op *stated = model_find_op(metadata, 0, 0, model_text(graph, op->name));
        op->workspace = stated ? stated->workspace : 0;
    }
    graph->workspace = metadata->workspace;
    return true;
}

size_t model_merge_metadata(struct model **models, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        bool merged = false;
        for (size_t other = 0; other < count && models[i]->format == MODEL_TVM_FUNCTIONS; other++) {
            if (models[other]->format == MODEL_TVM_GRAPH)
                merged |= merge(models[other], models[i]);
        }
        if (merged) {
            model_release(models[i]);
            memmove(&models[i], &models[i + 1], (--count - i) * sizeof(struct model *));
        }
    }
    return count;
}
