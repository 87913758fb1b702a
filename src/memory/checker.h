#ifndef RSD_MEMORY_CHECKER_H
#define RSD_MEMORY_CHECKER_H

#include <stdbool.h>

/* Whether AddressSanitizer or Valgrind watches this process's heap. */
bool rsd_heap_is_checked(void);

#endif
