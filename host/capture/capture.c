#include "capture/capture.h"

static void on_packet(void *context, const struct packet *packet)
{
    struct capture *capture = context;
    struct records *records = &capture->records;
    records_decode(capture->plan, packet, records);
    bool starts_boot = ledger_add(&capture->ledger, packet, records).starts_boot;
    if (starts_boot && capture->ledger.boots > 1 && !capture->failed)
        capture->failed = !capture_files_split(&capture->files, packet->offset, &capture->failure);
    for (size_t i = 0; i < records->count; i++) {
        if (records->items[i].id == ANEMO_ID_console) {
            const char *text = record_text(records->items[i].fields->console.text);
            console_feed(&capture->console, text, strlen(text));
        }
    }
}

static void on_text(void *context, const char *text, size_t size)
{
    console_feed(&((struct capture *)context)->console, text, size);
}

static void on_damage(void *context, uint64_t bytes)
{
    ((struct capture *)context)->ledger.damaged_bytes += bytes;
}

struct capture *capture_open(const char *target, struct error *error)
{
    struct capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        error_no_memory(error);
        return NULL;
    }
    capture->framer.sink = (struct packet_sink){on_packet, on_text, on_damage, capture};
    capture->plan = records_plan(error);
    if (capture->plan && capture_files_open(&capture->files, target, error))
        return capture;
    capture_free(capture);
    return NULL;
}

static bool is_sound(const struct capture *capture, struct error *error)
{
    if (capture->failed)
        *error = capture->failure;
    return !capture->failed;
}

bool capture_feed(struct capture *capture, const uint8_t *bytes, size_t size, struct error *error)
{
    if (capture_files_write(&capture->files, bytes, size, &capture->failure))
        framer_feed(&capture->framer, bytes, size);
    else
        capture->failed = true;
    return is_sound(capture, error);
}

bool capture_finish(struct capture *capture, struct error *error)
{
    framer_finish(&capture->framer);
    console_end_line(&capture->console);
    return capture_files_close(&capture->files, error) && is_sound(capture, error);
}

void capture_free(struct capture *capture)
{
    capture_files_free(&capture->files);
    out_free(&capture->console.lines);
    ctf_plan_free(capture->plan);
    free(capture);
}
