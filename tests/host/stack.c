/* A call that runs out of stack faults at the guard page, and writes nothing beyond it. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/plan/recent.h"
#include "tests/api/helpers.h"
#include "tests/compose/trial.h"
#include "tests/support/tunings.h"

/* A thread of 128 KiB needs some of that for its caller and its own variables. */
enum { NEIGHBOUR = 256 << 10, STACK = 4 << 20, ENOUGH = 120 << 10, SIDE = 96 };

struct attempt {
    restride_status (*call)(const restride_options *options);
    const restride_options *options;
    unsigned char *stack;
    size_t room; /* that is left of it for the call */
};

static float from[SIDE * SIDE], to[SIDE * SIDE];
static restride_tensor src, dst, scales;
static restride_transform *transform;

static restride_status copy(const restride_options *options)
{
    return restride_copy(&dst, &src, options);
}

static restride_status convert(const restride_options *options)
{
    return restride_convert(&dst, RESTRIDE_I32, &src, RESTRIDE_F32, transform, options);
}

static restride_status quantise(const restride_options *options)
{
    return restride_quantize(&dst, RESTRIDE_I4, &src, RESTRIDE_F32, &scales, RESTRIDE_F32, NULL,
                             DIMS(1, 32), options);
}

/* From bit fields through a table, with a bias. */
static restride_status dequantise_fields(const restride_options *options)
{
    static const float table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    static restride_tensor bytes, columns;

    bytes = make_tensor(from, 1, 0, 2, DIMS(SIDE, SIDE), DIMS(SIDE, 1));
    columns = make_tensor(to, sizeof *to, 0, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    return restride_run(
        &(restride_operation){.dst = &columns,
                              &bytes,
                              .conversion =
                                  &(restride_conversion){RESTRIDE_DEQUANTIZE, RESTRIDE_F32,
                                                         RESTRIDE_U8, NULL, &scales, RESTRIDE_F32,
                                                         NULL, DIMS(1, 32), &scales, table, 8,
                                                         RESTRIDE_F32, .src_field.bits = 3}},
        options);
}

/* Of elements that are gathered and converted first. */
static restride_status find_ranges(const restride_options *options)
{
    static restride_tensor spaced, least, greatest;

    spaced = make_tensor(from, 2, 0, 1, DIMS(SIDE * SIDE / 2), DIMS(3));
    least = make_tensor(to, sizeof *to, 0, 1, DIMS(SIDE), DIMS(2));
    greatest = make_tensor(to, sizeof *to, 1, 1, DIMS(SIDE), DIMS(2));
    return restride_block_range(&least, &greatest, &spaced, RESTRIDE_I16, DIMS(SIDE / 2), options);
}

/* A new `before` in each call, so that each is planned. */
static restride_status pad(const restride_options *options)
{
    static int64_t calls;

    return restride_pad(&dst, &src, DIMS(1, ++calls), RESTRIDE_PAD_REFLECT, NULL, options);
}

static void *call_with_little_room(void *argument)
{
    const struct attempt *const attempt = argument;
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)attempt->stack;
    volatile char *const used = __builtin_alloca(left - attempt->room);

    used[0] = (char)attempt->call(attempt->options);
    _exit(used[0]);
}

static int status_of(struct attempt attempt)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        pthread_attr_t attributes;
        pthread_t thread;

        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        if (pthread_attr_init(&attributes) == 0 &&
            pthread_attr_setstack(&attributes, attempt.stack, STACK) == 0 &&
            pthread_create(&thread, &attributes, call_with_little_room, &attempt) == 0)
            pthread_join(thread, NULL);
        _exit(EXIT_FAILURE);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void assert_guard_holds(struct attempt attempt)
{
    static const unsigned char untouched[NEIGHBOUR];
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = NEIGHBOUR + page + STACK;
    unsigned char *const neighbour =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int faults = 0;

    assert_true(neighbour != MAP_FAILED);
    assert_int_equal(mprotect(neighbour + NEIGHBOUR, page, PROT_NONE), 0);
    attempt.stack = neighbour + NEIGHBOUR + page;

    /* Binds the symbols first, since the dynamic linker's frames are not ours. */
    assert_ok(attempt.call(attempt.options));
    for (attempt.room = 0; attempt.room < ENOUGH; attempt.room += 3000) {
        const int status = status_of(attempt);
        const bool faulted =
            WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS);

        assert_true(faulted || status == 0);
        assert_int_equal(memcmp(neighbour, untouched, NEIGHBOUR), 0);
        faults += faulted;
    }
    assert_true(faults > 0);
    attempt.room = ENOUGH;
    assert_int_equal(status_of(attempt), 0);
    munmap(neighbour, size);
}

