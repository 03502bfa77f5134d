#include "model/npu_saved.h"

#include "base/base64.h"
#include "model/npu.h"
#include "model/readers.h"

static void save_stream(struct json *json, const struct npu_stream *stream)
{
    struct out text = {0};
    out_base64(&text, stream->bytes.items, stream->bytes.count);
    json_begin_object(json, NULL);
    json_uint(json, "op", stream->op);
    json_string(json, "bytes", out_string(&text));
    json_begin_array(json, "sources");
    VEC_EACH (operation, &stream->decoded.operations)
        json_uint(json, NULL, operation->source);
    json_end_array(json);
    json_end_object(json);
    json->out->failed |= text.failed;
    out_free(&text);
}

void npu_save(struct json *json, const struct model *model)
{
    if (!model->npu)
        return;
    json_begin_object(json, "npu");
    json_string(json, "database", model_text(model, model->npu->database));
    json_begin_array(json, "sources");
    VEC_EACH (source, &model->npu->sources) {
        json_begin_object(json, NULL);
        json_uint(json, "number", source->number);
        json_string(json, "name", model_text(model, source->name));
        json_string(json, "output", model_text(model, source->output));
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "streams");
    VEC_EACH (stream, &model->npu->streams)
        save_stream(json, stream);
    json_end_array(json);
    json_end_object(json);
}

static void restore_links(struct npu_stream *stream, const struct json_value *links, size_t sources)
{
    const struct json_value *link = json_next(links, NULL);
    for (size_t i = 0; link && i < stream->decoded.operations.count; i++) {
        uint64_t source = (uint64_t)json_integer(link, 0);
        stream->decoded.operations.items[i].source = source <= sources ? (uint32_t)source : 0;
        link = json_next(links, link);
    }
}

static void restore_stream(struct model *model, const struct json_value *saved)
{
    uint64_t op = (uint64_t)json_integer(json_member(saved, "op"), -1);
    const char *text = json_text(json_member(saved, "bytes"));
    size_t size = strlen(text);
    uint8_t *bytes = malloc(size + 1);
    if (!bytes)
        model_fail(model, "out of memory");
    else if (op >= model->ops.count || model->ops.items[op].npu_stream ||
             !base64_read(text, bytes, &size))
        model_fail(model, "an NPU's command stream in it is damaged");
    else
        npu_add_stream(model, (uint32_t)op, bytes, size);
    free(bytes);
    if (!model->failed)
        restore_links(VEC_LAST(&model->npu->streams), json_member(saved, "sources"),
                      model->npu->sources.count);
}

static void restore_source(struct model *model, const struct json_value *saved)
{
    struct npu_source source = {(uint32_t)json_integer(json_member(saved, "number"), 0),
                                read_member_text(model, saved, "name"),
                                read_member_text(model, saved, "output")};
    if (VEC_PUSH(&model->npu->sources))
        *VEC_LAST(&model->npu->sources) = source;
    else
        model_fail(model, "out of memory");
}

void npu_restore(struct model *model, const struct json_value *facts)
{
    const struct json_value *saved = json_member(facts, "npu");
    const struct json_value *sources = json_member(saved, "sources");
    const struct json_value *streams = json_member(saved, "streams");
    if (!json_next(streams, NULL))
        return;
    model->npu = calloc(1, sizeof *model->npu);
    if (!model->npu) {
        model_fail(model, "out of memory");
        return;
    }
    model->npu->database = read_member_text(model, saved, "database");
    JSON_EACH (source, sources)
        restore_source(model, source);
    JSON_EACH (stream, streams) {
        if (!model->failed)
            restore_stream(model, stream);
    }
}
