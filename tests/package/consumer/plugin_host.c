/* Runs program.c as ./plugin.so, closes it, and lives on for a while. It has no OpenMP itself. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int main(void)
{
    void *const plugin = dlopen("./plugin.so", RTLD_NOW);
    void *const symbol = plugin ? dlsym(plugin, "run_plugin") : NULL;
    int (*run)(void);

    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    memcpy(&run, &symbol, sizeof symbol);
    if (run() != 0 || dlclose(plugin) != 0)
        return 1;
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    puts("closed");
    return 0;
}
