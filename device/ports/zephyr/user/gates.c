/* What runs in a user thread, where the recorder's memory is out of reach. */
#include "user.h"

bool anemo_in_user_mode_(void)
{
    return k_is_user_context();
}

bool anemo_forward_(uint32_t what, const void *subject, uint32_t first, uint32_t second,
                    const void *detail)
{
    return anemo_user_call(what, subject, first, second, detail);
}

/* The linker sends every call of `name` through this. */
#define GATE(name, parameters, arguments, ...)   \
    void __real_##name parameters;               \
    ANEMO_UNTRACED void __wrap_##name parameters \
    {                                            \
        if (k_is_user_context())                 \
            anemo_forward_(__VA_ARGS__);         \
        else                                     \
            __real_##name arguments;             \
    }

GATE(anemo_describe, (void), (), ANEMO_USER_DESCRIBE, NULL, 0, 0, NULL)
GATE(anemo_enable, (uint32_t classes, bool on), (classes, on), ANEMO_USER_ENABLE, NULL, classes, on,
     NULL)
GATE(anemo_freeze, (bool frozen), (frozen), ANEMO_USER_FREEZE, NULL, frozen, 0, NULL)

#ifdef CONFIG_ANEMO_FUNCTIONS
GATE(__cyg_profile_func_enter, (void *function, void *site), (function, site),
     ANEMO_ID_function_enter, function, 0, 0, NULL)
GATE(__cyg_profile_func_exit, (void *function, void *site), (function, site),
     ANEMO_ID_function_exit, function, 0, 0, NULL)
#endif
