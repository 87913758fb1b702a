#include "src/memory/checker.h"

#include <stdatomic.h>
#include <stddef.h>

#ifdef HAVE_VALGRIND_VALGRIND_H
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#endif

#ifdef __ELF__
/* Not NULL if any part of the process brought AddressSanitizer's runtime. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) extern int __asan_address_is_poisoned(const volatile void *address);
#define HAS_ADDRESS_SANITIZER (__asan_address_is_poisoned != NULL)
#else
#include <dlfcn.h>
#define HAS_ADDRESS_SANITIZER (dlsym(RTLD_DEFAULT, "__asan_address_is_poisoned") != NULL)
#endif

bool rsd_heap_is_checked(void)
{
    static atomic_int answer = -1;

    if (answer < 0)
        answer = HAS_ADDRESS_SANITIZER || RUNNING_ON_VALGRIND;
    return answer;
}
