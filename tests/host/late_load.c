/* late_load LIBRARY: forks, and the child loads the library and transposes 4 MiB. If this is built
 * with OpenMP, the parent runs a region first. */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <restride/restride.h>

enum { SIDE = 1024, DEADLINE_SECONDS = 60 };

static bool loads_and_transposes(const char *path)
{
    static int from[SIDE][SIDE], to[SIDE][SIDE];
    const restride_tensor src = {.data = from,
                                 .elem_size = sizeof(int),
                                 .rank = 2,
                                 .sizes = {SIDE, SIDE},
                                 .strides = {1, SIDE}};
    restride_tensor dst = src;
    void *const library = dlopen(path, RTLD_NOW);
    void *const symbol = library ? dlsym(library, "restride_copy") : NULL;
    restride_status (*copy)(const restride_tensor *, const restride_tensor *,
                            const restride_options *);

    memcpy(&copy, &symbol, sizeof symbol);
    dst.data = to;
    dst.strides[0] = SIDE;
    dst.strides[1] = 1;
    for (int k = 0; k < SIDE * SIDE; k++)
        from[k / SIDE][k % SIDE] = k;

    bool right = copy && copy(&dst, &src, NULL) == RESTRIDE_OK;
    for (int k = 0; k < SIDE * SIDE; k++)
        right &= to[k % SIDE][k / SIDE] == k;
    return right;
}

int main(int argc, char **argv)
{
    int members = 0, status;

#ifdef _OPENMP
#pragma omp parallel reduction(+ : members)
#endif
    members++;
    if (argc != 2 || members == 0)
        return 1;

    const pid_t child = fork();
    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        _exit(!loads_and_transposes(argv[1]));
    }
    return child < 0 || waitpid(child, &status, 0) != child || status != 0;
}
