#include "src/base/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <restride/restride.h>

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

static struct rsd_machine machine;
static atomic_bool machine_is_known;

static void read_machine(void)
{
    const char *const isa_name = getenv("RESTRIDE_ISA");
    const char *const verbose = getenv("RESTRIDE_VERBOSE");
    const char *const race = getenv("RESTRIDE_RACE");
    const char *const tuning = getenv("RESTRIDE_TUNING");
    const char *const trace = getenv("RESTRIDE_TRACE");
    const struct rsd_cpu cpu = rsd_identify_cpu();
    const enum rsd_isa cap = isa_name ? rsd_isa_by_name(isa_name) : RSD_ISA_COUNT;
    const unsigned usable = rsd_detect_isas();
    enum rsd_isa best = RSD_ISA_PORTABLE;

    for (enum rsd_isa isa = RSD_ISA_PORTABLE; isa < RSD_ISA_COUNT; isa++) {
        if (isa <= cap && (usable >> isa & 1))
            best = isa;
        machine.best_isa[isa] = best;
    }
    machine.caches = rsd_read_caches();
    machine.tuning = rsd_tuning_for(&machine.caches, &cpu);
    if (tuning)
        rsd_override_tuning(&machine.tuning, tuning);
    machine.verbose = verbose && *verbose && strcmp(verbose, "0") != 0;
    machine.races = !race || strcmp(race, "0") != 0;
    /* A set-user-ID program must not create a file that its caller names. */
    if (trace && *trace && getuid() == geteuid() && getgid() == getegid())
        machine.trace = strdup(trace);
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
