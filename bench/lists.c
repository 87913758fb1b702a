#include "bench/lists.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/builtin.h"
#include "bench/common.h"

#define MAX_FILE_SIZE ((size_t)(16 * MIB))

static void read_file(struct workloads *out, const char *path)
{
    FILE *file = fopen(path, "rb");
    char *text = resize(NULL, MAX_FILE_SIZE + 1, 1);
    size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

    if (!file || ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (size > MAX_FILE_SIZE)
        die("%s is larger than %zu MiB", path, MAX_FILE_SIZE >> 20);
    if (!workloads_parse(out, text, size))
        die("%s: %s", path, out->error);
    free(text);
}

/* The list that `name` stands for, or NULL. A file of that name goes first. */
static const struct builtin_file *find_builtin(const char *name)
{
    struct stat status;

    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))
        return NULL;
    for (const struct builtin_file *list = builtin_lists; list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

void list_load(struct workloads *out, const char *name)
{
    const struct builtin_file *list = name ? find_builtin(name) : &builtin_lists[0];

    if (!list)
        read_file(out, name);
    else if (!workloads_parse(out, (const char *)list->text, list->size))
        die("the built-in list %s: %s", list->name, out->error);
}
