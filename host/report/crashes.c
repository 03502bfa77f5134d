/* Faults and resets, which head the report. They are those of the whole trace. */
#include "trace/crashes.h"

#include <inttypes.h>

#include "report/table.h"

enum {
    CRASHES_SHOWN = 5,
    FRAMES_SHOWN = 6
};

static void write_frames(struct report *report, uint32_t index)
{
    const struct trace *trace = report->trace;
    struct crash_frames frames = trace_crash_frames(trace, index);
    for (size_t i = 0; i < frames.count && (i < FRAMES_SHOWN || report->style->all); i++) {
        const struct trace_crash_frame *frame = &frames.items[i];
        out_printf(&report->name, "%s %s", i ? "called by" : "in",
                   trace_text(trace, frame->function));
        if (frame->file)
            out_printf(&report->name, "  %s:%" PRIu32, trace_text(trace, frame->file), frame->line);
        write_headline(report, "", TONE_PLAIN);
    }
    if (frames.count || !trace->crashes.items[index].pc)
        return;
    out_printf(&report->name, "at address 0x%08" PRIx64 "%s", trace->crashes.items[index].pc,
               trace->memory_map.folders.rows.count
                   ? ", which is in no function"
                   : "; the firmware's ELF (--elf or --build-dir) would name it");
    write_headline(report, "", TONE_PLAIN);
}

static void write_crash(struct report *report, uint32_t index)
{
    const struct trace_crash *crash = &report->trace->crashes.items[index];
    const struct trace_thread *thread = &report->trace->threads.items[crash->thread];
    report->name.buffer.count = 0;
    trace_describe_crash(report->trace, index, &report->name);
    write_headline(report, trace_crash_is_reset(crash) ? "Reset" : "Crash",
                   crash->kind == CRASH_UNEXPLAINED_RESET ? TONE_PLAIN : TONE_BAD);
    write_frames(report, index);
    if (crash->kind == CRASH_STACK_OVERFLOW && thread->stack_size) {
        out_printf(&report->name, "its stack of %s at 0x%08" PRIx64 " is full; enlarge it",
                   units_bytes(thread->stack_size).text, thread->stack_base);
        write_headline(report, "", TONE_PLAIN);
    } else if (crash->kind == CRASH_UNEXPLAINED_RESET) {
        out_text(&report->name, "a watchdog, a button or a debugger: the target did not say which");
        write_headline(report, "", TONE_FAINT);
    }
}

static void write_text(struct report *report)
{
    size_t count = report->trace->crashes.count;
    size_t shown = report->style->all ? count : MIN(count, CRASHES_SHOWN);
    for (uint32_t i = 0; i < shown; i++)
        write_crash(report, i);
    write_headlines_left(report, count - shown);
    out_text(report->out, count ? "\n" : "");
}

static void write_frame(struct report *report, const struct trace_crash_frame *found)
{
    struct trace_crash_frame frame = found ? *found : (struct trace_crash_frame){0};
    COLUMN(report, "function", NULL, AS_NAME(trace_text(report->trace, frame.function)),
           NULL_IF(!found));
    COLUMN(report, "file", NULL, AS_KNOWN_TEXT(report->trace, frame.file));
    COLUMN(report, "line", NULL, AS_KNOWN(frame.line));
}

void write_crashes(struct report *report)
{
    const struct trace *trace = report->trace;
    if (report->style)
        write_text(report);
    TABLE (table, report, "crashes", .viewer_type = "Crash", .count = trace->crashes.count) {
        const struct trace_crash *crash = ROW_AT(&trace->crashes, table.index);
        struct crash_frames frames = trace_crash_frames(trace, table.index);
        uint64_t stack_size = trace->threads.items[crash->thread].stack_size;
        COLUMN(report, "reason", NULL, AS_TEXT(trace_text(trace, crash->reason)));
        COLUMN(report, "thread", NULL, NAME_OF(trace_thread_name, crash->thread));
        write_frame(report, frames.items);
        COLUMN(report, "at_ns", NULL, AS_INSTANT(crash->time));
        COLUMN(report, "text", NULL, NAME_OF(trace_describe_crash, table.index));
        COLUMN(report, "reset", NULL, AS_FLAG(trace_crash_is_reset(crash)));
        COLUMN(report, "survived", NULL, AS_FLAG(crash->survived));
        COLUMN(report, "address", NULL, AS_KNOWN(crash->pc));
        COLUMN(report, "stack_bytes", NULL, AS_BYTES(stack_size),
               NULL_IF(crash->kind != CRASH_STACK_OVERFLOW || !stack_size));
        TABLE (callers, report, "callers", .viewer_type = "CrashFrame",
               .count = MAX(frames.count, 1) - 1)
            write_frame(report, ROW_AT(&frames, callers.index + 1));
    }
}
