#include "src/run/libomp.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

typedef int32_t in_parallel_fn(void *source_location);

/* Both runtimes have omp_in_parallel(), so we ask by a name that libgomp lacks. A weak reference
 * would miss a libomp that is loaded after us, as in mlir-runner. One search for each thread is
 * enough, since a team's workers are younger than their runtime. */
bool rsd_in_libomp_team(void)
{
    static in_parallel_fn *_Atomic found;
    static _Thread_local bool has_searched;
    in_parallel_fn *in_parallel = found;

    if (!in_parallel && !has_searched) {
        void *const symbol = dlsym(RTLD_DEFAULT, "__kmpc_in_parallel");

        has_searched = true;
        memcpy(&in_parallel, &symbol, sizeof symbol);
        if (in_parallel)
            found = in_parallel;
        else
            dlerror(); /* the host must not find our failure there */
    }
    return in_parallel && in_parallel(NULL);
}
