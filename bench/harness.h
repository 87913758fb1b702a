/* Google Benchmark, as much of it as a C program needs. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct harness_state;

/* Takes Google Benchmark's flags out of `argv`. --help calls `print_help` and exits. */
void harness_initialize(int *argc, char **argv, void (*print_help)(void));
void harness_add_context(const char *key, const char *value);

/* `run` reports its own times. It is called with more and more iterations until they last long
 * enough, then with that many again for each further repetition. */
void harness_register(const char *name, void (*run)(struct harness_state *, void *context),
                      void *context);

/* False if the filter matched nothing. `quiet` drops the line that each benchmark prints. */
bool harness_run(bool quiet);
/* Whether standard output is for people, and not JSON or CSV. */
bool harness_prints_text(void);

int64_t harness_iterations(const struct harness_state *state);
bool harness_keep_running(struct harness_state *state, int64_t iterations);
void harness_add_time(struct harness_state *state, double seconds);
void harness_set_counter(struct harness_state *state, const char *name, double value);
void harness_set_label(struct harness_state *state, const char *label);
void harness_fail(struct harness_state *state, const char *message);

#ifdef __cplusplus
}
#endif

#endif
