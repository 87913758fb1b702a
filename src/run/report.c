#include "src/run/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "src/base/options.h"

double rsd_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

void rsd_print_report(const struct rsd_report *report, const restride_options *options)
{
    static const char *const classes[] = {"contiguous", "inner-contiguous", "general"};

    fprintf(stderr,
            "restride: class=%s kernel=%s isa=%s threads=%d bytes=%" PRId64 " time=%.3fus\n",
            classes[report->copy_class], report->kernels, rsd_isa_name(rsd_options_isa(options)),
            report->threads, report->bytes, rsd_microseconds() - report->start);
}
