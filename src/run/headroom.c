#include "src/run/headroom.h"

#include <ctype.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "src/base/arithmetic.h"

enum {
    /* A guard page of any size, and the runtime's records of one thread. */
    MARGIN = 128 << 10,
    /* What malloc() may map when the runtime asks it for those. */
    HEAP_GROWTH = 1 << 20,
    /* The addresses that glibc reserves to give a thread a heap of its own. */
    ARENA = sizeof(void *) < 8 ? 2 << 20 : 128 << 20,
#ifdef KMP_VERSION_MAJOR /* libomp's first workers call malloc() while it starts the others */
    WORKER_ARENA = ARENA,
#else
    WORKER_ARENA = 0,
#endif
};

/* A size is a number of KiB, or of the unit that follows it. Returns 0 if there is none. */
static int64_t size_in_variable(const char *name)
{
    static const char units[] = "bkmg";
    const char *const text = getenv(name);
    char *end;
    int64_t size;

    if (!text)
        return 0;
    const int64_t number = strtoll(text, &end, 10);
    end += strspn(end, " \t");
    const char *const unit = strchr(units, *end ? tolower((unsigned char)*end) : 'k');
    if (number <= 0 || !unit)
        return 0;
    return rsd_multiply(&size, number, INT64_C(1) << 10 * (unit - units)) ? size : INT64_MAX;
}

/* The largest that any variable asks for, since the runtimes read different ones. */
static int64_t worker_stack_size(const pthread_attr_t *defaults)
{
    static const char *const names[] = {"OMP_STACKSIZE", "OMP_STACKSIZE_ALL", "GOMP_STACKSIZE",
                                        "KMP_STACKSIZE"};
    int64_t largest = 0;
    size_t usual = 0;

    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        largest = rsd_max(largest, size_in_variable(names[k]));
    pthread_attr_getstacksize(defaults, &usual);
    return largest > 0 ? largest : (int64_t)usual;
}

struct trial_thread {
    pthread_t handle;
    pthread_mutex_t *gate;
    long id;
};

static void *wait_at_gate(void *argument)
{
    struct trial_thread *const thread = argument;

#ifdef __linux__
    thread->id = syscall(SYS_gettid);
#endif
    pthread_mutex_lock(thread->gate);
    pthread_mutex_unlock(thread->gate);
    return NULL;
}

/* Linux counts a thread against the limits for a moment after it has been joined. */
static bool wait_until_gone(const struct trial_thread *thread)
{
    pthread_join(thread->handle, NULL);
#ifdef __linux__
    for (int naps = 0; syscall(SYS_tgkill, (long)getpid(), thread->id, 0L) == 0; naps++) {
        if (naps == 1000)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
    }
#endif
    return true;
}

/* Each thread has a slot of `memory`, with its record below its stack. */
static bool try_threads(int count, char *memory, size_t slot, pthread_attr_t *attributes)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;

    pthread_mutex_lock(&gate);
    for (; started < count; started++) {
        char *const bottom = memory + (size_t)started * slot;
        struct trial_thread *const thread = (void *)bottom;

        thread->gate = &gate;
        if (pthread_attr_setstack(attributes, bottom + MARGIN / 2, slot - MARGIN / 2) != 0 ||
            pthread_create(&thread->handle, attributes, wait_at_gate, thread) != 0)
            break;
    }
    pthread_mutex_unlock(&gate);

    bool has_room = started == count;
    for (int k = 0; k < started; k++)
        has_room &= wait_until_gone((void *)(memory + (size_t)k * slot));
    pthread_mutex_destroy(&gate);
    return has_room;
}

/* The stacks are our own, since the C library would keep its own after a failure. */
static bool try_with_stacks(int count, pthread_attr_t *attributes)
{
    const int64_t stack = worker_stack_size(attributes);

    if (stack > (PTRDIFF_MAX - HEAP_GROWTH - ARENA) / count - WORKER_ARENA - (ptrdiff_t)2 * MARGIN)
        return false;
    const size_t slot = (size_t)rsd_round_up(stack, MARGIN / 2) + MARGIN;
    const size_t size = (size_t)count * slot + HEAP_GROWTH;
    const size_t reserved = size + ARENA + (size_t)count * WORKER_ARENA;
    char *const memory = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;

    /* One by one, as the runtime will ask: the system may refuse in one piece what it grants so. */
    bool has_room = true;
    for (size_t done = 0; has_room && done < size; done += slot)
        has_room = mprotect(memory + done, size - done < slot ? size - done : slot,
                            PROT_READ | PROT_WRITE) == 0;
    has_room = has_room && try_threads(count, memory, slot, attributes);
    munmap(memory, reserved);
    return has_room;
}

bool rsd_can_start_threads(int count)
{
    pthread_attr_t attributes;
    int cancel_state;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const bool has_room = try_with_stacks(count, &attributes);
    pthread_setcancelstate(cancel_state, NULL);
    pthread_attr_destroy(&attributes);
    return has_room;
}
