/* The recorder links names into a list and writes to them, which it must never do at an address
 * that a user thread chose. So those are only read, and the kernel keeps names of its own. */
#include <zephyr/internal/syscall_handler.h>
#include <zephyr/linker/utils.h>

#include "user.h"

extern char __data_start[], __data_end[]; /* `__data_region_start` is only for XIP */

static struct anemo_name names[CONFIG_ANEMO_USER_NAMES];
static struct anemo_model models[CONFIG_ANEMO_USER_MODELS];
static const void *model_origins[ARRAY_SIZE(models)];

/* These take the events for which there is no room, or whose name is not a constant. */
#define OTHER(kind) ANEMO_NAME_INIT_("(other, from user mode)", ANEMO_NAME_##kind)
static struct anemo_name other_names[] = {OTHER(SCOPE), OTHER(MARK),
                                          OTHER(COUNTER), [ANEMO_NAME_OPERATOR] = OTHER(OPERATOR)};
static struct anemo_model other_model = {.name = OTHER(MODEL)};

ANEMO_LOCAL bool is_within(uintptr_t address, size_t size, const char *start, const char *end)
{
    return address >= (uintptr_t)start && address <= (uintptr_t)end &&
           size <= (uintptr_t)end - address;
}

/* The API's macros define static variables, which a user thread can point at but cannot read. */
ANEMO_LOCAL bool copy_variable(void *copy, const void *pointer, size_t size)
{
    uintptr_t address = (uintptr_t)pointer;
    if (!is_within(address, size, __data_start, __data_end) &&
        !is_within(address, size, __bss_start, __bss_end))
        return k_usermode_from_copy(copy, pointer, size) == 0;
    memcpy(copy, pointer, size);
    return true;
}

/* Any thread may read the constants, and none can change them. */
ANEMO_LOCAL bool is_constant(const char *text)
{
    return linker_is_in_rodata(text);
}

struct anemo_name *anemo_trusted_name(const void *pointer, enum anemo_name_kind kind, uint8_t *off)
{
    struct anemo_name given;
    if (!copy_variable(&given, pointer, sizeof given) || given.kind != kind)
        return NULL;
    *off = given.off;
    struct anemo_name *name = is_constant(given.text) ? names : names + ARRAY_SIZE(names);
    anemo_lock_key key = anemo_port_lock();
    while (name < names + ARRAY_SIZE(names) && name->text &&
           (name->text != given.text || name->kind != kind))
        name++;
    if (name == names + ARRAY_SIZE(names))
        name = &other_names[kind];
    else if (!name->text)
        *name = (struct anemo_name)ANEMO_NAME_INIT_(given.text, kind);
    anemo_port_unlock(key);
    return name;
}

struct anemo_model *anemo_trusted_model(const void *pointer)
{
    struct anemo_model given;
    if (!copy_variable(&given, pointer, sizeof given) || given.name.kind != ANEMO_NAME_MODEL)
        return NULL;
    struct anemo_model *model = &other_model;
    anemo_lock_key key = anemo_port_lock();
    size_t index = is_constant(given.name.text) ? 0 : ARRAY_SIZE(models);
    while (index < ARRAY_SIZE(models) && model_origins[index] &&
           (model_origins[index] != pointer || models[index].name.text != given.name.text))
        index++;
    if (index < ARRAY_SIZE(models)) {
        model_origins[index] = pointer;
        model = &models[index];
        model->name.text = given.name.text;
        model->name.kind = ANEMO_NAME_MODEL;
        given.facts.key_ = model->facts.key_;
        given.arena.key_ = model->arena.key_;
        model->facts = given.facts;
        model->arena = given.arena;
    }
    anemo_port_unlock(key);
    return model;
}

bool anemo_copy_user_text(char copy[ANEMO_MAX_TEXT], const char *text)
{
    if (arch_buffer_validate((void *)text, 1, false) != 0) /* or the search could touch a device */
        return false;
    int error;
    size_t length = k_usermode_string_nlen(text, ANEMO_MAX_TEXT - 1, &error);
    if (error || k_usermode_from_copy(copy, text, length) != 0)
        return false;
    copy[length] = '\0';
    return true;
}
