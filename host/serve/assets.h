/* The viewer's files, which the build puts inside the program. */
#ifndef SERVE_ASSETS_H
#define SERVE_ASSETS_H

#define EMBED(name, file)                                              \
    __asm__(".pushsection .rodata\n"                                   \
            ".global " #name ", " #name "_end\n" #name ":\n"           \
            ".incbin \"" VIEWER_FOLDER "/" file "\"\n" #name "_end:\n" \
            ".popsection")

extern const char viewer_html[], viewer_html_end[];
extern const char viewer_js[], viewer_js_end[];
extern const char viewer_css[], viewer_css_end[];

#endif
