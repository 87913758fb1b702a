/* The one function of <restride/dlpack.h> that is not inline. It is declared again here, so that
 * the library builds without DLPack's header. */
#include <stdarg.h>
#include <stdio.h>

#include "src/base/error.h"

RESTRIDE_API __attribute__((format(printf, 1, 2))) void
restride_dlpack_set_error(const char *format, ...);

void restride_dlpack_set_error(const char *format, ...)
{
    char message[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    rsd_set_error("%s", message);
}
