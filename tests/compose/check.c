#include <stdlib.h>
#include <string.h>

#include "tests/compose/trial.h"

/* Of all buffers, one after another, from malloc(). */
static unsigned char *save_buffers(void)
{
    size_t size = 1;

    for (int i = 0; i < trial.buffer_count; i++)
        size += trial.buffers[i].size;

    unsigned char *const saved = malloc(size), *next = saved;
    assert_non_null(saved);
    for (int i = 0; i < trial.buffer_count; next += trial.buffers[i++].size)
        memcpy(next, trial.buffers[i].guarded.bytes, trial.buffers[i].size);
    return saved;
}

static void restore_buffers(const unsigned char *saved)
{
    for (int i = 0; i < trial.buffer_count; saved += trial.buffers[i++].size)
        memcpy(trial.buffers[i].guarded.bytes, saved, trial.buffers[i].size);
}

static void print_trial(void)
{
    print_error(
        "kind %d, change %d, overlap %d, dim %d, mode %d, %s to %s, scaled dim %d, flags %u\n",
        (int)trial.kind, (int)trial.change, (int)trial.overlap, trial.dim, (int)trial.mode,
        types[trial.types[SRC]].name, types[trial.types[DST]].name, trial.scaled_dim, trial.flags);
    for (enum side side = DST; side <= SRC; side++) {
        for (int i = 0; i < trial.counts[side] && i < 4; i++) {
            const restride_tensor *const tensor = &trial.tensors[side][i];
            print_error("%d of %d, at %p + %lld, ", i, trial.counts[side], tensor->data,
                        (long long)tensor->offset);
            print_tensor(side == DST ? "destination" : "source", tensor);
        }
    }
}

static void expect_buffers(const unsigned char *saved, const char *complaint)
{
    for (int i = 0; i < trial.buffer_count; saved += trial.buffers[i++].size) {
        const unsigned char *const bytes = trial.buffers[i].guarded.bytes;
        size_t at = 0;

        if (memcmp(bytes, saved, trial.buffers[i].size) == 0)
            continue;
        while (bytes[at] == saved[at])
            at++;
        print_trial();
        fail_msg("%s: byte %zu of buffer %d is %#x, not %#x", complaint, at, i, bytes[at],
                 saved[at]);
    }
}

static void check_result(const unsigned char *before)
{
    unsigned char *const result = save_buffers();

    restore_buffers(before);
    if (run_naively())
        expect_buffers(result, "the naive loop differs");
    if (trial.change != KEEPS_BITS) {
        restore_buffers(before);
        run_as_two_calls();
        expect_buffers(result, "the two calls differ");
    }
    free(result);
}

void check_trial(bool may_be_refused)
{
    draw_arguments();

    const bool has_bad_index = may_be_refused && one_in(2) && spoil_an_index();
    place_operands();

    unsigned char *const before = save_buffers();
    if (run_some_way() == RESTRIDE_OK) {
        assert_false(has_bad_index);
        check_result(before);
    } else if (may_be_refused) {
        expect_buffers(before, "a call that failed has written");
    } else {
        print_trial();
        fail_msg("refused: %s", restride_last_error());
    }
    free(before);
    free_buffers();
    free_arguments();
}
