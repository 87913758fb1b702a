#include "bench/peers/peers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "bench/common.h"
#include "bench/peers/modules.h"
#include "bench/settings.h"

enum { ANY_TASK = TASK_COPY | TASK_IN_PLACE | TASK_CONVERSION | TASK_ASSEMBLY };

static struct peer {
    const char *name, *module, *needs;
    int kinds;
    void (*enter)(const struct task *); /* once it is loaded */
} peers[] = {
    {"eigen", "eigen", "libeigen3-dev", TASK_COPY, NULL},
    {"onednn", "onednn", "libdnnl-dev", TASK_COPY | TASK_CONVERSION, NULL},
    {"hptt", "hptt", "HPTT=DIR", TASK_COPY, NULL},
    {"mlir", "mlir", "libmlir-22-dev and llvm-22", TASK_COPY, NULL},
    {"opencv", "opencv", "libopencv-imgproc-dev", ANY_TASK, NULL},
    {"libyuv", "libyuv", "libyuv-dev", ANY_TASK & ~TASK_CONVERSION, NULL},
    {"libxsmm", "libxsmm", "libxsmm-dev", TASK_COPY | TASK_IN_PLACE, NULL},
    {"numpy", "python", "python3-dev and NumPy", TASK_COPY | TASK_CONVERSION, NULL},
    {"torch", "python", "python3-dev and PyTorch", TASK_COPY | TASK_CONVERSION, NULL},
    {"jax", "python", "python3-dev and JAX", TASK_COPY | TASK_CONVERSION, NULL},
};

/* Returns why it failed, or NULL. */
static const char *load(struct peer *peer)
{
    const char *(*start)(const char *, const char *);
    const char *failure = NULL;
    void *const module = module_open(peer->module, &failure);

    if (!module)
        return failure;
    *(void **)&start = dlsym(module, "peer_start");
    if (start && (failure = start(peer->name, modules_directory())))
        return failure;
    *(void **)&peer->enter = dlsym(module, "peer_enter");
    return NULL;
}

void peers_load(void)
{
    char known[128] = "";

    for (const struct peer *peer = peers; peer < peers + COUNT_OF(peers); peer++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? "," : "",
                 peer->name);
    list_check(settings.peers, known, "peer");

    for (struct peer *peer = peers; peer < peers + COUNT_OF(peers); peer++) {
        const char *const failure = list_selects(settings.peers, peer->name) ? load(peer) : NULL;

        end_progress();
        if (failure && !list_selects(settings.peers, "all"))
            die("%s needs %s: %s", peer->name, peer->needs, failure);
        if (failure)
            fprintf(stderr, "restride-bench: leaving out %s, which needs %s: %s\n", peer->name,
                    peer->needs, failure);
    }
}

struct offer {
    struct task task; /* first, so that enter() finds the rest */
    struct contest *contest;
    const struct job *job;
};

static void enter(const struct task *task, struct way way)
{
    const struct offer *const offer = (const struct offer *)task;

    job_enter(offer->contest, offer->job,
              (struct contender){.name = way.is_ours ? "restride_mlir" : task->peer,
                                 .role = way.is_ours ? ROLE_SHOWN : ROLE_PEER,
                                 .rival = way.is_ours ? task->peer : NULL,
                                 .run = way.run,
                                 .deliver = way.deliver,
                                 .destroy = way.destroy,
                                 .context = way.context,
                                 .own_threads = way.own_threads});
}

/* Peers use typed pointers. */
static bool is_aligned(const restride_tensor *tensor)
{
    const size_t sizes = tensor->elem_size | sizeof(double);

    return settings.misalignment % (sizes & -sizes) == 0;
}

static void make_offer(struct contest *contest, const struct job *job, struct task task)
{
    task.dst = job->dst;
    task.src = job->src;
    task.threads = job->threads;
    task.may_be_inexact = job->tolerance > 0;
    task.our_memref_copy = memrefCopy;
    task.enter = enter;

    for (const struct peer *peer = peers; peer < peers + COUNT_OF(peers); peer++) {
        struct offer offer = {task, contest, job};

        offer.task.peer = peer->name;
        if (peer->enter && peer->kinds & (int)task.kind && is_aligned(&job->dst) &&
            is_aligned(&job->src))
            peer->enter(&offer.task);
    }
}

void peers_enter(struct contest *contest, const struct job *job)
{
    const struct cast *const cast = &job->cast;

    make_offer(contest, job,
               (struct task){.kind = cast->converts  ? TASK_CONVERSION
                                     : job->original ? TASK_IN_PLACE
                                                     : TASK_COPY,
                             .conversion = {cast->dst_type, cast->src_type, cast->function,
                                            cast->scaling == SCALE_BY_INDEX ? cast->scaled_dim : -1,
                                            job->scales.factors, job->scales.biases}});
}

void peers_enter_assembly(struct contest *contest, const struct job *job,
                          const struct assembly *assembly)
{
    make_offer(contest, job, (struct task){.kind = TASK_ASSEMBLY, .assembly = assembly});
}
