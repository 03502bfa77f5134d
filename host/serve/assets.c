#include "serve/assets.h"

#define EMBED(name, file)                                              \
    __asm__(".pushsection .rodata\n"                                   \
            ".global " #name ", " #name "_end\n" #name ":\n"           \
            ".incbin \"" VIEWER_FOLDER "/" file "\"\n" #name "_end:\n" \
            ".popsection")

EMBED(viewer_html, "index.html");
EMBED(viewer_js, "viewer.js");
EMBED(viewer_css, "viewer.css");
