/* The library's one use of OpenMP. */
#ifndef RSD_RUN_THREADS_H
#define RSD_RUN_THREADS_H

/* Does one of `parts` even shares of a job, whatever becomes of the others. */
typedef void rsd_part_fn(const void *job, int part, int parts);

/* Does all of a job, and returns how many threads shared it. `worth` is how many its size would
 * keep busy, `most_parts` how many it has room for, and `cap` is the options' cap, or 0. They come
 * apart because a cap may set the size of a team, and a job must not. */
int rsd_run_on_threads(int worth, int most_parts, int cap, rsd_part_fn *run, const void *job);

/* How many threads a large job would get, here and now. */
int rsd_available_threads(void);

#endif
