/* restride-bench --tune. It alone reaches past the library's public interface, since a process
 * reads RESTRIDE_TUNING once, and fair timing needs tunings that take turns on the same memory. */
#ifndef BENCH_TUNE_TUNE_H
#define BENCH_TUNE_TUNE_H

/* Searches on every other row, confirms on the rest, and prints the result as a shell script. */
void tune_run(void);

#endif
