/* Where the files of a Linux target are on this machine. Each may be NULL. */
#ifndef ELF_SEARCH_PATHS_H
#define ELF_SEARCH_PATHS_H

struct search_paths {
    const char *sysroot, *kallsyms;
    const char *debug, *libraries, *application, *sources; /* folders, joined by colons */
};

#endif
