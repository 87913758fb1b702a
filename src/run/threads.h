/* The library's one use of OpenMP. */
#ifndef RSD_RUN_THREADS_H
#define RSD_RUN_THREADS_H

/* How many threads a region started here and now would get. */
int rsd_available_threads(void);

/* Calls run(job, part, parts) once for each part, on up to `threads` threads. Returns `parts`. */
int rsd_run_parallel(int threads, void (*run)(const void *job, int part, int parts),
                     const void *job);

#endif
