#include "model/vela_database.h"

#include <ctype.h>
#include <stdio.h>

#include "model/npu.h"

#define REMEDY "give the file as 'vela --enable-debug-db' wrote it"

enum {
    START_BYTES = 1024,
    MOST_COLUMNS = 64,
    MOST_WANTED = 6,
    COMMAND_BYTES = 4
};

struct source {
    uint32_t number, name; /* the name is in `texts` */
    uint32_t height, width, depth;
};

/* A row of the queue. Its source is first an id of the table "optimised", and then a place. */
struct link {
    uint32_t stream, offset, source;
};

struct vela_database {
    struct pool texts;
    uint32_t name;
    VEC(struct source) sources;
    VEC(struct link) links; /* by stream, then offset */
};

struct text {
    const char *at, *end;
};

struct reader {
    struct vela_database *database;
    struct text file;
    struct error *error;
    struct map sources_by_id, sources_by_optimised;
    const struct table_form *form;
    const char *row; /* where the current one starts */
    struct text cells[MOST_WANTED];
};

struct table_form {
    const char *name;
    const char *columns[MOST_WANTED];
    size_t required; /* the first so many */
    bool (*take_row)(struct reader *reader);
};

static size_t size_of(struct text text)
{
    return (size_t)(text.end - text.at);
}

static const char *find(struct text text, const char *wanted)
{
    return memmem(text.at, size_of(text), wanted, strlen(wanted));
}

static struct text trimmed(struct text text)
{
    while (text.at < text.end && isspace((unsigned char)*text.at))
        text.at++;
    while (text.at < text.end && isspace((unsigned char)text.end[-1]))
        text.end--;
    return text;
}

/* Less the blanks around it, and less `before` and `after` if it has both. */
static struct text unwrapped(struct text text, const char *before, const char *after)
{
    text = trimmed(text);
    if (size_of(text) < strlen(before) + strlen(after) ||
        memcmp(text.at, before, strlen(before)) != 0 ||
        memcmp(text.end - strlen(after), after, strlen(after)) != 0)
        return text;
    return trimmed((struct text){text.at + strlen(before), text.end - strlen(after)});
}

static bool is(struct text text, const char *word)
{
    return size_of(text) == strlen(word) && memcmp(text.at, word, size_of(text)) == 0;
}

/* Takes what comes before the first of `separators` that is not in quotes. */
static struct text take_until(struct text *rest, const char *separators)
{
    struct text taken = {rest->at, rest->at};
    bool is_quoted = false;
    for (; taken.end < rest->end; taken.end++) {
        is_quoted ^= *taken.end == '"';
        if (!is_quoted && *taken.end && strchr(separators, *taken.end))
            break;
    }
    rest->at = taken.end + (taken.end < rest->end);
    return taken;
}

static bool fail_at_row(struct reader *reader, const char *cause, const char *column)
{
    size_t line = 1;
    for (const char *at = reader->file.at; at < reader->row; at++)
        line += *at == '\n';
    return error_set(reader->error, "line %zu: its table \"%s\" has %s \"%s\"; " REMEDY, line,
                     reader->form->name, cause, column);
}

/* A negative number, which is how Vela says that there is none, gives NO_INDEX. */
static bool parse_number(struct text cell, uint32_t *number)
{
    bool is_negative = cell.at < cell.end && *cell.at == '-';
    uint64_t value = 0;
    cell.at += is_negative;
    for (const char *at = cell.at; at < cell.end; at++) {
        value = 10 * value + (uint64_t)(*at - '0');
        if (!isdigit((unsigned char)*at) || value > INT32_MAX)
            return false;
    }
    *number = is_negative ? NO_INDEX : (uint32_t)value;
    return cell.at < cell.end;
}

static bool read_number(struct reader *reader, size_t column, uint32_t *number)
{
    return parse_number(reader->cells[column], number) ||
           fail_at_row(reader, "no whole number in the column", reader->form->columns[column]);
}

