EXTRA_DIST += tests/data/numpy-reshape.tsv

if HAVE_CMOCKA
check_PROGRAMS += tests/api/numpy_reshape
TESTS += tests/api/numpy_reshape

tests_api_numpy_reshape_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_numpy_reshape_LDFLAGS = $(TEST_LDFLAGS)
tests_api_numpy_reshape_LDADD = $(TEST_LIBS)
endif
