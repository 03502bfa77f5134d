#include "capture/diagnosis.h"

#include "base/units.h"
#include "import/import.h"

enum {
    SILENCE_MS = 5000,
    TELLING_BYTES = 4096, /* that are not text: they would hold a packet if there were any */
    LOSSY_PACKETS = 3,    /* a single gap may be from before we listened */
    OVERLOAD_SECONDS = 2,
    DAMAGE_ONE_IN = 20
};

#define HEADROOM 1.25

static bool explain_silence(const struct source *source, const char *how, struct error *fault)
{
    error_set(fault, "%s: no data %s; %s", source->name, how, source->silence_remedy);
    return true;
}

/* Whether any importer makes sense of most of the first bytes. */
static bool head_is_readable(const struct diagnosis *diagnosis)
{
    const struct capture *capture = diagnosis->capture;
    size_t size = MIN(capture->files.bytes, sizeof capture->head);
    struct error ignored;
    struct load_metadata metadata = {0};
    struct import_options options = {0};
    if (load_metadata(&metadata, NULL, diagnosis->firmware, &ignored) && metadata.text.buffer.count)
        options = (struct import_options){out_string(&metadata.text), metadata.text.buffer.count,
                                          .metadata_name = out_string(&metadata.path)};
    struct import import = {.trace = trace_new(), .options = &options};
    bool readable = import.trace && import_feed(&import, capture->head, size, &ignored) &&
                    import_finish(&import, &ignored) && import.trace->damaged_bytes < size / 2;
    import_close(&import);
    trace_free(import.trace);
    load_metadata_free(&metadata);
    return readable;
}

/* Only a serial link garbles; the others' bytes are left to `report` to explain. */
static enum verdict judge_content(const struct diagnosis *diagnosis, struct error *fault)
{
    const struct source *source = diagnosis->source;
    const struct capture *capture = diagnosis->capture;
    if (!source->baud || capture->ledger.boots || head_is_readable(diagnosis))
        return VERDICT_SOUND;
    if (capture->ledger.damaged_bytes * 4 < capture->files.bytes) {
        error_set(fault,
                  "%s: only console text has arrived; build the firmware with the recorder, or "
                  "capture from the UART that carries its trace",
                  source->name);
        return VERDICT_FLAWED;
    }
    error_set(
        fault,
        "%s: what arrives is neither a trace nor text, so the baud rate looks wrong; the "
        "port is at %u, so give the firmware's rate with --baud, or --build-dir to look it up",
        source->name, source->baud);
    return VERDICT_USELESS;
}

/* 0 if no usual rate is enough. */
static uint32_t baud_for(double bytes_a_second)
{
    static const uint32_t usual[] = {19200,  38400,  57600,   115200,  230400,
                                     460800, 921600, 1000000, 2000000, 3000000};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i] >= bytes_a_second * SERIAL_BITS_PER_BYTE * HEADROOM)
            return usual[i];
    }
    return 0;
}

static void advise_on_link(const struct source *source, const struct usage *usage, struct out *text)
{
    double needed = usage_needed_rate(usage);
    double carried = (double)usage->bytes / usage->seconds;
    uint32_t baud = baud_for(needed);
    if (source->is_polled) {
        out_text(text, "the ring overflows between readings. Shorten --poll or enlarge the ring");
        return;
    }
    if (source->is_paced && baud && baud <= source->baud) {
        out_text(text, "events are lost although the link has room: they come in bursts, or the "
                       "recorder gets too little time to send. Enlarge the ring");
        return;
    }
    out_printf(text, "the link is too slow: the events need %s/s, and it carries %s/s. ",
               units_bytes((uint64_t)needed).text, units_bytes((uint64_t)carried).text);
    if (baud)
        out_printf(text, "Use %u baud or more", baud);
    else
        out_text(text, "No UART is that fast, so use USB or RTT");
}

static bool find_losses(struct diagnosis *diagnosis, double least_seconds, struct error *fault)
{
    const struct usage *usage = &diagnosis->capture->usage;
    if (diagnosis->told_losses || usage->lossy_packets < LOSSY_PACKETS ||
        usage->seconds <= least_seconds)
        return false;
    struct usage_share share = usage_largest_class(usage);
    struct out text = {0};
    advise_on_link(diagnosis->source, usage, &text);
    if (share.class_name)
        out_printf(&text,
                   ", or record less: the class '%s' makes %.0f%% of the events' bytes "
                   "('anemo control --disable %s')",
                   share.class_name, 100 * share.fraction, share.class_name);
    error_set(fault, "%s: %s", diagnosis->source->name, out_string(&text));
    out_free(&text);
    return diagnosis->told_losses = true;
}

static bool find_damage(struct diagnosis *diagnosis, struct error *fault)
{
    const struct capture *capture = diagnosis->capture;
    uint64_t damaged = capture->ledger.damaged_bytes;
    if (diagnosis->told_damage || !diagnosis->source->baud || !capture->ledger.boots ||
        damaged < TELLING_BYTES || damaged * DAMAGE_ONE_IN < capture->files.bytes)
        return false;
    error_set(fault,
              "%s: many bytes arrive damaged; check the ground wire, shorten the cable or lower "
              "the baud rate, and let nothing else write to that UART",
              diagnosis->source->name);
    return diagnosis->told_damage = true;
}

bool diagnosis_watch(struct diagnosis *diagnosis, int64_t elapsed_ms, bool is_early,
                     struct error *fault)
{
    const struct capture *capture = diagnosis->capture;
    if (is_early || diagnosis->source->is_waiting)
        diagnosis->quiet_since_ms = elapsed_ms;
    bool is_late = elapsed_ms - diagnosis->quiet_since_ms > SILENCE_MS;
    if (!capture->files.bytes) {
        if (!is_late || diagnosis->told_silence)
            return false;
        diagnosis->told_silence = true;
        diagnosis->quiet_since_ms = elapsed_ms;
        return explain_silence(diagnosis->source, "so far", fault);
    }
    if (!diagnosis->judged_content && (is_late || capture->ledger.damaged_bytes >= TELLING_BYTES)) {
        diagnosis->judged_content = true;
        return judge_content(diagnosis, fault) != VERDICT_SOUND;
    }
    return find_losses(diagnosis, OVERLOAD_SECONDS, fault) || find_damage(diagnosis, fault);
}

enum verdict diagnosis_conclude(struct diagnosis *diagnosis, struct error *fault)
{
    if (!diagnosis->capture->files.bytes) {
        explain_silence(diagnosis->source, "arrived", fault);
        return VERDICT_USELESS;
    }
    if (find_losses(diagnosis, 0, fault) || find_damage(diagnosis, fault))
        return VERDICT_FLAWED;
    return judge_content(diagnosis, fault);
}
