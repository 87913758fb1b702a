/*
 * How a request is carried out: a list of slabs, each of which repeats a few steps for each of its
 * bands. A step is an ordinary schedule. docs/architecture.md explains the words.
 */
#ifndef RSD_ASSEMBLE_PROGRAM_H
#define RSD_ASSEMBLE_PROGRAM_H

#include "src/assemble/request.h"
#include "src/schedule/schedule.h"

enum {
    RSD_BAND_BYTES = 32 << 10,    /* the buffer, on the stack */
    RSD_REPEATED_BYTES = 1 << 10, /* a fill copies from a run of so many bytes of its value */
    RSD_MOST_BAND_LINES = 512     /* that are prefetched */
};

/* An operand is an index into that side's tensors, or one of these. */
enum { RSD_VALUE = -1, RSD_BUFFER = -2 };

/* Where one side of a step starts. */
struct rsd_port {
    int operand;
    int64_t offset;
    const int64_t *strides; /* for each of the slab's loops */
};

struct rsd_step {
    const struct rsd_schedule *schedule;
    struct rsd_port dst, src;
    struct rsd_lines lines; /* of its source, which a streamer prefetches */
};

enum rsd_slab_kind {
    RSD_PIECE,    /* it has no bands, and threads share each step */
    RSD_STEPS,    /* each is run for each band */
    RSD_CHANNELS, /* a step only says where one plane is. The slab's kernel joins or splits them */
    RSD_INDEXED   /* the steps copy one slice, and are repeated for each index */
};

struct rsd_slab {
    const struct rsd_slab *next;
    enum rsd_slab_kind kind;
    int64_t turn; /* threads take small slabs in turn; -1 for one that all of them share */
    int loop_count, step_count;
    const int64_t *extents; /* of the loops, from the innermost */
    int64_t band_count;
    struct rsd_step *steps;

    struct rsd_kernel kernel; /* an indexed slab may have a streamer here, for its first step */
    struct rsd_grid grid;

    /* After the steps, the streamer takes these runs from the buffer for each outlet. */
    struct rsd_step *outlets;
    int outlet_count;
    struct rsd_kernel outlet_kernel;
    int64_t outlet_run;
    struct rsd_axis outlet_runs;
};

struct rsd_program {
    const struct rsd_slab *slabs;
    const struct rsd_slab *largest;
    const struct rsd_streamer *streamer; /* or NULL, if no slab needs it */
    int parts;                           /* how many threads are worth waking */
    bool is_hasty;                       /* one that is used again could be faster */
    bool wants_workspace, wants_buffer;
    int64_t repeated_bytes; /* how much of the value's run is read */
    size_t size;            /* of its memory */
    struct rsd_chunk *chunks;
};

/* The request is valid, and its whole tensor has elements. */
restride_status rsd_create_program(struct rsd_program **out, const struct rsd_request *request,
                                   enum rsd_use use);
void rsd_destroy_program(struct rsd_program *program);

struct rsd_kernel_names rsd_name_program(const struct rsd_program *program);

/* A value of more bytes is not repeated, but read where it is. */
static inline bool rsd_repeats_value(const struct rsd_request *request)
{
    return !request->value || request->dsts->elem_size <= RSD_REPEATED_BYTES / 4;
}

#endif
