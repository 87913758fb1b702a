/* Any trial of tests/compose, valid or nearly so. A call that succeeds must agree with the naive
 * loop and with the two calls, and one that fails must write nothing. */
#include "tests/compose/trial.h"
#include "tests/fuzz/input.h"
#include "tests/support/tunings.h"

enum { FEW_ELEMENTS = 3000 }; /* are enough for any route with tiny thresholds, and quick */

int64_t between(int64_t low, int64_t high)
{
    const uint64_t choices = (uint64_t)(high - low) + 1;
    uint64_t number = 0;

    for (uint64_t covered = 1; covered < choices; covered *= 256)
        number += covered * (uint64_t)next_byte();
    return low + (int64_t)(number % choices);
}

static int any_dim(void)
{
    return (int)ONE_OF(0, 1, 2, 3, -1, RESTRIDE_MAX_RANK, INT32_MIN, INT32_MAX);
}

static void spoil_a_tensor(void)
{
    const enum side side = trial.counts[SRC] > 0 && one_in(2) ? SRC : DST;
    restride_tensor *const tensor = &trial.tensors[side][between(0, trial.counts[side] - 1)];

    trial.are_alike = false;
    if (tensor->rank == 0)
        return;

    int64_t *const size = &tensor->sizes[between(0, tensor->rank - 1)];
    *size += *size > 0 && one_in(2) ? -1 : 1;
}

/* The dimension of a take says how many indices are drawn, so it must exist. */
static void spoil_the_call(void)
{
    if (one_in(2))
        spoil_a_tensor();
    else if (trial.tiled_count > 0)
        trial.tiled[between(0, trial.tiled_count - 1)] = any_dim();
    else if (has_list())
        trial.dim = any_dim();
    else
        trial.mode = (restride_pad_mode)between(0, RESTRIDE_PAD_WRAP + 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    start_input(data, size);

    const bool is_spoilt = one_in(8);
    const restride_operation_kind kind = (restride_operation_kind)between(0, OPERATION_KINDS - 1);
    const enum change change = (enum change)between(0, CHANGES - 1);
    const enum overlap overlap = (enum overlap)between(0, OVERLAP_KINDS - 1);

    trial.options = (restride_options){.max_threads = 1};
    trial.options.max_isa = (enum rsd_isa)between(0, RSD_ISA_COUNT - 1);
    trial.options.tuning = one_in(4) ? NULL : &tiny_tuning;
    draw_shapes(kind, change, is_spoilt && overlap == AT_HOME ? APART : overlap);
    if (is_spoilt)
        spoil_the_call();
    if (element_count(main_tensor()) <= FEW_ELEMENTS && draw_strides())
        check_trial(is_spoilt);
    return 0;
}
