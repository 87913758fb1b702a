/* The restride command. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/machine.h"
#include "src/cli/arguments.h"
#include "src/cli/declare.h"
#include "src/cli/explain.h"
#include "src/run/threads.h"

static const char usage[] = "Usage: restride collapse TYPE GROUPS\n"
                            "       restride expand TYPE GROUPS SIZES\n"
                            "       restride reshape TYPE SIZES [SHAPE]\n"
                            "       restride declare [FILE]\n"
                            "       restride info | --help | --version\n";

static const char help[] =
    "\n"
    "Says whether MLIR 22 bufferizes tensor.collapse_shape, expand_shape or reshape to a view or\n"
    "to a copy, with the type of the resulting buffer. Further lines explain.\n"
    "\n"
    "  TYPE    the source's buffer, as memref<...>; or tensor<...>, for a function argument\n"
    "  GROUPS  the reassociation: [[0], [1, 2]]\n"
    "  SIZES   the result's sizes: [?, 7]; or, for reshape, * for an unranked result\n"
    "  SHAPE   the type of the shape operand, to have it checked: tensor<2xindex>\n"
    "\n"
    "  declare prints an MLIR program with declarations for the restride functions that it calls\n"
    "  info    prints the version, instruction set, threads, cache sizes and tuning\n"
    "\n"
    "An argument may have 8192 bytes and nest 16 deep. Invalid input exits with 1.\n"
    "\n"
    "Examples:\n"
    "  $ restride collapse 'memref<4x2x1xf32, strided<[8, 4, 1], offset: ?>>' '[[0, 1, 2]]'\n"
    "  view memref<8xf32, strided<[4], offset: ?>>\n"
    "  $ restride collapse 'memref<4x2xf32, strided<[8, 1]>>' '[[0, 1]]'\n"
    "  copy memref<8xf32>\n"
    "    dimensions 0 and 1 do not merge: stride 8 is not 2 * 1\n"
    "  $ restride expand 'memref<?x10xf32>' '[[0, 1], [2, 3]]' '[?, 7, 2, 5]'\n"
    "  view memref<?x7x2x5xf32>\n"
    "  $ restride reshape 'memref<2x10xf32, strided<[20, 1]>>' '[2, 2, 5]'\n"
    "  copy memref<2x2x5xf32>\n"
    "    tensor.reshape copies every source whose layout is not the identity\n"
    "    a view exists: memref<2x2x5xf32, strided<[20, 5, 1]>>\n";

static const struct command {
    const char *name;
    restride_op_kind kind;
    int fewest, most;
    enum rsd_argument arguments[3];
} commands[] = {
    {"collapse", RESTRIDE_OP_COLLAPSE, 2, 2, {RSD_ARGUMENT_TYPE, RSD_ARGUMENT_GROUPS}},
    {"expand",
     RESTRIDE_OP_EXPAND,
     3,
     3,
     {RSD_ARGUMENT_TYPE, RSD_ARGUMENT_GROUPS, RSD_ARGUMENT_SIZES}},
    {"reshape",
     RESTRIDE_OP_RESHAPE,
     2,
     3,
     {RSD_ARGUMENT_TYPE, RSD_ARGUMENT_SIZES, RSD_ARGUMENT_SHAPE}},
};

static bool run_command(const struct command *command, int count, char **arguments)
{
    struct rsd_request request = {.op.kind = command->kind};

    if (count < command->fewest || count > command->most) {
        fprintf(stderr, "restride: %s takes %s%d arguments, not %d; put each in quotes\n%s",
                command->name, command->fewest < command->most ? "2 or " : "", command->most, count,
                usage);
        return false;
    }
    for (int k = 0; k < count; k++)
        if (!rsd_read_argument(&request, command->arguments[k], arguments[k]))
            return false;
    if (rsd_explain(&request.op, &request.src) == RESTRIDE_OK)
        return true;
    fprintf(stderr, "restride: %s\n", restride_last_error());
    return false;
}

static void print_info(void)
{
    const struct rsd_caches *const caches = &rsd_machine()->caches;
    struct rsd_tuning tuning = rsd_machine()->tuning;

    printf("version:          %s\n", restride_version());
    printf("instruction set:  %s\n", restride_isa());
    printf("threads:          %d\n", rsd_available_threads());
    printf("L1 data cache:    %" PRId64 " KiB\n", caches->l1 / 1024);
    printf("L2 cache:         %" PRId64 " KiB\n", caches->l2 / 1024);
    printf("last-level cache: %" PRId64 " KiB\n", caches->last_level / 1024);
    printf("tuning:\n");
#define PRINT_VALUE(name, least, most) printf("  " #name "=%" PRId64 "\n", tuning.name);
    RSD_TUNING_VALUES(PRINT_VALUE)

    const char *const text = getenv("RESTRIDE_TUNING");
    for (const char *item = text; item && (item = rsd_override_tuning(&tuning, item));) {
        const int length = (int)strcspn(item, RSD_TUNING_SEPARATORS);
        fprintf(stderr,
                "restride: RESTRIDE_TUNING has '%.*s', which is ignored: use a name above, "
                "'=' and a whole number\n",
                length, item);
        item += length;
    }
}

static bool run(int argc, char **argv)
{
    for (int k = 1; k < argc; k++)
        if (strcmp(argv[k], "--help") == 0 || strcmp(argv[k], "-h") == 0) {
            printf("%s%s", usage, help);
            return true;
        }
    if (argc < 2) {
        fputs(usage, stderr);
        return false;
    }
    for (size_t k = 0; k < sizeof commands / sizeof commands[0]; k++)
        if (strcmp(argv[1], commands[k].name) == 0)
            return run_command(&commands[k], argc - 2, argv + 2);

    if (strcmp(argv[1], "declare") == 0) {
        if (argc > 3)
            fputs("restride: declare takes one file, or reads standard input\n", stderr);
        return argc <= 3 && rsd_declare(argc == 3 ? argv[2] : "-");
    }

    const bool info = strcmp(argv[1], "info") == 0;
    if (!info && strcmp(argv[1], "--version") != 0) {
        fprintf(stderr, "restride: unknown command '%.40s'\n%s", argv[1], usage);
        return false;
    }
    if (argc > 2) {
        fprintf(stderr, "restride: %s takes no arguments\n", argv[1]);
        return false;
    }
    if (info)
        print_info();
    else
        printf("restride %s\n", restride_version());
    return true;
}

int main(int argc, char **argv)
{
    if (!run(argc, argv))
        return EXIT_FAILURE;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "restride: cannot write the output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
