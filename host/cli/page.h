/* The viewer that needs no server, as one page, which the build puts inside the program. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

extern const char page_html[], page_html_end[];

#endif