static uint32_t optional_number(const struct reader *reader, size_t column)
{
    uint32_t number;
    return parse_number(reader->cells[column], &number) ? number : NO_INDEX;
}

static bool put_once(struct reader *reader, struct map *map, uint32_t id, uint32_t place)
{
    if (map_get(map, id) != NO_INDEX)
        return fail_at_row(reader, "a second row with the same", "id");
    return place == NO_INDEX || map_put(map, id, place) || error_no_memory(reader->error);
}

/* From Vela 4 on, "ext_key" is the layer's index in the source. */
static bool take_source(struct reader *reader)
{
    struct vela_database *database = reader->database;
    struct text name = reader->cells[1];
    uint32_t id = 0;
    if (!read_number(reader, 0, &id))
        return false;
    uint32_t key = optional_number(reader, 5);
    struct source source = {
        key == NO_INDEX ? id : key,
        pool_intern(&database->texts, name.at, MIN(size_of(name), MODEL_MAX_NAME)),
        optional_number(reader, 2), optional_number(reader, 3), optional_number(reader, 4)};
    if (source.name == NO_INDEX || !VEC_PUSH(&database->sources))
        return error_no_memory(reader->error);
    *VEC_LAST(&database->sources) = source;
    return put_once(reader, &reader->sources_by_id, id, (uint32_t)database->sources.count - 1);
}

static bool take_optimised(struct reader *reader)
{
    uint32_t id = 0;
    uint32_t source = 0;
    return read_number(reader, 0, &id) && read_number(reader, 1, &source) &&
           put_once(reader, &reader->sources_by_optimised, id,
                    map_get(&reader->sources_by_id, source));
}

static bool take_link(struct reader *reader)
{
    struct link link = {0};
    if (!read_number(reader, 0, &link.offset) || !read_number(reader, 1, &link.stream) ||
        !read_number(reader, 2, &link.source))
        return false;
    link.source = map_get(&reader->sources_by_optimised, link.source);
    if (!VEC_PUSH(&reader->database->links))
        return error_no_memory(reader->error);
    *VEC_LAST(&reader->database->links) = link;
    return true;
}

/* Each refers to the one before. */
static const struct table_form forms[] = {
    {"source", {"id", "operator", "ofm_h", "ofm_w", "ofm_d", "ext_key"}, 2, take_source},
    {"optimised", {"id", "source_id"}, 2, take_optimised},
    {"queue", {"offset", "cmdstream_id", "optimised_id"}, 3, take_link},
};

static bool has_name(struct text tag, const char *name)
{
    const char *equals = find(tag, "=");
    struct text value = {equals ? equals + 1 : tag.end, tag.end};
    return is(unwrapped(unwrapped(value, "\"", "\""), "'", "'"), name);
}

static bool find_table(struct reader *reader, struct text *body)
{
    struct text rest = reader->file;
    for (const char *start; (start = find(rest, "<table"));) {
        const char *close = find((struct text){start, rest.end}, ">");
        const char *end = close ? find((struct text){close, rest.end}, "</table>") : NULL;
        if (!end)
            return error_set(reader->error, "it is cut short; copy the file again");
        if (has_name((struct text){start, close}, reader->form->name)) {
            *body = unwrapped((struct text){close + 1, end}, "<![CDATA[", "]]>");
            return true;
        }
        rest.at = end;
    }
    return error_set(reader->error, "it has no table \"%s\"; " REMEDY, reader->form->name);
}

static size_t split_row(struct reader *reader, struct text *body, struct text *cells)
{
    reader->row = body->at;
    struct text row = trimmed(take_until(body, "\r\n"));
    size_t count = 0;
    while (row.at < row.end && count < MOST_COLUMNS)
        cells[count++] = unwrapped(take_until(&row, ","), "\"", "\"");
    return count;
}

