#include "kernels/isa.h"

#include <string.h>

#include "kernels/kernels.h"

#define SET_ENTRY(isa, suffix) [isa] = &rsd_set_##suffix,
const struct rsd_set *const rsd_sets[RSD_ISA_COUNT] = {RSD_BUILT_SETS(SET_ENTRY)};

#ifdef HAVE_AVX2
#include <cpuid.h>

static struct rsd_features read_features(void)
{
    struct rsd_features has = {0};
    uint32_t unused;

    __get_cpuid(1, &unused, &unused, &has.leaf_1_ecx, &unused);
    __get_cpuid_count(7, 0, &unused, &has.leaf_7_ebx, &has.leaf_7_ecx, &unused);
    if (has.leaf_1_ecx & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(has.saved_state), "=d"(unused) : "c"(0));
    return has;
}

struct rsd_cpu rsd_identify_cpu(void)
{
    uint32_t vendor[3] = {0}, version = 0, unused;
    struct rsd_cpu cpu = {"", 0, 0};

    __get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]);
    memcpy(cpu.vendor, vendor, sizeof vendor);
    __get_cpuid(1, &version, &unused, &unused, &unused);
    /* Each has a base field and an extended one. */
    cpu.family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
    cpu.model = (version >> 4 & 0xf) | (version >> 12 & 0xf0);
    return cpu;
}
#else
/* Every AArch64 CPU has NEON, so only x86 sets need anything. */
static struct rsd_features read_features(void)
{
    return (struct rsd_features){0};
}

struct rsd_cpu rsd_identify_cpu(void)
{
    return (struct rsd_cpu){"", 0, 0};
}
#endif

static bool can_run(const struct rsd_set *set, struct rsd_features has)
{
    const struct rsd_features needs = set->needs;

    return !(needs.leaf_1_ecx & ~has.leaf_1_ecx) && !(needs.leaf_7_ebx & ~has.leaf_7_ebx) &&
           !(needs.leaf_7_ecx & ~has.leaf_7_ecx) && !(needs.saved_state & ~has.saved_state) &&
           (!set->base || can_run(set->base, has));
}

unsigned rsd_detect_isas(void)
{
    const struct rsd_features has = read_features();
    unsigned isas = 0;

    for (int isa = 0; isa < RSD_ISA_COUNT; isa++)
        if (rsd_sets[isa] && can_run(rsd_sets[isa], has))
            isas |= 1U << isa;
    return isas;
}
