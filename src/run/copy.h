/* The engine's two doors. Either tensor may spell its elements as bytes, as restride_convert()
 * allows. Without a conversion they are restride_copy() and restride_plan_copy(). */
#ifndef RSD_RUN_COPY_H
#define RSD_RUN_COPY_H

#include "src/problem/conversion.h"
#include "src/schedule/schedule.h"

restride_status rsd_copy(const restride_tensor *dst, const restride_tensor *src,
                         const struct rsd_conversion *conversion, const restride_options *options);

/* On success the plan owns `conversion`, which is one block from malloc(). */
restride_status rsd_create_plan(restride_plan **out, const restride_tensor *dst,
                                const restride_tensor *src, struct rsd_conversion *conversion,
                                const restride_options *options);

/* What a plan holds in place of a schedule, for a job of several transfers. */
struct rsd_planned_job {
    /* With no parts, it runs all of the job. */
    restride_status (*run)(const struct rsd_planned_job *job, void *dst_data, const void *src_data,
                           int part, int parts);
    void (*destroy)(struct rsd_planned_job *job);
    int parts;
    bool wants_workspace;
    struct rsd_kernel_names kernels;
};

/* On success the plan owns the job. */
restride_status rsd_create_job_plan(restride_plan **out, struct rsd_planned_job *job,
                                    restride_class copy_class, const restride_options *options);

/* On this thread, between sides that share no byte. Axes may have extent 1. A destination
 * that overlaps itself is written in their order. */
void rsd_copy_nest(char *dst, const char *src, const struct rsd_nest *nest,
                   const restride_options *options);

#endif
