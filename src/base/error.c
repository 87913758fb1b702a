#include "src/base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[640];

void rsd_set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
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
