#include "src/types/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <restride/memref_type.h>

void rsd_append(struct rsd_text *text, const char *format, ...)
{
    const size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;

    va_start(arguments, format);
    text->length +=
        (size_t)vsnprintf(room ? text->chars + text->length : NULL, room, format, arguments);
    va_end(arguments);
}

void rsd_append_numbers(struct rsd_text *text, int count, const int64_t *numbers,
                        const char *separator)
{
    for (int k = 0; k < count; k++) {
        if (numbers[k] == RESTRIDE_DYNAMIC)
            rsd_append(text, "%s?", k ? separator : "");
        else
            rsd_append(text, "%s%" PRId64, k ? separator : "", numbers[k]);
    }
}

void rsd_mark_if_cut(struct rsd_text *text)
{
    if (text->length >= text->capacity)
        memcpy(text->chars + text->capacity - sizeof "...", "...", sizeof "...");
}

struct rsd_brief rsd_sizes_text(int rank, const int64_t *sizes)
{
    struct rsd_brief brief = {"a scalar"};
    struct rsd_text text = RSD_TEXT_IN(brief.text);

    rsd_append_numbers(&text, rank, sizes, "x");
    rsd_mark_if_cut(&text);
    return brief;
}

struct rsd_brief rsd_number_text(int64_t number)
{
    return rsd_sizes_text(1, &number);
}
