#include "bench/peers/peers.h"

#include <stdio.h>
#include <string.h>

#include "bench/common.h"
#include "bench/peers/shapes.h"
#include "bench/settings.h"

static const struct peer {
    const char *name;
    void (*enter_copy)(struct contest *, const struct job *);
    void (*enter_conversion)(struct contest *, const struct job *, const struct conversion *);
} peers[] = {
#ifdef HAVE_EIGEN
    {"eigen", eigen_enter_copy, NULL},
#endif
#ifdef HAVE_ONEDNN
    {"onednn", onednn_enter_copy, onednn_enter_conversion},
#endif
#ifdef HAVE_HPTT
    {"hptt", hptt_enter_copy, NULL},
#endif
#ifdef HAVE_STOCK_MLIR
    {"mlir", mlir_enter_copy, NULL},
#endif
    {NULL, NULL, NULL},
};

void peers_check(const char *list)
{
    char known[64] = "";

    for (const struct peer *peer = peers; peer->name; peer++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? "," : "",
                 peer->name);
    if (!*known)
        die("this build has no peers; see the summary of configure");
    list_check(list, known, "peer");
}

static bool cpu_runs(const struct peer *peer)
{
#ifdef HAVE_AVX2
    /* We compile Eigen with AVX2_CFLAGS. Every CPU with these two has F16C. */
    if (strcmp(peer->name, "eigen") == 0)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    (void)peer;
    return true;
}

/* Peers use typed pointers, which must be aligned. */
static bool takes_part(const struct peer *peer, const struct job *job)
{
    return list_selects(settings.peers, peer->name) && cpu_runs(peer) &&
           settings.misalignment % word_size(job->dst.elem_size, 8) == 0 &&
           settings.misalignment % word_size(job->src.elem_size, 8) == 0;
}

void peers_enter_copy(struct contest *contest, const struct job *job)
{
    for (const struct peer *peer = peers; peer->name; peer++)
        if (takes_part(peer, job))
            peer->enter_copy(contest, job);
}

void peers_enter_conversion(struct contest *contest, const struct job *job,
                            const struct conversion *conversion)
{
    for (const struct peer *peer = peers; peer->name; peer++)
        if (peer->enter_conversion && takes_part(peer, job))
            peer->enter_conversion(contest, job, conversion);
}
