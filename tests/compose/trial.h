/* A *trial* is one operation with any kind of element, conversion and overlap. The random test and
 * the fuzzer draw and check trials alike, and differ in where their choices come from. */
#ifndef RESTRIDE_TESTS_COMPOSE_TRIAL_H
#define RESTRIDE_TESTS_COMPOSE_TRIAL_H

#include <restride/operation.h>

#include "tests/convert/factors.h"

/* ---- Choices ---- */

/* Each program defines this. Both ends are included. */
int64_t between(int64_t low, int64_t high);

static inline bool one_in(int64_t many)
{
    return between(1, many) == many;
}

#define ONE_OF(...) DIMS(__VA_ARGS__)[between(0, COUNT_OF(DIMS(__VA_ARGS__)) - 1)]

/* For the helpers that draw from a seed. */
#define SOME_SEED (&(uint64_t){(uint64_t)between(0, UINT16_MAX)})

/* ---- The trial ---- */

enum side { DST, SRC };

enum change {
    KEEPS_BITS,
    CASTS, /* perhaps with flags */
    SCALES_ALL,
    SCALES_A_DIM,
    APPLIES_A_FUNCTION,
    QUANTISES,
    DEQUANTISES,
    CHANGES
};

enum overlap {
    APART,
    INTERLEAVED, /* the operands are columns of one matrix, and share no element */
    ONE_BUFFER,  /* they have any layouts, and start close together */
    IN_PLACE,    /* they are mostly dense, and often have one layout or one start */
    AT_HOME,     /* sources of a pad or a concat lie where they belong */
    OVERLAPS_ITSELF,
    HOLDS_ARGUMENTS, /* the indices or the value lie in the destination */
    OVERLAP_KINDS
};

enum {
    OPERATION_KINDS = RESTRIDE_OPERATION_UNPACK + 1,
    MOST_OPERANDS = 300, /* on one side */
    MOST_BUFFERS = 24,
    MOST_ELEMENTS = 40000,
    LARGEST_ELEMENT = 300
};

struct trial {
    restride_operation_kind kind;
    enum change change;
    enum overlap overlap;
    restride_options options;

    int counts[2];
    restride_tensor tensors[2][MOST_OPERANDS];
    bool are_alike; /* the operands of its list have one layout */
    int dim;
    int tiled_count, tiled[RESTRIDE_MAX_RANK];
    int64_t before[RESTRIDE_MAX_RANK];
    restride_pad_mode mode;

    /* The call gets these pointers, which may lead to a copy in the destination. */
    const void *given_indices, *given_value;
    bool has_narrow_indices;
    int64_t indices[MOST_ELEMENTS];
    int32_t narrow_indices[MOST_ELEMENTS];
    unsigned char value[LARGEST_ELEMENT];

    restride_type types[2];
    unsigned flags;
    restride_function function;
    bool is_scaled;
    int scaled_dim; /* or -1, for the first scale and bias alone */
    double scales[MOST_ELEMENTS], biases[MOST_ELEMENTS];
    struct factors factors;

    int buffer_count;
    struct buffer {
        struct guarded guarded;
        size_t size;
    } buffers[MOST_BUFFERS];
};

extern struct trial trial;

static inline bool is_indexed(void)
{
    return trial.kind == RESTRIDE_OPERATION_TAKE || trial.kind == RESTRIDE_OPERATION_PUT;
}

static inline bool has_list(void)
{
    return trial.kind == RESTRIDE_OPERATION_CONCAT || trial.kind == RESTRIDE_OPERATION_SPLIT;
}

static inline bool has_factors(void)
{
    return trial.change == QUANTISES || trial.change == DEQUANTISES;
}

/* The side whose dimensions the scales and the indices follow. It has one tensor. */
static inline enum side main_side(void)
{
    return trial.kind == RESTRIDE_OPERATION_SPLIT || trial.kind == RESTRIDE_OPERATION_PUT ? SRC
                                                                                          : DST;
}

static inline restride_tensor *main_tensor(void)
{
    return trial.tensors[main_side()];
}

/* The last dimension is the fastest. */
void make_dense(restride_tensor *tensor);

/* ---- The steps of a trial, in their order ---- */

/* shapes.c: the types, the sizes, and the arguments that those depend on. */
void draw_shapes(restride_operation_kind kind, enum change change, enum overlap overlap);

/* memory.c: the strides. Returns false if the trial is too large to be quick. */
bool draw_strides(void);

/* check.c: draws what a plan need not depend on, and compares a run with the naive loop and with
 * the two calls. It may be repeated. If `may_be_refused`, a call that fails must write nothing. */
void check_trial(bool may_be_refused);

/* ---- What check_trial() calls ---- */

/* arguments.c: the indices, the value and the numbers of the conversion. */
void draw_arguments(void);
/* Puts an index out of range, or returns false if there is none. */
bool spoil_an_index(void);
void free_arguments(void);
/* Makes any bytes into numbers of the source's type, at any alignment. */
void fill_with_source_bytes(unsigned char *bytes, size_t size);

/* memory.c: the buffers, and each operand's place in them. */
void place_operands(void);
void free_buffers(void);

/* naive.c: it shares no code with the library. Returns false for a function that it lacks. */
bool run_naively(void);

/* ways.c */
void run_as_two_calls(void);
restride_status run_some_way(void);

#endif
