/* Budget files. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "budget/budget.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int file = memfd_create("budget", 0);
    fuzz_require(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct budget budget = {0};
    struct error error;
    budget_read(&budget, path, &error);
    budget_free(&budget);
    close(file);
    return 0;
}
