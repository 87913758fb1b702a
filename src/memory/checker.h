#ifndef RSD_MEMORY_CHECKER_H
#define RSD_MEMORY_CHECKER_H

#include <stdbool.h>

/* Whether AddressSanitizer or Valgrind's Memcheck watches this process's heap. The library need not
 * have been built for either. */
bool rsd_heap_is_checked(void);

#endif
