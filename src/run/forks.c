#include "src/run/forks.h"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>

#ifdef __linux__
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/system_file.h"

enum { FORKED_WITHOUT_EXEC = 0x40, FIELDS_FROM_NAME_TO_FLAGS = 7 };

static bool is_forked(void)
{
    const struct rsd_system_file stat = rsd_read_system_file("/proc/self", "stat");
    const char *field = strrchr(stat.text, ')'); /* the program's name may hold any character */

    for (int k = 0; field && k < FIELDS_FROM_NAME_TO_FLAGS; k++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int k = 0; k < object->dlpi_phnum; k++)
        if (object->dlpi_phdr[k].p_type == PT_LOAD &&
            address - object->dlpi_addr - object->dlpi_phdr[k].p_vaddr <
                object->dlpi_phdr[k].p_memsz)
            return true;
    return false;
}

enum first_loaded { NEITHER, LIBRARY, RUNTIME };

/* dl_iterate_phdr() visits objects in the order of loading, until one gives other than 0. */
static int find_first_loaded(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (holds(object, (uintptr_t)is_forked))
        return LIBRARY;
    return holds(object, (uintptr_t)omp_get_max_threads) ? RUNTIME : NEITHER;
}

/* A runtime that came in with this library has had no workers yet. */
static bool missed_a_fork(void)
{
    return dl_iterate_phdr(find_first_loaded, NULL) != LIBRARY && is_forked();
}
#else
static bool missed_a_fork(void)
{
    return false;
}
#endif

static bool in_forked_child;

static void note_fork(void)
{
    in_forked_child = true;
}

/* At load time, since the host may start the pool and fork before its first call to us. */
__attribute__((constructor)) static void watch_for_forks(void)
{
    in_forked_child = missed_a_fork();
    pthread_atfork(NULL, NULL, note_fork);
}

bool rsd_may_have_lost_workers(void)
{
    return in_forked_child;
}
#endif
