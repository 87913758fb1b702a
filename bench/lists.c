/* Workloads by the name that a user gives. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/workloads.h"

static void read_file(struct workloads *out, const char *path)
{
    const size_t most = (size_t)(16 * MIB);
    FILE *const file = fopen(path, "rb");
    char *const text = resize(NULL, most + 1, 1);
    const size_t size = file ? fread(text, 1, most + 1, file) : 0;

    if (!file || ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (size > most)
        die("%s is larger than %zu MiB", path, most >> 20);
    if (!workloads_parse(out, text, size))
        die("%s: %s", path, out->error);
    free(text);
}

void workloads_load(struct workloads *out, const char *name)
{
    const struct builtin_list *list = builtin_lists;
    struct stat status;

    while (name && list->name && strcmp(list->name, name) != 0)
        list++;
    if (name && (!list->name || (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))))
        read_file(out, name);
    else if (!workloads_parse(out, (const char *)list->text, list->size))
        die("the built-in list %s: %s", list->name, out->error);
}
