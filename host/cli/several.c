#include "cli/several.h"

#include "cli/comparison.h"
#include "cli/input.h"
#include "merge/merge.h"

const struct command_option several_options[] = {
    {"name", "NAME", "With several traces: what to call each (default: its file's name)", 0},
    {"same-clock", NULL, "With several traces: all their stamps come from one counter", 0},
    {0},
};

static const char *const own_options[] = {"elf",      "build-dir", "metadata",    "sysroot",
                                          "kallsyms", "baud",      "rtt-channel", "name"};

static size_t times_given(const struct arguments *arguments, const char *name)
{
    size_t count = 0;
    while (option_value_at(arguments, name, count))
        count++;
    return count;
}

static bool check_names(const struct arguments *arguments, struct error *error)
{
    const char *name;
    for (size_t i = 0; (name = option_value_at(arguments, "name", i)); i++) {
        if (name[strcspn(name, SOURCE_SEPARATOR "\\:")])
            return error_set(error, "--name cannot be '%s'; leave out /, \\ and :", name);
        for (size_t earlier = 0; *name && earlier < i; earlier++) {
            if (strcmp(name, option_value_at(arguments, "name", earlier)) == 0)
                return error_set(error, "--name %s is given twice; give each its own", name);
        }
    }
    return true;
}

bool several_check(const struct arguments *arguments, struct error *error)
{
    size_t count = arguments->operands.count;
    for (const struct command_option *option = several_options; count < 2 && option->name;
         option++) {
        if (option_value(arguments, option->name))
            return error_set(error, "--%s is for several cores or boards; name them all",
                             option->name);
    }
    for (size_t i = 0; count > 1 && i < COUNT_OF(own_options); i++) {
        size_t given = times_given(arguments, own_options[i]);
        bool may_be_shared = strcmp(own_options[i], "name") != 0;
        if (given && given != count && !(given == 1 && may_be_shared))
            return error_set(
                error, "give --%s once for each of the %zu, in their order, with \"\" for none",
                own_options[i], count);
    }
    return check_names(arguments, error);
}

static bool is_meant_for(const struct arguments *all, const struct given_option *given,
                         size_t index)
{
    const char *name = given->option->name;
    bool is_own = false;
    for (size_t i = 0; i < COUNT_OF(own_options); i++)
        is_own |= strcmp(name, own_options[i]) == 0;
    if (all->operands.count > 1 && strcmp(name, "deadline") == 0) /* it is the merged trace's */
        return false;
    if (!is_own || all->operands.count < 2)
        return true;
    bool is_for_all = times_given(all, name) == 1;
    return *given->value && (is_for_all || given->value == option_value_at(all, name, index));
}

bool several_pick(struct arguments *one, const struct arguments *all, size_t index,
                  struct error *error)
{
    *one = (struct arguments){.command = all->command};
    if (!VEC_PUSH(&one->operands) || !VEC_RESERVE(&one->options, all->options.count))
        return error_no_memory(error);
    *one->operands.items = all->operands.items[index];
    VEC_EACH (given, &all->options) {
        if (is_meant_for(all, given, index))
            one->options.items[one->options.count++] = *given;
    }
    return true;
}

/* The last part of a path without its ending, or with `up` the part before that. */
static void write_stem(const char *path, bool up, struct out *stem)
{
    size_t end = strlen(path);
    size_t start = end;
    for (int part = 0; part <= up; part++) {
        for (end = start; end && strchr("/\\", path[end - 1]);)
            end--;
        for (start = end; start && !strchr("/\\", path[start - 1]);)
            start--;
    }
    out_bytes(stem, path + start, MIN(end - start, strcspn(path + start, ".")));
}

/* By their files, or else their folders, or else their places. False if those are not distinct. */
static bool try_names(struct pool *names, const struct arguments *arguments, int way)
{
    pool_free(names);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *given = option_value_at(arguments, "name", i);
        struct out name = {0};
        if (given && *given)
            out_text(&name, given);
        else if (way < 2)
            write_stem(arguments->operands.items[i], way, &name);
        else
            out_printf(&name, "core%zu", i);
        uint32_t id = pool_intern(names, out_string(&name), strlen(out_string(&name)));
        out_free(&name);
        if (id != i + 1)
            return false;
    }
    return true;
}

static bool choose_names(struct pool *names, const struct arguments *arguments, struct error *error)
{
    return try_names(names, arguments, 0) || try_names(names, arguments, 1) ||
           try_names(names, arguments, 2) ||
           error_set(error, "two traces would have one name; give each its own with --name");
}

static struct trace *load_one(const struct arguments *arguments, size_t index,
                              struct model_tally *tally, struct error *error)
{
    struct arguments one;
    struct trace *trace = several_pick(&one, arguments, index, error)
                              ? new_input_load(&one, *one.operands.items, tally, error)
                              : NULL;
    arguments_free(&one);
    return trace;
}

struct trace *several_load(const struct arguments *arguments, struct model_tally *tally,
                           struct error *error)
{
    size_t count = arguments->operands.count;
    if (count == 1)
        return load_one(arguments, 0, tally, error);
    tally = tally ? tally : &(struct model_tally){0};
    bool has_more_to_come = tally->is_first;
    struct merge_inputs inputs = {.has_same_clock = option_value(arguments, "same-clock")};
    struct pool names = {0};
    bool done = choose_names(&names, arguments, error);
    for (; done && inputs.count < count; inputs.count++) {
        struct merge_input *input = &inputs.items[inputs.count];
        tally->is_first =
            has_more_to_come || inputs.count + 1 < count; /* a model need fit only one */
        *input = (struct merge_input){load_one(arguments, inputs.count, tally, error),
                                      names.entries.items[inputs.count].bytes};
        done = input->trace != NULL;
    }
    struct trace *merged = done ? merge_traces(&inputs, error) : NULL;
    for (size_t i = 0; !done && i < inputs.count; i++)
        trace_free(inputs.items[i].trace);
    pool_free(&names);
    struct load_options options = input_load_options(arguments);
    if (!merged || load_deadlines(merged, &options, error))
        return merged;
    trace_free(merged);
    return NULL;
}

const char *several_title(const struct arguments *arguments, struct out *name)
{
    VEC_EACH (path, &arguments->operands)
        out_printf(name, "%s%s", path == arguments->operands.items ? "" : " + ",
                   input_name(*path, ""));
    return out_string(name);
}
