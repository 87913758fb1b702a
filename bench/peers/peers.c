/* Loads the modules of the other libraries that the command line asks for, and offers them jobs. */
#include <dlfcn.h>
#include <string.h>

#include "bench/peers/peer.h"
#include "bench/suites/suite.h"

enum { TENSORS = JOB_COPY | JOB_CONVERSION };

static struct peer {
    const char *name, *module, *needs;
    unsigned kinds;
    void (*enter)(const struct job *); /* once it is loaded */
} peers[] = {
    {"eigen", "eigen", "libeigen3-dev", JOB_COPY, NULL},
    {"onednn", "onednn", "libdnnl-dev", TENSORS, NULL},
    {"hptt", "hptt", "HPTT=DIR", JOB_COPY, NULL},
    {"mlir", "mlir", "MLIR 22", JOB_COPY, NULL},
    {"opencv", "opencv", "libopencv-imgproc-dev", TENSORS | JOB_TABLE, NULL},
    {"libyuv", "libyuv", "libyuv-dev", JOB_COPY, NULL},
    {"libxsmm", "libxsmm", "libxsmm-dev", JOB_COPY, NULL},
    {"numpy", "python", "a PYTHON with NumPy", TENSORS, NULL},
    {"torch", "python", "a PYTHON with PyTorch", TENSORS, NULL},
    {"jax", "python", "a PYTHON with JAX", TENSORS, NULL},
};

extern const char peers_directory[]; /* where they are installed */
char peer_names[128];
memref_copy_fn *const our_memref_copy = memrefCopy;

/* Returns why it failed, or NULL. */
static const char *load(struct peer *peer)
{
    /* Python's own extensions need its names. */
    const int mode = RTLD_NOW | (strcmp(peer->module, "python") == 0 ? RTLD_GLOBAL : RTLD_LOCAL);
    const char *(*start)(const char *), *failure;
    char path[4096];

    /* In the build tree, a module is found as librestride is. */
    snprintf(path, sizeof path, "%s/restride-peer-%s.so", peers_directory, peer->module);
    void *module = dlopen(strrchr(path, '/') + 1, mode);
    if (!module && !(module = dlopen(path, mode)))
        return dlerror();
    *(void **)&start = dlsym(module, "peer_start");
    if (start && (failure = start(peer->name)))
        return failure;
    *(void **)&peer->enter = dlsym(module, "peer_enter");
    sprintf(strchr(peer_names, '\0'), "%s%s", *peer_names ? "," : "", peer->name);
    return NULL;
}

void peers_load(void)
{
    const bool wants_all = !*settings.peers || list_has(settings.peers, "all");

    if (*settings.peers)
        check_names(settings.peers, "eigen,onednn,hptt,mlir,opencv,libyuv,libxsmm,numpy,torch,jax",
                    "peer");
    for (struct peer *peer = peers; peer < peers + COUNT_OF(peers); peer++) {
        const char *const failure =
            wants_all || list_has(settings.peers, peer->name) ? load(peer) : NULL;

        if (failure && !wants_all)
            die("%s needs %s when restride is configured: %s", peer->name, peer->needs, failure);
        if (failure)
            fprintf(
                stderr,
                "restride-bench: leaving out %s, which needs %s when restride is configured: %s\n",
                peer->name, peer->needs, failure);
    }
}

/* Peers use typed pointers. */
static bool is_aligned(const restride_tensor *tensor)
{
    const size_t sizes = tensor->elem_size | sizeof(double);

    return settings.misalignment % (sizes & -sizes) == 0;
}

void enter_peers(const struct job *job)
{
    struct job offer = *job;

    for (const struct peer *peer = peers; peer < peers + COUNT_OF(peers); peer++) {
        offer.name = peer->name;
        if (peer->enter && peer->kinds & job->kind && is_aligned(&job->dst) &&
            is_aligned(&job->src))
            peer->enter(&offer);
    }
}
