/* The line that RESTRIDE_VERBOSE prints for each call. */
#ifndef RSD_RUN_REPORT_H
#define RSD_RUN_REPORT_H

#include <restride/restride.h>

struct rsd_report {
    restride_class copy_class;
    const char *kernels;
    int threads;
    int64_t bytes;
    double start; /* by rsd_microseconds() */
};

double rsd_microseconds(void);
void rsd_print_report(const struct rsd_report *report, const restride_options *options);

#endif
