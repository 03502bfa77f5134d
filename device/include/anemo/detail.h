/* What the API's macros and inline functions are made of. Names that end in _ may change. */
#ifndef ANEMO_DETAIL_H
#define ANEMO_DETAIL_H

#define ANEMO_INLINE_ static inline __attribute__((always_inline, no_instrument_function))
#define ANEMO_BUILT_(classes) (ANEMO_ENABLED && ((ANEMO_CLASSES) & (classes)))

#define ANEMO_JOIN_(a, b) a##b
#define ANEMO_EXPAND_JOIN_(a, b) ANEMO_JOIN_(a, b)
#define ANEMO_UNIQUE_(prefix) ANEMO_EXPAND_JOIN_(prefix, __COUNTER__)

/* clang-format off */
#define ANEMO_NAME_INIT_(name, kind) {NULL, (name), 0, (kind), 0, 0}
/* clang-format on */
#define ANEMO_DEFINE_(variable, name, kind) \
    struct anemo_name variable = ANEMO_NAME_INIT_(name, kind)

/* ANEMO_CALL_ declares a function; its last argument is the body that stands in when the recorder
 * is switched off. */
#if ANEMO_ENABLED
#define ANEMO_CALL_(type, name, parameters, body) ANEMO_UNTRACED type name parameters;
#define ANEMO_GUARD_(scope)                        \
    struct anemo_name *ANEMO_UNIQUE_(anemo_guard_) \
        __attribute__((cleanup(anemo_guard_end_), unused)) = anemo_guard_begin_(scope)
#define ANEMO_SCOPE_(name, variable)                        \
    static ANEMO_DEFINE_(variable, name, ANEMO_NAME_SCOPE); \
    ANEMO_GUARD_(&(variable))
#define ANEMO_VALUE_(event, kind, name, bits)                                              \
    do {                                                                                   \
        static ANEMO_DEFINE_(anemo_name_, name, kind);                                     \
        if (anemo_recording(ANEMO_CLASS_VALUES))                                           \
            ANEMO_OR_FORWARD_(anemo_value_(ANEMO_KIND_(event), bits, &anemo_name_), event, \
                              &anemo_name_, bits, 0, NULL);                                \
    } while (0)
#define ANEMO_FLOW_(event, name, id, deadline)                                                 \
    do {                                                                                       \
        static ANEMO_DEFINE_(anemo_name_, name, ANEMO_NAME_MARK);                              \
        if (anemo_recording(ANEMO_CLASS_SCOPES))                                               \
            ANEMO_OR_FORWARD_(anemo_flow_(ANEMO_KIND_(event), &anemo_name_,                    \
                                          (uint32_t)(uintptr_t)(id), deadline),                \
                              event, &anemo_name_, (uint32_t)(uintptr_t)(id), deadline, NULL); \
    } while (0)
#define ANEMO_SET_NAME_(kind, id, name)                            \
    do {                                                           \
        static struct anemo_name anemo_name_;                      \
        anemo_set_name(&anemo_name_, kind, (uintptr_t)(id), name); \
    } while (0)
#else
#define ANEMO_CALL_(type, name, parameters, body) \
    ANEMO_INLINE_ type name parameters            \
    {                                             \
        body                                      \
    }
#define ANEMO_GUARD_(scope) (void)sizeof(scope)
#define ANEMO_SCOPE_(name, variable) (void)sizeof(name)
#define ANEMO_VALUE_(event, kind, name, bits) (void)sizeof(bits)
#define ANEMO_FLOW_(event, name, id, deadline) (void)(sizeof(id) + sizeof(deadline))
#define ANEMO_SET_NAME_(kind, id, name) (void)sizeof(id)
#endif

/* A record's id and its whole size, as one constant. */
#define ANEMO_KIND_(event) ((uint32_t)ANEMO_ID_##event | (4U + ANEMO_PAYLOAD_##event) << 8)

/* Records an event whose fields are the first bytes of two words. */
#define ANEMO_EMIT_(event, first, second) anemo_emit_(ANEMO_KIND_(event), first, second)

