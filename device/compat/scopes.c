/* Zephelin's scopes: those that are defined in the source, and those named at run time. */
#include <string.h>
#include <zephyr/init.h>
#include <zpl.h>
#include <zpl/scope_event.h>

#include "zephyr_port.h"

enum {
    MAX_RUN_TIME_NAMES = 16
};

/* The recorder keeps a name for ever, so each needs a copy. */
static struct copied_scope {
    struct anemo_name scope;
    char text[ZPL_MAX_SCOPE_NAME_LENGTH + 1];
} copies[MAX_RUN_TIME_NAMES];

static ANEMO_SCOPE_DEFINE(others, "other scopes");

ANEMO_LOCAL struct anemo_name *find_or_copy(const char *name)
{
    ARRAY_FOR_EACH_PTR (copies, copy) {
        if (!copy->scope.text) {
            strncpy(copy->text, name, ZPL_MAX_SCOPE_NAME_LENGTH);
            copy->scope = (struct anemo_name)ANEMO_NAME_INIT_(copy->text, ANEMO_NAME_SCOPE);
        }
        if (strncmp(copy->text, name, ZPL_MAX_SCOPE_NAME_LENGTH) == 0)
            return &copy->scope;
    }
    return &others;
}

struct anemo_name *zpl_scope_named_(const char *name)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_name *scope = find_or_copy(name);
    anemo_port_unlock(key);
    return scope;
}

void zpl_emit_scope_event(const char *name, uint8_t is_exit)
{
    if (is_exit)
        anemo_scope_end(zpl_scope_named_(name));
    else
        anemo_scope_begin(zpl_scope_named_(name));
}

void zpl_apply_scope_(struct zpl_code_scope_conf *conf)
{
    conf->applied_ = conf->is_enabled;
    anemo_scope_enable(&conf->scope_, conf->is_enabled);
}

/* So that the host can switch on a scope that has never run. */
ANEMO_LOCAL int register_scopes(void)
{
    STRUCT_SECTION_FOREACH (zpl_code_scope_conf, conf) {
        zpl_apply_scope_(conf);
    }
    return 0;
}

SYS_INIT(register_scopes, PRE_KERNEL_2, 0);
