/* What the CPU, the system and the environment say, read once. */
#ifndef RSD_BASE_MACHINE_H
#define RSD_BASE_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "src/base/tuning.h"

struct rsd_machine {
    /* For each cap, the best usable instruction set within it and within RESTRIDE_ISA. */
    enum rsd_isa best_isa[RSD_ISA_COUNT];
    struct rsd_caches caches;
    struct rsd_tuning tuning; /* for those caches and this CPU, and then RESTRIDE_TUNING */
    bool verbose;
    bool races;
    const char *trace; /* the file that RESTRIDE_TRACE names, or NULL */
};

const struct rsd_machine *rsd_machine(void);

const char *rsd_isa_name(enum rsd_isa isa);

/* The most capable instruction set of that name, or RSD_ISA_COUNT if there is none. */
enum rsd_isa rsd_isa_by_name(const char *name);

#endif
