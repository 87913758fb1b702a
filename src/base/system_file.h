/* The short text files in which Linux describes the machine. Other systems simply lack them. */
#ifndef RSD_BASE_SYSTEM_FILE_H
#define RSD_BASE_SYSTEM_FILE_H

#include <stdint.h>

struct rsd_system_file {
    char text[128]; /* how it starts; empty if it cannot be read */
    int64_t number; /* the number that it starts with, or 0 */
};

struct rsd_system_file rsd_read_system_file(const char *directory, const char *name);

#endif
