#include "src/base/machine.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <restride/restride.h>

#include "src/base/arithmetic.h"

static const char *const isa_names[RSD_ISA_COUNT] = {
    [RSD_ISA_PORTABLE] = "portable", [RSD_ISA_NEON] = "neon",   [RSD_ISA_AVX2] = "avx2",
    [RSD_ISA_AVX512] = "avx512",     [RSD_ISA_VBMI] = "avx512",
};

const char *rsd_isa_name(enum rsd_isa isa)
{
    return isa_names[isa];
}

enum rsd_isa rsd_isa_by_name(const char *name)
{
    for (int isa = RSD_ISA_COUNT - 1; isa >= 0; isa--)
        if (strcmp(name, isa_names[isa]) == 0)
            return (enum rsd_isa)isa;
    return RSD_ISA_COUNT;
}

/* The number in one of Linux's files about a cache of the first CPU, or 0. */
static int64_t read_cache_attribute(int index, const char *attribute)
{
    char path[80], text[32] = "";

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, attribute);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? strtoll(text, NULL, 10) : 0;
}

/* sysfs gives the share that one core can use. sysconf() adds up every L3 of a chiplet CPU. */
static struct rsd_caches read_caches(void)
{
    enum { LEVELS = 3, MOST_CACHES = 8 };
    int64_t sizes[LEVELS + 1] = {0};

    for (int index = 0; index < MOST_CACHES; index++) {
        const int64_t level = read_cache_attribute(index, "level");
        if (level < 1 || level > LEVELS)
            break;
        if (sizes[level] == 0) /* the data cache is listed before the instruction cache */
            sizes[level] = read_cache_attribute(index, "size") * 1024;
    }

    /* Many Arm systems report nothing. These suit a Neoverse core, and are safe on a small one. */
    const int64_t l1 = sizes[1] > 0 ? sizes[1] : 32 << 10;
    const int64_t l2 = sizes[2] > 0 ? sizes[2] : 512 << 10;
    const int64_t last_level = sizes[3] > 0 ? sizes[3] : rsd_max(l2, 8 << 20);
    return (struct rsd_caches){l1, l2, last_level};
}

static struct rsd_machine machine;
static atomic_bool machine_is_known;

static void read_machine(void)
{
    const char *const isa_name = getenv("RESTRIDE_ISA");
    const char *const verbose = getenv("RESTRIDE_VERBOSE");
    const enum rsd_isa cap = isa_name ? rsd_isa_by_name(isa_name) : RSD_ISA_COUNT;
    const unsigned usable = rsd_detect_isas();
    enum rsd_isa best = RSD_ISA_PORTABLE;

    for (enum rsd_isa isa = RSD_ISA_PORTABLE; isa < RSD_ISA_COUNT; isa++) {
        if (isa <= cap && (usable >> isa & 1))
            best = isa;
        machine.best_isa[isa] = best;
    }
    machine.caches = read_caches();
    machine.verbose = verbose && *verbose && strcmp(verbose, "0") != 0;
    atomic_store_explicit(&machine_is_known, true, memory_order_release);
}

const struct rsd_machine *rsd_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    /* The flag spares a tiny copy the call into the C library. */
    if (!atomic_load_explicit(&machine_is_known, memory_order_acquire))
        pthread_once(&once, read_machine);
    return &machine;
}

const char *restride_isa(void)
{
    return rsd_isa_name(rsd_machine()->best_isa[RSD_ISA_COUNT - 1]);
}
