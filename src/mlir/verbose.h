/* For the failures that compiled code cannot be told about. */
#ifndef RSD_MLIR_VERBOSE_H
#define RSD_MLIR_VERBOSE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Prints one line under RESTRIDE_VERBOSE. Rare, so it asks the environment each time. */
static inline void rsd_mlir_report(const char *what, const char *why)
{
    const char *const verbose = getenv("RESTRIDE_VERBOSE");
    if (verbose && *verbose && strcmp(verbose, "0") != 0)
        fprintf(stderr, "restride: %s: %s\n", what, why);
}

#endif
