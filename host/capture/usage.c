#include "capture/usage.h"

enum {
    FUNCTION_RECORD_BYTES = RECORD_HEADER_BYTES + ANEMO_PAYLOAD_function_enter
};

void usage_add(struct usage *usage, const struct packet *packet, const struct records *records,
               struct ledger_entry entry)
{
    uint64_t shed = 0;
    for (const struct record *record = records->items; record < records->items + records->count;
         record++) {
        if (record->id >= ANEMO_ID_kernel_call && record->id <= ANEMO_ID_kernel_end)
            usage->operation_bytes[(uint8_t)record->fields->kernel_call.operation.integer] +=
                record_bytes(record);
        else
            usage->record_bytes[record->id] += record_bytes(record);
        shed += record_shed(record);
    }
    if (entry.starts_boot)
        usage->latest_ticks = packet->header.start_time;
    if (records->end_time > usage->latest_ticks) {
        usage->seconds +=
            (double)(records->end_time - usage->latest_ticks) / packet_clock_hz(&packet->header);
        usage->latest_ticks = records->end_time;
    }
    usage->bytes += PACKET_HEADER_BYTES + packet->size;
    usage->events += records->count;
    usage->shed += shed;
    if (entry.starts_cpu)
        return;
    uint32_t overwritten = entry.after_damage ? 0 : entry.missing;
    usage->dropped += entry.dropped;
    usage->overwritten += overwritten;
    usage->lossy_packets += shed || entry.dropped || overwritten;
}

double usage_needed_rate(const struct usage *usage)
{
    double lost = (double)(usage->dropped + usage->overwritten);
    double bytes = (double)usage->bytes * (1 + lost / (double)MAX(usage->events, 1)) +
                   (double)usage->shed * FUNCTION_RECORD_BYTES;
    return usage->seconds > 0 ? bytes / usage->seconds : 0;
}

/* Ids come in runs, one for each class. */
struct run {
    uint8_t first, last;
    uint32_t class;
};

#define RECORDS(first, last, class)                            \
    {                                                          \
        ANEMO_ID_##first, ANEMO_ID_##last, ANEMO_CLASS_##class \
    }
#define OPERATIONS(first, last, class)                                       \
    {                                                                        \
        ANEMO_OPERATION_##first, ANEMO_OPERATION_##last, ANEMO_CLASS_##class \
    }

static const struct run record_runs[] = {
    RECORDS(scope_begin, scope_end_wide, SCOPES),
    RECORDS(function_enter, function_total, FUNCTIONS),
    RECORDS(mark, named_event, VALUES),
    RECORDS(log, console, LOG),
    RECORDS(interrupt_enter, interrupt_exit, INTERRUPTS),
    RECORDS(thread_switch, thread_stop, THREADS),
    RECORDS(inference_begin, inference_end, INFERENCES),
    RECORDS(layer_begin, layer_end, LAYERS),
    RECORDS(memory, memory, MEMORY),
    RECORDS(cpu_load, cpu_load, CPU_LOAD),
    RECORDS(temperature, temperature, SENSORS),
    RECORDS(sample, sample, SAMPLES),
    RECORDS(console_line, console_line, LOG),
    RECORDS(thread_birth, thread_birth, THREADS),
    RECORDS(summed_switch, summed_switch, THREADS),
    RECORDS(thread_reveal, thread_reveal, THREADS),
    RECORDS(inference_failed, inference_failed, INFERENCES),
    {0},
};

static const struct run operation_runs[] = {
    OPERATIONS(semaphore_give, notify_wait, SYNC),
    OPERATIONS(queue_put, stream_read, QUEUES),
    OPERATIONS(work_submit, timer_expiry, WORK),
    OPERATIONS(heap_alloc, slab_free, HEAPS),
    OPERATIONS(syscall, syscall, SYSCALLS),
    OPERATIONS(power_state, power_state, POWER),
    {0},
};

static uint64_t sum_class(const struct run *runs, const uint64_t *bytes, uint32_t class)
{
    uint64_t sum = 0;
    for (const struct run *run = runs; run->class; run++) {
        for (unsigned id = run->first; run->class == class && id <= run->last; id++)
            sum += bytes[id];
    }
    return sum;
}

struct usage_share usage_largest_class(const struct usage *usage)
{
    struct usage_share largest = {0};
    double total = 0;
    for (const struct class_name *class = class_names; class->name; class ++) {
        double bytes = (double)(sum_class(record_runs, usage->record_bytes, class->bits) +
                                sum_class(operation_runs, usage->operation_bytes, class->bits));
        if (class->bits == ANEMO_CLASS_FUNCTIONS)
            bytes += (double)usage->shed * FUNCTION_RECORD_BYTES;
        if (bytes > largest.fraction)
            largest = (struct usage_share){class->name, bytes};
        total += bytes;
    }
    largest.fraction /= MAX(total, 1);
    return largest;
}

#define CLASS_NAME(NAME, name) {#name, ANEMO_CLASS_##NAME},
const struct class_name class_names[] = {ANEMO_CLASS_NAMES(CLASS_NAME){0}};
