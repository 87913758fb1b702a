#include "src/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/machine.h"

/* The limits of a workload file. */
enum { MOST_ROWS = 10000, MOST_BYTES = 16 << 20 };

static char path[PATH_MAX]; /* absolute, since the program may change its directory */
static atomic_bool has_ended;

static void end_trace(const char *cause)
{
    if (!atomic_exchange(&has_ended, true))
        fprintf(stderr, "restride: cannot trace to %s: %s\n", rsd_machine()->trace, cause);
}

static void create_file(void)
{
    const int file = open(rsd_machine()->trace, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct stat status;

    if (file < 0 || fstat(file, &status) != 0 || !realpath(rsd_machine()->trace, path))
        end_trace(strerror(errno));
    else if (!S_ISREG(status.st_mode))
        end_trace("it is not a regular file");
    if (file >= 0)
        close(file);
}

struct contents {
    int lines;
    off_t bytes;
    bool is_trace, has_line, ends_in_newline;
};

/* An editor may have added a byte order mark or CRLF, or dropped the tabs at the end. */
static bool is_same_line(const char *theirs, const char *ours)
{
    size_t length = strlen(ours);

    while (strchr("\t\n", ours[length - 1]))
        length--;
    theirs += strncmp(theirs, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return strncmp(theirs, ours, length) == 0 && strchr("\t\r\n", theirs[length]);
}

static struct contents read_contents(FILE *file, const char *header, const char *line)
{
    struct contents contents = {.ends_in_newline = true};
    char *text = NULL;
    size_t size = 0;

    rewind(file);
    for (ssize_t length; !contents.has_line && (length = getline(&text, &size, file)) > 0;) {
        contents.lines++;
        contents.bytes += length;
        contents.is_trace = contents.is_trace || is_same_line(text, header);
        contents.has_line = is_same_line(text, line);
        contents.ends_in_newline = text[length - 1] == '\n';
    }
    free(text);
    return contents;
}

/* Returns the cause of a failure, or NULL. */
static const char *append(FILE *file, const char *header, const char *line)
{
    const struct contents old = read_contents(file, header, line);

    if (old.has_line)
        return NULL;
    if (!feof(file))
        return strerror(errno);
    if (old.lines && !old.is_trace)
        return "it holds something other than a trace";
    if (old.lines > MOST_ROWS || old.bytes + 1 + (off_t)strlen(line) > MOST_BYTES)
        return "a workload file has at most 10,000 rows and 16 MiB";

    const char *const before = !old.lines ? header : old.ends_in_newline ? "" : "\n";
    if (dprintf(fileno(file), "%s%s", before, line) >= 0)
        return NULL;
    const char *const cause = strerror(errno);
    return ftruncate(fileno(file), old.bytes) == 0 ? cause : "its last row is cut short";
}

void rsd_add_to_trace(const char *header, const char *line)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_file);
    if (has_ended)
        return;

    /* Each call opens it anew, so that the lock keeps out this process's other threads too. */
    FILE *const file = fopen(path, "a+e");
    const char *const cause =
        file && flock(fileno(file), LOCK_EX) == 0 ? append(file, header, line) : strerror(errno);
    if (cause)
        end_trace(cause);
    if (file) {
        flock(fileno(file), LOCK_UN); /* closing would not, if another thread has forked */
        fclose(file);
    }
}
