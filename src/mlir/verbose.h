/* RESTRIDE_VERBOSE, for what librestride does not see. */
#ifndef RSD_MLIR_VERBOSE_H
#define RSD_MLIR_VERBOSE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool rsd_mlir_verbose(void)
{
    const char *const verbose = getenv("RESTRIDE_VERBOSE");
    return verbose && *verbose && strcmp(verbose, "0") != 0;
}

/* For a failure that compiled code cannot be told about. */
static inline void rsd_mlir_report(const char *what, const char *why)
{
    if (rsd_mlir_verbose())
        fprintf(stderr, "restride: %s: %s\n", what, why);
}

#endif
