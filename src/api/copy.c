#include "src/base/error.h"
#include "src/problem/check.h"
#include "src/run/run.h"

restride_status restride_copy(const restride_tensor *dst, const restride_tensor *src,
                              const restride_options *options)
{
    return rsd_run_copy(dst, src, NULL, options);
}

restride_status restride_classify(restride_class *out, const restride_tensor *dst,
                                  const restride_tensor *src)
{
    struct rsd_problem problem;

    RSD_REQUIRE(out);
    rsd_start_problem(&problem, dst, src, NULL);
    RSD_TRY(rsd_check_problem(&problem));
    *out = rsd_classify(&problem);
    return RESTRIDE_OK;
}
