/* Names the function of each crash and its callers. The target sends the words of the stack that
 * may be return addresses, and DWARF's frame rules say which of them are. */
#include "elf/binding.h"
#include "elf/frame_rules.h"
#include "elf/line_table.h"

enum {
    MAX_CALLS = 32
};

/* These only report a fault, and their caller is to blame. Some tell more than its number did. */
static const struct {
    const char *function, *reason;
} messengers[] = {
    {"assert_post_action", "failed assertion"},
    {"__assert_func", "failed assertion"},
    {"__assert_no_args", "failed assertion"},
    {"__stack_chk_fail", NULL},
    {"_StackCheckHandler", NULL},
    {"abort", NULL},
    {"arch_syscall_invoke1", NULL}, /* inlined into Zephyr's k_panic() on RISC-V */
};

struct walk {
    struct binding *binding;
    struct line_table lines;
    struct frame_rules rules;
    uint32_t crash;
    const struct trace_stack_word *words, *words_end;
    bool has_frames;
    bool blames_whole_frame; /* and not the code that is inlined into it */
};

/* A place in the code, and how far above the crash's stack pointer its own was. */
struct place {
    uint64_t address;
    uint64_t stack;
};

/* A return address may be the first of the next function. */
static uint64_t call_before(const struct walk *walk, uint64_t returned_to)
{
    return binding_code_address(walk->binding, returned_to) - 1;
}

static const struct image_symbol *function_at(const struct walk *walk, uint64_t address)
{
    const struct image_symbol *symbol = image_symbol_holding(&walk->binding->image, address);
    return symbol && symbol->is_function ? symbol : NULL;
}

static void add_frame(struct walk *walk, const struct source_frame *source)
{
    struct trace *trace = walk->binding->trace;
    struct out *text = &walk->binding->name;
    for (size_t i = 0; !walk->has_frames && i < COUNT_OF(messengers); i++) {
        if (strcmp(source->function, messengers[i].function) != 0)
            continue;
        if (messengers[i].reason)
            trace->crashes.items[walk->crash].reason =
                trace_intern_string(trace, messengers[i].reason);
        return;
    }
    struct trace_crash_frame frame = {.crash = walk->crash, .line = source->line};
    text->buffer.count = 0;
    write_demangled(source->function, text);
    frame.function = trace_intern_string(trace, out_string(text));
    if (source->file)
        frame.file = trace_intern_string(trace, source_path(source->folder, source->file, text));
    if (VEC_PUSH(&trace->crash_frames))
        *VEC_LAST(&trace->crash_frames) = frame;
    else
        trace_no_memory(trace);
    walk->has_frames = true;
}

static bool add_frames(struct walk *walk, uint64_t address)
{
    const struct image_symbol *symbol = function_at(walk, address);
    struct source_frame frames[MAX_INLINE_DEPTH];
    size_t count = symbol && walk->lines.dwarf ? line_table_find(&walk->lines, address, frames) : 0;
    if (symbol && !count)
        frames[count++] = (struct source_frame){0};
    if (walk->blames_whole_frame && !walk->has_frames)
        count = MIN(count, 1);
    while (count--) {
        frames[count].function = frames[count].function ? frames[count].function : symbol->name;
        add_frame(walk, &frames[count]);
    }
    return symbol != NULL;
}

static uint64_t word_at(const struct walk *walk, uint64_t offset)
{
    for (const struct trace_stack_word *word = walk->words; word < walk->words_end; word++) {
        if (word->offset == offset)
            return word->address;
    }
    return 0;
}

/* Only the innermost function can still have its return address in the link register. */
static void unwind(struct walk *walk, struct place place, uint64_t link)
{
    for (unsigned calls = 0; add_frames(walk, place.address) && calls < MAX_CALLS; calls++) {
        struct frame_step step =
            frame_rules_step(&walk->rules, &walk->binding->image, place.address);
        place.stack += step.frame_bytes;
        uint64_t returned_to = step.is_saved ? word_at(walk, place.stack - step.saved_below)
                               : calls       ? 0
                                             : link;
        if (!step.is_known || !returned_to)
            return;
        place.address = call_before(walk, returned_to);
    }
}

/* The frame of the function that a word returns to reaches up to the next word. */
static uint64_t stack_held_by(const struct walk *walk, const struct image_symbol *function)
{
    uint64_t bytes = 0;
    for (const struct trace_stack_word *word = walk->words; word + 1 < walk->words_end; word++) {
        if (function && function_at(walk, call_before(walk, word->address)) == function)
            bytes += word[1].offset - word->offset;
    }
    return bytes;
}

/* An overflow strikes whatever pushes last, and the CPU may fail to save where that was. So the
 * blame goes to the function that holds the most of the stack, whose words count from its limit. */
static void explain_overflow(struct walk *walk, uint64_t address)
{
    const struct trace_stack_word *blamed = walk->words;
    const struct image_symbol *last = function_at(walk, address);
    uint64_t most =
        last && blamed < walk->words_end ? blamed->offset + stack_held_by(walk, last) : 0;
    for (const struct trace_stack_word *word = walk->words; word < walk->words_end; word++) {
        uint64_t bytes = stack_held_by(walk, function_at(walk, call_before(walk, word->address)));
        if (bytes > most) {
            most = bytes;
            blamed = word;
            last = NULL;
        }
    }
    if (last)
        add_frames(walk, address);
    if (blamed < walk->words_end)
        unwind(walk,
               (struct place){call_before(walk, blamed->address),
                              blamed->offset + walk->binding->image.word_bytes},
               0);
}

static void explain(struct walk *walk)
{
    const struct trace_crash *crash = &walk->binding->trace->crashes.items[walk->crash];
    uint64_t address = binding_code_address(walk->binding, crash->pc);
    walk->has_frames = false;
    walk->blames_whole_frame = crash->kind == CRASH_STACK_OVERFLOW;
    if (crash->kind == CRASH_STACK_OVERFLOW)
        explain_overflow(walk, crash->pc ? address : UINT64_MAX);
    else if (crash->pc && function_at(walk, address))
        unwind(walk, (struct place){address, 0}, crash->link);
    else if (crash->link) /* a call through a bad pointer */
        unwind(walk, (struct place){call_before(walk, crash->link), 0}, 0);
}

void binding_place_crashes(struct binding *binding)
{
    static const struct trace_stack_word none;
    struct trace *trace = binding->trace;
    struct walk walk = {.binding = binding};
    if (!trace->crashes.count)
        return;
    bool has_lines = line_table_open(&walk.lines, &binding->image);
    if (has_lines && !frame_rules_open(&walk.rules, walk.lines.dwarf))
        trace_no_memory(trace);
    walk.words_end = trace->stack_words.count ? trace->stack_words.items : &none;
    const struct trace_stack_word *all_end = walk.words_end + trace->stack_words.count;
    trace->crash_frames.count = 0;
    for (; walk.crash < trace->crashes.count; walk.crash++) {
        walk.words = walk.words_end;
        while (walk.words_end < all_end && walk.words_end->crash == walk.crash)
            walk.words_end++;
        explain(&walk);
    }
    frame_rules_close(&walk.rules);
    if (has_lines)
        line_table_close(&walk.lines);
}
