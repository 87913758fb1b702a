/* Google Benchmark, as much of it as a C program needs. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

/* Takes Google Benchmark's flags out of the arguments. --help calls `print_help` and exits.
 * Returns whether standard output is for people, and not JSON or CSV. */
bool harness_initialize(int *argc, char ***argv, void (*print_help)(void));
void harness_add_context(const char *key, const char *value);

/* `run` is called with more and more iterations until they last long enough, and then with that
 * many for each further repetition. */
void harness_register(const char *name, void (*run)(void *context), void *context);

/* False if the filter matched nothing. `quiet` drops the line that each benchmark prints. */
bool harness_run(bool quiet);

/* For `run`, which reports its own times. */
int64_t harness_iterations(void);
bool harness_keep_running(int64_t iterations);
void harness_add_time(double seconds);
void harness_set_counter(const char *name, double value);
void harness_set_label(const char *label);
void harness_fail(const char *message);

#endif
