/* The file that RESTRIDE_TRACE names, which threads and processes share. */
#ifndef RSD_TRACE_FILE_H
#define RSD_TRACE_FILE_H

/* Appends a line unless the file has it, after the header if the file is empty. Both end in a
 * newline. The first failure prints its cause and ends the trace, and the file stays as it was. */
void rsd_add_to_trace(const char *header, const char *line);

#endif
