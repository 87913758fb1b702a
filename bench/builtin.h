/* Files that the program carries, so that it runs from any directory. */
#ifndef BENCH_BUILTIN_H
#define BENCH_BUILTIN_H

#include <stddef.h>

struct builtin_file {
    const char *name;
    size_t size;
    const unsigned char *text;
};

/* Each array ends with a NULL name. The first list of workloads is the default. */
extern const struct builtin_file builtin_lists[], peer_sources[];

#endif
