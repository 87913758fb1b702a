/* Failure messages, one for each thread. */
#ifndef RSD_BASE_ERROR_H
#define RSD_BASE_ERROR_H

#include <restride/restride.h>

/* Sets the message and yields the status. A macro, so that analysers see which status it is. */
#define RSD_FAIL(status, ...) (restride_set_error(__VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define RSD_TRY(call)                                                                              \
    do {                                                                                           \
        const restride_status status_of_call = (call);                                             \
        if (status_of_call != RESTRIDE_OK)                                                         \
            return status_of_call;                                                                 \
    } while (0)

/* Returns from the calling function, naming the argument, if it is NULL. */
#define RSD_REQUIRE(argument)                                                                      \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return RSD_FAIL(RESTRIDE_ERR_ARGUMENT, "%s is NULL", #argument);                       \
    } while (0)

/* Sizes for a message, as "4x6". Use it in place: rsd_shape_text(rank, sizes).text. */
struct rsd_shape_text {
    char text[200];
};
struct rsd_shape_text rsd_shape_text(int rank, const int64_t *sizes);

#endif
