#include "kernels/kernels.h"

#include <pthread.h>

static bool same_block(const struct rsd_transposer *a, const struct rsd_transposer *b)
{
    return a->rows == b->rows && a->columns == b->columns && a->packed == b->packed;
}

void rsd_add_transposers(struct rsd_kernels *kernels, const struct rsd_transposer *transposers,
                         size_t count)
{
    for (const struct rsd_transposer *added = transposers; added < transposers + count; added++) {
        struct rsd_transposers *const of_cell = &kernels->transposers[added->cell];
        int slot = 0;
        while (slot < of_cell->count && !same_block(of_cell->list[slot], added))
            slot++;
        of_cell->list[slot] = added;
        of_cell->count += slot == of_cell->count;
    }
}

static bool same_windows(const struct rsd_shuffler *a, const struct rsd_shuffler *b)
{
    return a->vector == b->vector && a->window == b->window && a->masked == b->masked;
}

void rsd_add_shufflers(struct rsd_kernels *kernels, const struct rsd_shuffler *shufflers,
                       size_t count)
{
    for (const struct rsd_shuffler *added = shufflers; added < shufflers + count; added++) {
        int slot = 0;
        while (slot < kernels->shuffler_count && !same_windows(kernels->shufflers[slot], added))
            slot++;
        kernels->shufflers[slot] = added;
        kernels->shuffler_count += slot == kernels->shuffler_count;
    }
}

static struct rsd_kernels tables[RSD_ISA_COUNT];

static void build_tables(void)
{
    static void (*const installers[RSD_ISA_COUNT])(struct rsd_kernels *) = {
        [RSD_ISA_PORTABLE] = rsd_install_portable,
#ifdef HAVE_NEON
        [RSD_ISA_NEON] = rsd_install_neon,
#endif
#ifdef HAVE_AVX2
        [RSD_ISA_AVX2] = rsd_install_avx2,
#endif
#ifdef HAVE_AVX512
        [RSD_ISA_AVX512] = rsd_install_avx512,
#endif
#ifdef HAVE_VBMI
        [RSD_ISA_VBMI] = rsd_install_vbmi,
#endif
    };
    const unsigned usable = rsd_detect_isas();

    for (int isa = 0; isa < RSD_ISA_COUNT; isa++) {
        if (isa > 0)
            tables[isa] = tables[isa - 1];
        /* Even an installer may be compiled to instructions of its set. */
        if (installers[isa] && usable >> isa & 1)
            installers[isa](&tables[isa]);
    }
}

const struct rsd_kernels *rsd_kernels(enum rsd_isa isa)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, build_tables);
    return &tables[isa];
}
