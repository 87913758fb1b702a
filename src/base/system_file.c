#include "src/base/system_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct rsd_system_file rsd_read_system_file(const char *directory, const char *name)
{
    struct rsd_system_file content = {0};

    const int parent = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return content;
    const int file = openat(parent, name, O_RDONLY | O_CLOEXEC);
    close(parent);
    if (file < 0)
        return content;
    if (read(file, content.text, sizeof content.text - 1) > 0)
        content.number = strtoll(content.text, NULL, 10);
    close(file);
    return content;
}
