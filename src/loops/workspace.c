#include "src/loops/workspace.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/arithmetic.h"

enum { SLOTS = 1024 };

/* Whoever has taken a slot may fill it. */
static struct slot {
    atomic_bool is_taken;
    struct rsd_workspace *workspace;
} slots[SLOTS];

static bool take_slot(int i)
{
    return !atomic_load_explicit(&slots[i].is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&slots[i].is_taken, true, memory_order_acquire);
}

static void return_slot(int i)
{
    atomic_store_explicit(&slots[i].is_taken, false, memory_order_release);
}

static void fill_slot(int i)
{
    if (slots[i].workspace)
        return;
    struct rsd_workspace *const mapped =
        mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != MAP_FAILED)
        slots[i].workspace = mapped;
}

struct rsd_workspace *rsd_take_workspace(bool may_map)
{
    for (int i = 0; i < SLOTS; i++) {
        if (!take_slot(i))
            continue;
        if (may_map)
            fill_slot(i);
        struct rsd_workspace *const workspace = slots[i].workspace;
        if (workspace)
            workspace->slot = i;
        else
            return_slot(i);
        return workspace;
    }
    return NULL;
}

void rsd_return_workspace(struct rsd_workspace *workspace)
{
    return_slot(workspace->slot);
}

void rsd_reserve_workspaces(int parts)
{
    const int64_t count = rsd_min(rsd_min(parts, sysconf(_SC_NPROCESSORS_ONLN)), SLOTS);

    for (int i = 0; i < count; i++) {
        if (take_slot(i)) {
            fill_slot(i);
            return_slot(i);
        }
    }
}
