#include "src/base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[640];

void restride_set_error(const char *format, ...)
{
    char draft[sizeof message]; /* an argument may be the old message */
    va_list arguments;

    va_start(arguments, format);
    if (!format || vsnprintf(draft, sizeof draft, format, arguments) < 0)
        draft[0] = '\0';
    va_end(arguments);
    memcpy(message, draft, strlen(draft) + 1);
}

const char *restride_last_error(void)
{
    return message;
}

struct rsd_shape_text rsd_shape_text(int rank, const int64_t *sizes)
{
    struct rsd_shape_text shape = {"a scalar"};
    size_t length = 0;

    for (int k = 0; k < rank && length < sizeof shape.text; k++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                                   k ? "x" : "", sizes[k]);
    if (length >= sizeof shape.text)
        memcpy(shape.text + sizeof shape.text - sizeof "...", "...", sizeof "...");
    return shape;
}