/* A column that is not there gets a place past any row's end. */
static bool read_header(struct reader *reader, struct text *body, size_t *places)
{
    struct text cells[MOST_COLUMNS];
    size_t count = split_row(reader, body, cells);
    for (size_t column = 0; column < MOST_WANTED; column++) {
        const char *name = reader->form->columns[column];
        places[column] = MOST_COLUMNS;
        for (size_t i = 0; name && i < count; i++)
            places[column] = is(cells[i], name) ? i : places[column];
        if (places[column] == MOST_COLUMNS && column < reader->form->required)
            return fail_at_row(reader, "no column", name);
    }
    return true;
}

static bool read_table(struct reader *reader)
{
    struct text body = {0};
    size_t places[MOST_WANTED] = {0};
    if (!find_table(reader, &body) || !read_header(reader, &body, places))
        return false;
    for (size_t rows = 0; body.at < body.end;) {
        struct text cells[MOST_COLUMNS];
        size_t count = split_row(reader, &body, cells);
        if (!count)
            continue;
        if (++rows > VELA_MAX_ROWS)
            return error_set(reader->error,
                             "its table \"%s\" has more than %d rows; split the model",
                             reader->form->name, VELA_MAX_ROWS);
        for (size_t column = 0; column < MOST_WANTED; column++)
            reader->cells[column] =
                places[column] < count ? cells[places[column]] : (struct text){body.at, body.at};
        if (!reader->form->take_row(reader))
            return false;
    }
    return true;
}

static int compare_links(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    return COMPARE(map_pair(a->stream, a->offset), map_pair(b->stream, b->offset));
}

static bool read_tables(struct reader *reader, const char *name)
{
    struct vela_database *database = reader->database;
    if (size_of(reader->file) > (size_t)VELA_MAX_MIB << 20)
        return error_set(reader->error,
                         "it is a debug database of more than %d MiB; split the model",
                         VELA_MAX_MIB);
    database->name = pool_intern(&database->texts, name, strlen(name));
    if (database->name == NO_INDEX)
        return error_no_memory(reader->error);
    for (reader->form = forms; reader->form < forms + COUNT_OF(forms); reader->form++) {
        if (!read_table(reader))
            return false;
    }
    VEC_SORT(&database->links, compare_links);
    return true;
}

bool vela_is_database(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    if (!size)
        return false;
    struct text start =
        trimmed(unwrapped((struct text){text, text + MIN(size, START_BYTES)}, "\xEF\xBB\xBF", ""));
    return find(start, "<debug") && *start.at == '<';
}

struct vela_database *vela_database_read(const uint8_t *bytes, size_t size, const char *name,
                                         struct error *error)
{
    struct reader reader = {.database = calloc(1, sizeof *reader.database),
                            .file = {(const char *)bytes, (const char *)bytes + size},
                            .error = error};
    bool done = reader.database ? read_tables(&reader, name) : error_no_memory(error);
    map_free(&reader.sources_by_id);
    map_free(&reader.sources_by_optimised);
    if (done)
        return reader.database;
    vela_database_free(reader.database);
    error_prefix(error, name);
    return NULL;
}

void vela_database_free(struct vela_database *database)
{
    if (!database)
        return;
    pool_free(&database->texts);
    VEC_FREE(&database->sources);
    VEC_FREE(&database->links);
    free(database);
}

/* The links of one command stream, and the model's stream that they fit. */
struct queue {
    const struct link *links;
    size_t count;
    struct npu_stream *stream;
};

struct queues {
    struct queue items[NPU_MAX_STREAMS];
    size_t count;
};

static bool find_queues(const struct vela_database *database, size_t most, struct queues *queues)
{
    queues->count = 0;
    VEC_EACH (link, &database->links) {
        if (!queues->count || link->stream != link[-1].stream) {
            if (queues->count == most)
                return false;
            queues->items[queues->count++] = (struct queue){.links = link};
        }
        queues->items[queues->count - 1].count++;
    }
    return true;
}

