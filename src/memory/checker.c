#include "src/memory/checker.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __ELF__
/* Not NULL if any part of the process brought AddressSanitizer's runtime. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) extern int __asan_address_is_poisoned(const volatile void *address);
#define HAS_ADDRESS_SANITIZER (__asan_address_is_poisoned != NULL)
#else
#include <dlfcn.h>
#define HAS_ADDRESS_SANITIZER (dlsym(RTLD_DEFAULT, "__asan_address_is_poisoned") != NULL)
#endif

/* Memcheck replaces malloc() by preloading. Its own test would need its headers at build time. */
static bool has_memcheck(void)
{
    const char *const preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload_memcheck");
}

bool rsd_heap_is_checked(void)
{
    static atomic_int answer = -1;

    if (answer < 0)
        answer = HAS_ADDRESS_SANITIZER || has_memcheck();
    return answer;
}
