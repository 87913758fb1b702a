noinst_PROGRAMS += examples/quickstart examples/runtime examples/transpose

examples_quickstart_LDADD = librestride.la
examples_runtime_LDADD = librestride.la
examples_transpose_LDADD = librestride.la
