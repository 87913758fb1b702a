noinst_PROGRAMS += examples/image_pipeline examples/quickstart examples/runtime examples/transpose
EXTRA_DIST += examples/int4_checkpoint.py

examples_image_pipeline_LDADD = librestride.la
examples_quickstart_LDADD = librestride.la
examples_runtime_LDADD = librestride.la
examples_transpose_LDADD = librestride.la