extern volatile uint32_t anemo_classes_;
extern volatile bool anemo_omits_wakes_; /* while switches are summed */

ANEMO_UNTRACED void anemo_emit_(uint32_t kind, uint32_t first, uint32_t second);
ANEMO_UNTRACED void anemo_scope_begin_(struct anemo_name *scope);
ANEMO_UNTRACED void anemo_scope_end_(struct anemo_name *scope);
ANEMO_UNTRACED void anemo_value_(uint32_t kind, uint32_t bits, struct anemo_name *name);
ANEMO_UNTRACED void anemo_flow_(uint32_t kind, struct anemo_name *name, uint32_t id,
                                uint32_t deadline);
ANEMO_UNTRACED void anemo_event_(const char *name, uint32_t arg0, uint32_t arg1);
ANEMO_UNTRACED void anemo_text_(uint32_t id, const char *text);
ANEMO_UNTRACED void anemo_interrupt_enter_(int number);
ANEMO_UNTRACED void anemo_interrupt_exit_(void);
ANEMO_UNTRACED void anemo_thread_switch_(uint32_t thread, uint32_t reason);

/* A thread without privileges can reach neither the recorder nor a static name. Where there are
 * such threads, the port forwards their calls to the kernel, which makes them again. */
#if ANEMO_ENABLED && defined(ANEMO_PORT_USER_MODE)
ANEMO_UNTRACED __attribute__((const)) bool anemo_in_user_mode_(void);
ANEMO_UNTRACED bool anemo_forward_(uint32_t what, const void *subject, uint32_t first,
                                   uint32_t second, const void *detail);
#define ANEMO_IN_USER_MODE_ anemo_in_user_mode_()
#define ANEMO_FORWARD_ anemo_forward_
#define ANEMO_OR_FORWARD_(call, event, ...) \
    (ANEMO_IN_USER_MODE_ ? (void)anemo_forward_(ANEMO_ID_##event, __VA_ARGS__) : (call))
#else
#define ANEMO_IN_USER_MODE_ false
#define ANEMO_FORWARD_(...) false
#define ANEMO_OR_FORWARD_(call, ...) (call)
#endif

/* Read without the recorder's lock, while another thread may be switching it. On a microcontroller
 * a plain load does the same, in one instruction less. */
#if defined(__unix__) || defined(__APPLE__)
#define ANEMO_PEEK_(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#else
#define ANEMO_PEEK_(variable) (variable)
#endif

/* Whether any of these classes is being recorded now. In user mode: whether one is built in. */
ANEMO_INLINE_ bool anemo_recording(uint32_t classes)
{
    return ANEMO_BUILT_(classes) && (ANEMO_IN_USER_MODE_ || ANEMO_PEEK_(anemo_classes_) & classes);
}

/* At -O0 the compiler keeps a branch on a function's result, and the calls in it would not link. */
#if !ANEMO_ENABLED
#define anemo_recording(classes) (false && anemo_recording(classes))
#endif

/* A block ends its scope if it began it, even if the scope is switched off in between. */
ANEMO_INLINE_ struct anemo_name *anemo_guard_begin_(struct anemo_name *scope)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_SCOPES) && ANEMO_IN_USER_MODE_)
        return ANEMO_FORWARD_(ANEMO_ID_scope_begin, scope, false, 0, NULL) ? scope : NULL;
    if (!ANEMO_BUILT_(ANEMO_CLASS_SCOPES) || ANEMO_PEEK_(scope->off))
        return NULL;
    anemo_scope_begin_(scope);
    return scope;
}

ANEMO_INLINE_ void anemo_guard_end_(struct anemo_name *const *scope)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_SCOPES) && *scope)
        ANEMO_OR_FORWARD_(anemo_scope_end_(*scope), scope_end, *scope, true, 0, NULL);
}

ANEMO_INLINE_ uint32_t anemo_float_bits_(float value)
{
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
