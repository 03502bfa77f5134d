/* The way into an unpatched runtime that is written in C++. */
#ifndef ANEMO_REACH_H
#define ANEMO_REACH_H

#include <anemo/anemo.h>

/* Defines `function(object)`, a reference to a private member. C++ does not check access in an
 * explicit instantiation, and a member that a new revision renames or retypes fails the build. */
#define ANEMO_REACH(function, Class, member, ...)                   \
    namespace                                                       \
    {                                                               \
    __VA_ARGS__ &function(Class &object);                           \
    template <__VA_ARGS__ Class::*Member> struct reach_##function { \
        friend ANEMO_UNTRACED __VA_ARGS__ &function(Class &object)  \
        {                                                           \
            return object.*Member;                                  \
        }                                                           \
    };                                                              \
    template struct reach_##function<&Class::member>;               \
    }

#endif