/* It has a row for each operation but the DMA transfers. Vela 3 gives the offset of the command's
 * end, and Vela 4 that of its start. */
static bool fits(const struct queue *queue, const struct npu_stream *stream)
{
    size_t taken = 0;
    VEC_EACH (operation, &stream->decoded.operations) {
        if (operation->kind == NPU_DMA)
            continue;
        if (taken == queue->count ||
            queue->links[taken++].offset - operation->offset > COMMAND_BYTES)
            return false;
    }
    return taken == queue->count;
}

static bool pair_queues(struct queues *queues, struct model *model, struct error *error)
{
    size_t paired = 0;
    size_t undecoded = 0;
    VEC_EACH (stream, &model->npu->streams) {
        undecoded += stream->problem != 0;
        if (stream->problem || fits(&(struct queue){0}, stream))
            continue;
        size_t i = 0;
        while (i < queues->count && (queues->items[i].stream || !fits(&queues->items[i], stream)))
            i++;
        if (i == queues->count)
            return error_set(error, "it lists other operations than those of layer %u",
                             (unsigned)model->ops.items[stream->op].index);
        queues->items[i].stream = stream;
        paired++;
    }
    if (undecoded == model->npu->streams.count)
        return error_set(error, "no command stream of the model could be decoded");
    return queues->count <= paired + undecoded ||
           error_set(error, "it lists more command streams than the model has");
}

static struct npu_source describe_source(const struct vela_database *database,
                                         const struct source *source, struct model *model)
{
    char output[40] = "";
    if (MAX(MAX(source->height, source->width), source->depth) != NO_INDEX)
        snprintf(output, sizeof output, "%ux%ux%u", (unsigned)source->height,
                 (unsigned)source->width, (unsigned)source->depth);
    return (struct npu_source){
        source->number, model_intern_string(model, pool_bytes(&database->texts, source->name)),
        model_intern_string(model, output)};
}

/* The model takes only the sources that have an operation, in the order of their first. */
static bool link_queue(const struct vela_database *database, const struct queue *queue,
                       struct model *model, uint32_t *places)
{
    struct npu *npu = model->npu;
    const struct link *link = queue->links;
    VEC_EACH (operation, &queue->stream->decoded.operations) {
        uint32_t source = operation->kind == NPU_DMA ? NO_INDEX : link++->source;
        if (source == NO_INDEX)
            continue;
        if (!places[source]) {
            if (!VEC_PUSH(&npu->sources))
                return false;
            *VEC_LAST(&npu->sources) =
                describe_source(database, &database->sources.items[source], model);
            places[source] = (uint32_t)npu->sources.count;
        }
        operation->source = places[source];
    }
    return true;
}

static bool link_all(const struct vela_database *database, const struct queues *queues,
                     struct model *model)
{
    uint32_t *places = calloc(database->sources.count + 1, sizeof *places);
    bool done = places != NULL;
    VEC_EACH (stream, &model->npu->streams) {
        VEC_EACH (operation, &stream->decoded.operations)
            operation->source = 0;
    }
    model->npu->sources.count = 0;
    model->npu->database = model_intern_string(model, pool_bytes(&database->texts, database->name));
    for (size_t i = 0; done && i < queues->count; i++)
        done = !queues->items[i].stream || link_queue(database, &queues->items[i], model, places);
    free(places);
    return done;
}

bool vela_database_apply(const struct vela_database *database, struct model *model,
                         struct error *error)
{
    struct queues queues;
    if (!find_queues(database, model->npu->streams.count, &queues))
        return error_set(error, "it lists more command streams than the model has");
    return pair_queues(&queues, model, error) &&
           (link_all(database, &queues, model) || error_no_memory(error));
}

const char *vela_database_name(const struct vela_database *database)
{
    return pool_bytes(&database->texts, database->name);
}
