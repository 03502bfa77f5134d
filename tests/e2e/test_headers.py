"""Every public function, and every macro that is called like one, has a comment in its header."""

import re

from support import ROOT

FOLDERS = ["include", "compat/include", "ports/zephyr/include/anemo"]
HEADERS = [path for folder in FOLDERS for path in (ROOT / "device" / folder).rglob("*.h*")]

DECLARATION = re.compile(
    r"ANEMO_CALL_\(\w+, (\w+),"  # a function that vanishes when the recorder is off
    r"|#define (\w+)\("
    r"|(?!typedef )(?: {4}ANEMO_UNTRACED )?\w[\w:<> *]*[ *](?!__attribute__)(\w+)\("
)
KERNEL_HOOK = re.compile("sys_trace_|trace[A-Z]")  # the kernels' own names, which they document


def public_functions(source):
    """Each name, and whether a comment stands above its first declaration."""
    found = {}
    above = ""
    for line in source.splitlines():
        if match := DECLARATION.match(line):
            found.setdefault(match[match.lastindex], above.endswith("*/"))
        if not re.match(r"#if|/\* clang-format", line):
            above = line if line.lstrip().startswith(("/*", "* ")) else ""
    return {name: has_comment for name, has_comment in found.items() if not name.endswith("_")}


def test_every_public_function_has_a_comment():
    seen = {(h.name, *item) for h in HEADERS for item in public_functions(h.read_text()).items()}
    names = {name for _, name, _ in seen}
    assert {"anemo_start", "anemo_log", "ANEMO_MARK", "anemo_tflm_invoke", "DumpEvents"} <= names
    bare = [(header, name) for header, name, has_comment in seen if not has_comment]
    assert sorted(pair for pair in bare if not KERNEL_HOOK.match(pair[1])) == []


def test_a_missing_comment_is_found():
    source = """
/* Two
 * lines. */
#if A
ANEMO_CALL_(void, told, (void), )
const char *borrows_the_comment(void);
#endif
/* A heading */

#define UNDER_A_HEADING(x) x
void detail_(void); /* private */
ANEMO_INLINE_ int after_a_remark(int a)
{
    return call(a);
}
"""
    assert public_functions(source) == {
        "told": True,
        "borrows_the_comment": False,
        "UNDER_A_HEADING": False,
        "after_a_remark": False,
    }
