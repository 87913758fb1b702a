#include <restride/restride.h>

const char *restride_version(void)
{
    return RESTRIDE_VERSION;
}
