/* Building text in a fixed buffer, with numbers that may be `?`. */
#ifndef RSD_TYPES_TEXT_H
#define RSD_TYPES_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* As with snprintf(), `length` goes on counting when the buffer is full. */
struct rsd_text {
    char *chars;
    size_t capacity, length;
};

#define RSD_TEXT_IN(array) ((struct rsd_text){(array), sizeof(array), 0})

__attribute__((format(printf, 2, 3))) void rsd_append(struct rsd_text *text, const char *format,
                                                      ...);

void rsd_append_numbers(struct rsd_text *text, int count, const int64_t *numbers,
                        const char *separator);

/* For a message. Use them in place: rsd_number_text(size).text. A long one ends in "...". */
struct rsd_brief {
    char text[200];
};
struct rsd_brief rsd_number_text(int64_t number);
struct rsd_brief rsd_sizes_text(int rank, const int64_t *sizes);
void rsd_mark_if_cut(struct rsd_text *text);

#endif
