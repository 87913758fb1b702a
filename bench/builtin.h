/* The files of bench/data, as make compiles them in. */
#ifndef BENCH_BUILTIN_H
#define BENCH_BUILTIN_H

#include <stddef.h>

struct builtin_list {
    const char *name; /* the file's, without ".tsv" */
    const unsigned char *text;
    size_t size;
};

/* The first is the default, and a NULL name ends them. */
extern const struct builtin_list builtin_lists[];

#endif
