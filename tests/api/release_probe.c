/* For memory_checkers.sh: release_probe clean|after-release|overrun BYTES */
#include <stdlib.h>
#include <string.h>

#include <restride/restride.h>

int main(int argc, char **argv)
{
    restride_tensor first, second;

    if (argc != 3)
        return 2;
    const int64_t size = strtoll(argv[2], NULL, 10);
    if (restride_allocate(&first, 1, 1, &size, NULL) != RESTRIDE_OK)
        return 2;

    volatile char *const data = first.data;
    data[strcmp(argv[1], "overrun") == 0 ? size : size - 1] = 1;
    restride_release(&first);

    /* A cache would hand out the same block again, and hide the fault. */
    if (restride_allocate(&second, 1, 1, &size, NULL) != RESTRIDE_OK)
        return 2;
    if (strcmp(argv[1], "after-release") == 0)
        data[size / 2] = 2;
    restride_release(&second);
    return 0;
}