TEST(too_small_a_stack_faults_at_the_guard)
{
#ifndef HAVE_STACK_PROBES
    skip_because("this compiler has no -fstack-clash-protection");
#endif
    if (runs_under_a_checker())
        skip_because("a checker has large frames of its own");

    restride_options *const eager = eager_options(1);

    src = make_tensor(from, sizeof *from, 0, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    dst = make_tensor(to, sizeof *to, 0, 2, DIMS(SIDE, SIDE), DIMS(SIDE, 1));
    assert_guard_holds((struct attempt){.call = copy});
    assert_guard_holds((struct attempt){.call = copy, .options = eager});
    assert_guard_holds((struct attempt){.call = convert});
    assert_guard_holds((struct attempt){.call = pad, .options = eager});
    dst.data = from;
    assert_guard_holds((struct attempt){.call = copy});
    assert_guard_holds((struct attempt){.call = pad, .options = eager});
    src = make_tensor(from, sizeof *from, 0, 2, DIMS(89, 97), DIMS(1, 89));
    dst = make_tensor(from, sizeof *from, 0, 2, DIMS(89, 97), DIMS(97, 1));
    assert_guard_holds((struct attempt){.call = copy, .options = eager});

    /* Pairs that stay together, and that part; the last goes through a temporary. */
    scales = make_tensor(&(float){2}, sizeof(float), 0, 2, DIMS(SIDE, SIDE / 32), DIMS(0, 0));
    src = make_tensor(from, sizeof *from, 0, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    dst = make_tensor(to, RESTRIDE_HALF_BYTE, 0, 2, src.sizes, DIMS(SIDE, 1));
    assert_guard_holds((struct attempt){.call = quantise, .options = eager});
    assert_guard_holds((struct attempt){.call = dequantise_fields, .options = eager});
    assert_guard_holds((struct attempt){.call = find_ranges, .options = eager});
    dst.offset = 1;
    assert_guard_holds((struct attempt){.call = quantise, .options = eager});
    dst.data = from;
    assert_guard_holds((struct attempt){.call = quantise, .options = eager});
    src = make_tensor(to, RESTRIDE_HALF_BYTE, 0, 2, DIMS(SIDE, SIDE), DIMS(1, SIDE));
    dst.offset = 0;
    assert_guard_holds((struct attempt){.call = copy, .options = eager});

    /* The most frames: scales that are spelled out, several steps, and perhaps a temporary. */
    assert_ok(restride_transform_create(&transform));
    assert_ok(restride_transform_set_scales(transform, 1, 3, (double[]){1, 2, 3}, NULL));
    assert_ok(restride_transform_set_function(transform, RESTRIDE_RELU));
    src = make_tensor(from, sizeof *from, 0, 4, DIMS(SIDE, 3, 2, 16),
                      DIMS(1, SIDE * 32, SIDE, SIDE * 2));
    dst = make_tensor(to, sizeof *to, 0, 4, DIMS(SIDE, 3, 2, 16), DIMS(SIDE, 2, 1, 6));
    assert_guard_holds((struct attempt){.call = convert, .options = eager});
    dst.data = from;
    assert_guard_holds((struct attempt){.call = convert, .options = eager});
    restride_transform_destroy(transform);
    restride_options_destroy(eager);
}

static uint64_t seed;

int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

/* Planned or not, whole or in parts: staged, streamed, quantising, of 4 bits and in place. */
static restride_status run_trials(const restride_options *options)
{
    trial.options = *options;
    for (int cases = scaled_cases(3000); cases > 0; cases--) {
        draw_shapes((restride_operation_kind)(cases % OPERATION_KINDS),
                    (enum change)between(0, CHANGES - 1),
                    (enum overlap)ONE_OF(APART, IN_PLACE, ONE_BUFFER, HOLDS_ARGUMENTS));
        rsd_hold_plans(cases % 2); /* as within an allocator, where the thread lends no memory */
        if (draw_strides())
            check_trial(false);
        rsd_hold_plans(-(cases % 2));
    }
    return RESTRIDE_OK;
}

TEST(any_composition_has_enough)
{
    if (runs_under_a_checker())
        skip_because("a checker has large frames of its own");

    const restride_options options = {1, rsd_default_options.max_isa, .tuning = &tiny_tuning};
    struct guarded stack = guarded_map(STACK, false);

    seed = test_seed(1);
    assert_int_equal(setenv("CMOCKA_TEST_ABORT", "1", 1), 0); /* the child cannot fail otherwise */
    const int status = status_of((struct attempt){run_trials, &options, stack.bytes, ENOUGH});
    assert_int_equal(unsetenv("CMOCKA_TEST_ABORT"), 0);
    assert_int_equal(status, 0);
    guarded_unmap(&stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(too_small_a_stack_faults_at_the_guard),
                                       cmocka_unit_test(any_composition_has_enough)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
