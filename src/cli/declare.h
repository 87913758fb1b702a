/* `restride declare`: gives an MLIR program the declarations that it lacks. */
#ifndef RSD_CLI_DECLARE_H
#define RSD_CLI_DECLARE_H

#include <stdbool.h>

/* The lines of restride.mlir, and then NULL. */
extern const char *const rsd_declarations[];

/* Prints the program. A path of "-" stands for standard input. */
bool rsd_declare(const char *path);

#endif
