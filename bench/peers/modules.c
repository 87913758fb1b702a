#include "bench/peers/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/builtin.h"
#include "bench/common.h"

struct text {
    char bytes[4096];
};

__attribute__((format(printf, 1, 2))) static struct text text_of(const char *format, ...)
{
    struct text text;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text.bytes, sizeof text.bytes, format, arguments);
    va_end(arguments);
    return text;
}

/* Runs a line of shell, in which the other two are $1 and $2. */
static bool run(const char *line, const char *first, const char *second)
{
    const char *const arguments[] = {"sh", "-c", line, "sh", first, second, NULL};
    int status;
    pid_t child;

    return posix_spawnp(&child, "sh", NULL, NULL, (char **)arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

/* FNV-1a */
static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Other sources or settings get another directory. */
static uint64_t fingerprint(void)
{
    static const char *const variables[] = {"CXX", "CXXFLAGS", "LDFLAGS", "HPTT", "LLVM_CONFIG"};
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (const struct builtin_file *file = peer_sources; file->name; file++)
        hash = mix(hash, file->text, file->size);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *const value = getenv(variables[i]);
        hash = value ? mix(hash, value, strlen(value) + 1) : mix(hash, "", 1);
    }
    return hash;
}

static void unpack(const char *directory, const struct builtin_file *source)
{
    const struct text path = text_of("%s/%s", directory, source->name),
                      draft = text_of("%s.%ld", path.bytes, (long)getpid());
    struct text parent = path;
    FILE *file;

    if (access(path.bytes, F_OK) == 0)
        return;
    if (!run("mkdir -p -- \"$1\"", dirname(parent.bytes), NULL))
        die("the peers need a directory: set XDG_CACHE_HOME to one that can be written");
    if (!(file = fopen(draft.bytes, "wb")) || fwrite(source->text, source->size, 1, file) != 1 ||
        fclose(file) != 0 || rename(draft.bytes, path.bytes) != 0)
        die("cannot write %s: %s", path.bytes, strerror(errno));
}

const char *modules_directory(void)
{
    static struct text directory;
    const char *const cache = getenv("XDG_CACHE_HOME"), *const home = getenv("HOME");
    const bool has_cache = cache && *cache;

    if (*directory.bytes)
        return directory.bytes;
    if (!has_cache && !home)
        die("the peers need a directory: set XDG_CACHE_HOME or HOME");
#ifdef DEFAULT_HPTT
    setenv("HPTT", DEFAULT_HPTT, false);
#endif
    directory =
        text_of("%s/restride/peers-%016llx", has_cache ? cache : text_of("%s/.cache", home).bytes,
                (unsigned long long)fingerprint());
    for (const struct builtin_file *file = peer_sources; file->name; file++)
        unpack(directory.bytes, file);
    return directory.bytes;
}

void *module_open(const char *name, const char **failure)
{
    static struct text message;
    const char *const directory = modules_directory();
    const struct text path = text_of("%s/%s.so", directory, name);
    const int lock = open(directory, O_RDONLY | O_CLOEXEC);
    /* Python's own extensions need its names. The stock memrefCopy must not replace ours. */
    const int mode = RTLD_NOW | (strcmp(name, "python") == 0 ? RTLD_GLOBAL : RTLD_LOCAL);
    void *module;

    flock(lock, LOCK_EX);
    /* Which Python is meant can change from run to run, so its small module is not kept. */
    module = dlopen(path.bytes, mode | (mode & RTLD_GLOBAL ? RTLD_NOLOAD : 0));
    if (!module) {
        show_step("compiling the peer %s", name);
        if (!run("cd -- \"$1\" && MAKEFLAGS= make -B -f bench/peers/modules.mk $2.so >$2.log 2>&1",
                 directory, name))
            message = text_of("see %s/%s.log", directory, name);
        else if (!(module = dlopen(path.bytes, mode)))
            message = text_of("%s", dlerror());
    }
    close(lock);
    *failure = message.bytes;
    return module;
}
