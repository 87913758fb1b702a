/* How much the block cache may hold, so that the host never lacks memory because of it. */
#ifndef RSD_MEMORY_BUDGET_H
#define RSD_MEMORY_BUDGET_H

#include "src/memory/cache.h"

struct rsd_budget {
    size_t limit;
    bool is_chosen;               /* by the user, whose limit holds whatever the system's are */
    size_t resident[RSD_ORIGINS]; /* the most that is not offered to the kernel */
};

struct rsd_budget rsd_read_budget(void);

/* The budget's limit, or 0 under the resource limits that the process has now. */
size_t rsd_limit_now(const struct rsd_budget *budget);

#endif
