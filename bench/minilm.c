/* Runs MiniLM as minilm.sh compiled it. It writes the result to a file, and prints the median time
 * of a run in milliseconds.
 *
 * usage: PROGRAM RUNS FILE */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <restride/mlir.h>

enum { TOKENS = 128, WIDTH = 384, VOCABULARY = 30522, MOST_RUNS = 1000 };

typedef RESTRIDE_MEMREF(2) tokens;
typedef RESTRIDE_MEMREF(3) states;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): MLIR fixes the prefix. */
void _mlir_ciface_torch_jit(states *out, tokens *ids, tokens *mask, tokens *types);

/* With the allocation hooks, minilm.sh names theirs. */
#ifndef RELEASE
#define RELEASE free
#endif

static double milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int main(int argc, char **argv)
{
    const long runs = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    int64_t data[3][TOKENS];
    tokens inputs[3];
    states out = {0};
    double times[MOST_RUNS];

    if (runs < 1 || runs > MOST_RUNS) {
        fprintf(stderr, "usage: %s RUNS FILE, with 1 to %d runs\n", argv[0], MOST_RUNS);
        return 2;
    }
    for (int k = 0; k < TOKENS; k++) {
        data[0][k] = (101 + 7919 * k) % VOCABULARY;
        data[1][k] = k < 120;
        data[2][k] = k >= 64;
    }
    for (int k = 0; k < 3; k++)
        inputs[k] = (tokens){NULL, data[k], 0, {1, TOKENS}, {TOKENS, 1}};

    for (long run = 0; run < runs; run++) {
        const double start = milliseconds();
        RELEASE(out.allocated);
        _mlir_ciface_torch_jit(&out, &inputs[0], &inputs[1], &inputs[2]);
        times[run] = milliseconds() - start;
    }
    qsort(times, (size_t)runs, sizeof *times, compare);
    printf("%.1f\n", times[runs / 2]);

    FILE *const file = fopen(argv[2], "wb");
    const size_t written = file ? fwrite(out.aligned, sizeof(float[WIDTH]), TOKENS, file) : 0;
    if (!file || fclose(file) != 0 || written != TOKENS) {
        perror(argv[2]);
        return 1;
    }
    return 0;
}
