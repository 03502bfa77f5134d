/* The viewer's files, which the build puts inside the program. */
#ifndef SERVE_ASSETS_H
#define SERVE_ASSETS_H

extern const char viewer_html[], viewer_html_end[];
extern const char viewer_js[], viewer_js_end[];
extern const char viewer_css[], viewer_css_end[];

#endif
