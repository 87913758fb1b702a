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
    const struct rsd_problem problem = rsd_copy_problem(dst, src, NULL, NULL);

    RSD_REQUIRE(out);
    RSD_TRY(rsd_check_problem(&problem));
    *out = rsd_classify(&problem);
    return RESTRIDE_OK;
}
