/* A copy into fresh memory and its release, where page faults can cost more than the copy. */
#include <stdlib.h>
#include <string.h>

#include "bench/buffers.h"
#include "bench/common.h"
#include "bench/suites/suite.h"

struct fresh {
    restride_tensor src;
    const restride_options *options;
    size_t bytes;
};

static void list_rows(struct workloads *out)
{
    static const char *const groups[] = {"fresh_repeated", "fresh_first"};
    static const int kib[] = {4, 32, 256, 1024, 3072, 8192, 16384, 24576, 49152, 131072, 262144};

    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < COUNT_OF(kib); i++)
            workloads_add(out, "%d%c\t%s\t4\t%d,256\t256,1", kib[i] < 1024 ? kib[i] : kib[i] / 1024,
                          kib[i] < 1024 ? 'K' : 'M', groups[group], kib[i]);
}

static void reshape(restride_tensor *result, const struct fresh *fresh)
{
    static const int64_t flat[] = {-1};

    require(restride_reshape(result, &fresh->src, 1, flat, RESTRIDE_COPY_ALWAYS, fresh->options));
}

static void run_restride(void *fresh)
{
    restride_tensor result;

    reshape(&result, fresh);
    restride_release(&result);
}

static void run_malloc(void *context)
{
    const struct fresh *fresh = context;
    void *result = malloc(fresh->bytes);

    if (!result)
        die("no memory for %zu bytes", fresh->bytes);
    escape(memcpy(result, fresh->src.data, fresh->bytes));
    free(result);
}

static void check(struct contest *contest, const struct fresh *fresh)
{
    restride_tensor result;

    forget_released_memory(); /* a reused block would hold the right bytes already */
    reshape(&result, fresh);
    if (result.data == fresh->src.data || memcmp(result.data, fresh->src.data, fresh->bytes) != 0)
        contest_fail(contest, "restride is wrong: the result is no copy of the source");
    restride_release(&result);
}

static void enter(struct contest *contest)
{
    struct fresh fresh = {contest->row->src, contest->options, tensor_bytes(&contest->row->src)};
    struct contender contender = {
        .name = "restride",
        .role = ROLE_OURS,
        .bytes = fresh.bytes,
        .run = run_restride,
        .reset = strcmp(contest->row->group, "fresh_first") == 0 ? forget_released_memory : NULL,
        .destroy = free,
    };

    fresh.src.data = buffer_get(BUFFER_SOURCE, fresh.bytes);
    check(contest, &fresh);
    contender.context = duplicate(&fresh, sizeof fresh);
    contest_enter(contest, contender);

    contender.name = "malloc";
    contender.role = ROLE_BASELINE;
    contender.run = run_malloc;
    contender.destroy = NULL;
    contest_enter(contest, contender);
}

const struct suite fresh_suite = {
    .name = "fresh",
    .title = "Reshape and release, against malloc, memcpy and free",
    .ratio = "speedup",
    .list_rows = list_rows,
    .enter = enter,
};
