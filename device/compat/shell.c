/* Zephelin's shell commands: `FLAG enable|disable`, and `dynamic_conf` for scopes. */
#include <string.h>
#include <zephyr/shell/shell.h>
#include <zpl.h>
#include <zpl/configuration.h>

#include "zephyr_port.h"

ANEMO_LOCAL int set_flag(const struct shell *shell, uint32_t class, const char *word)
{
    bool on = strcmp(word, "enable") == 0;
    if (!on && strcmp(word, "disable") != 0) {
        shell_error(shell, "give enable or disable");
        return -EINVAL;
    }
    if (!anemo_execute(ANEMO_COMMAND_CLASSES, class, on ? class : 0)) {
        shell_error(shell, "that is not built in; enable its CONFIG_ZPL_ option");
        return -ENOTSUP;
    }
    return 0;
}

#define FLAG_COMMAND(flag, CLASS)                                                     \
    ANEMO_LOCAL int set_##flag(const struct shell *shell, size_t count, char **words) \
    {                                                                                 \
        return set_flag(shell, ANEMO_CLASS_##CLASS, words[1]);                        \
    }                                                                                 \
    SHELL_CMD_ARG_REGISTER(flag, NULL, "enable|disable", set_##flag, 2, 0);

ZPL_FLAGS_(FLAG_COMMAND)

ANEMO_LOCAL int switch_scope(const struct shell *shell, size_t count, char **words)
{
    STRUCT_SECTION_FOREACH (zpl_code_scope_conf, conf) {
        if (strcmp(conf->conf_name, words[1]) == 0) {
            conf->is_enabled = strcmp(words[0], "enable") == 0;
            zpl_apply_scope_(conf);
            return 0;
        }
    }
    shell_error(shell, "there is no such scope; `dynamic_conf list` lists them");
    return -EINVAL;
}

ANEMO_LOCAL int list_scopes(const struct shell *shell, size_t count, char **words)
{
    STRUCT_SECTION_FOREACH (zpl_code_scope_conf, conf) {
        shell_print(shell, "%s: %s", conf->conf_name,
                    zpl_scope_(conf)->off & ANEMO_OFF_BY_NAME ? "disabled" : "enabled");
    }
    return 0;
}

SHELL_STATIC_SUBCMD_SET_CREATE(scope_commands,
                               SHELL_CMD_ARG(enable, NULL, "<scope>", switch_scope, 2, 0),
                               SHELL_CMD_ARG(disable, NULL, "<scope>", switch_scope, 2, 0),
                               SHELL_CMD_ARG(list, NULL, "Each scope", list_scopes, 1, 0),
                               SHELL_SUBCMD_SET_END);

SHELL_CMD_REGISTER(dynamic_conf, &scope_commands, "Switch code scopes", NULL);
