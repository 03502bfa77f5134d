#include "fuzz.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/crc32.h"
#include "export/ctf.h"
#include "import/import.h"
#include "model/file.h"
#include "model/tflite_plan.h"

bool fuzz_accepted;

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: it does not hold that %s\n", file, line, condition);
    abort();
}

bool fuzz_chooses(uint32_t choice, size_t use, size_t count)
{
#ifdef ONE_USE_AN_INPUT
    return choice % count == use;
#else
    (void)choice;
    return use < count;
#endif
}

uint8_t *fuzz_copy(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(MAX(size, 1));
    FUZZ_REQUIRE(copy);
    return memcpy(copy, bytes, size);
}

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    FUZZ_REQUIRE(pwrite(file, bytes, size, 0) == (ssize_t)size && !ftruncate(file, (off_t)size));
    return path;
}

void fuzz_image(struct image *image, const uint8_t *bytes, size_t size)
{
    struct {
        Elf32_Ehdr file;
        Elf32_Phdr segment;
    } head = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_EXEC,
         .e_machine = EM_ARM,
         .e_phoff = sizeof(Elf32_Ehdr),
         .e_phentsize = sizeof(Elf32_Phdr),
         .e_phnum = 1},
        {.p_type = PT_LOAD,
         .p_offset = sizeof head,
         .p_vaddr = FUZZ_SEGMENT_ADDRESS,
         .p_filesz = (Elf32_Word)size,
         .p_memsz = (Elf32_Word)size},
    };
    struct out file = {0};
    out_bytes(&file, &head, sizeof head);
    out_bytes(&file, bytes, size);
    FUZZ_REQUIRE(image_open_memory(image, file.buffer.items, file.buffer.count));
    out_free(&file);
}

static struct trace *read_in_two(const struct import_format *format,
                                 const struct import_options *options, const uint8_t *bytes,
                                 size_t size, size_t cut)
{
    static const struct import_options defaults;
    struct error error;
    struct import import = {
        .trace = trace_new(), .options = options ? options : &defaults, .format = format};
    FUZZ_REQUIRE(import.trace);
    bool done = import_feed(&import, bytes, cut, &error) &&
                import_feed(&import, bytes + cut, size - cut, &error) &&
                import_finish(&import, &error);
    import_close(&import);
    if (done)
        return import.trace;
    trace_free(import.trace);
    return NULL;
}

struct trace *fuzz_read(const struct import_format *format, const struct import_options *options,
                        const uint8_t *bytes, size_t size)
{
    return read_in_two(format, options, bytes, size, size / 2);
}

/* Now and then, the input also meets every format's probe, and is cut in another place. */
void fuzz_import(const struct import_format *format, const struct import_options *options,
                 const uint8_t *bytes, size_t size)
{
    enum {
        RARELY = 32
    };
    uint32_t choice = crc32_update(0, bytes, size);
    if (fuzz_chooses(choice >> 8, 0, RARELY))
        trace_free(fuzz_read(NULL, options, bytes, size));
    struct trace *trace = fuzz_read(format, options, bytes, size);
    if (!trace)
        return;
    fuzz_accepted = true;
    if (fuzz_chooses(choice >> 8, 1, RARELY)) {
        struct trace *again = read_in_two(format, options, bytes, size, choice % size);
        FUZZ_REQUIRE(again && again->events == trace->events &&
                     again->spans.count == trace->spans.count &&
                     trace_end(again) == trace_end(trace));
        trace_free(again);
    }
    fuzz_use_trace(trace, choice);
    trace_free(trace);
}

/* A model that gets a plan must read back as the same model. */
static void write_plan(const struct model *model, const uint8_t *bytes, size_t size)
{
    struct error error;
    struct arena_plan plan;
    struct out out = {0};
    if (arena_plan_make(&plan, model, &error) &&
        tflite_write_planned(bytes, size, &plan, &out, &error)) {
        struct model *planned =
            model_read((const uint8_t *)out.buffer.items, out.buffer.count, "planned", &error);
        if (!planned || planned->fingerprint != model->fingerprint)
            abort();
        model_release(planned);
    }
    VEC_FREE(&plan.offsets);
    out_free(&out);
}

void fuzz_model(const uint8_t *bytes, size_t size, const uint8_t *metadata, size_t metadata_size)
{
    struct error error;
    struct model *models[] = {model_read(bytes, size, FUZZ_INPUT_NAME, &error), NULL};
    if (!models[0])
        return;
    fuzz_accepted = true;
    write_plan(models[0], bytes, size);
    models[1] = metadata ? model_read(metadata, metadata_size, "metadata", &error) : NULL;
    for (size_t count = model_merge_metadata(models, models[1] ? 2 : 1); count--;) {
        for (struct model *method = models[count]; method; method = method->next_method)
            fuzz_use_model(method, crc32_update(0, bytes, size));
        model_release(models[count]);
    }
}

static void *create_nothing(void *context, const char *path, struct error *error)
{
    (void)path, (void)error;
    ++*(int *)context;
    return context;
}

static bool write_nothing(void *file, const void *bytes, size_t size, struct error *error)
{
    (void)file, (void)error;
    free(size ? fuzz_copy(bytes, size) : NULL);
    return true;
}

static bool close_nothing(void *file, struct error *error)
{
    (void)error;
    --*(int *)file;
    return true;
}

void fuzz_export_ctf(const uint8_t *bytes, size_t size)
{
    if (!size || !fuzz_chooses(crc32_update(0, bytes, size) >> 16, 0, 8))
        return;
    int open_files = 0;
    struct error error;
    struct ctf_files files = {create_nothing, write_nothing, close_nothing, &open_files};
    struct ctf_export *export = ctf_export_open(&files, &error);
    FUZZ_REQUIRE(export);
    if (ctf_export_feed(export, bytes, size, &error))
        ctf_export_finish(export, &error);
    ctf_export_close(export);
    FUZZ_REQUIRE(open_files == 0);
}
