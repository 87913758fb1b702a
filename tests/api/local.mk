EXTRA_DIST += tests/api/memory_checkers.sh tests/api/release_probe.c tests/data/numpy-reshape.tsv
TESTS += tests/api/memory_checkers.sh
AM_TESTS_ENVIRONMENT += export CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

if HAVE_CMOCKA
api_tests = \
    tests/api/block_cache \
    tests/api/errors \
    tests/api/numpy_reshape \
    tests/api/ownership \
    tests/api/views
check_PROGRAMS += $(api_tests)
TESTS += $(api_tests)

check_LTLIBRARIES += tests/api/libhelpers.la
tests_api_libhelpers_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_libhelpers_la_SOURCES = tests/api/helpers.c tests/api/helpers.h
API_TEST_LIBS = tests/api/libhelpers.la $(TEST_LIBS)

tests_api_block_cache_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_block_cache_LDFLAGS = $(TEST_LDFLAGS)
tests_api_block_cache_LDADD = $(API_TEST_LIBS)

tests_api_errors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_errors_LDFLAGS = $(TEST_LDFLAGS)
tests_api_errors_LDADD = $(API_TEST_LIBS)

tests_api_numpy_reshape_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_numpy_reshape_LDFLAGS = $(TEST_LDFLAGS)
tests_api_numpy_reshape_LDADD = $(API_TEST_LIBS)

tests_api_ownership_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_ownership_LDFLAGS = $(TEST_LDFLAGS)
tests_api_ownership_LDADD = $(API_TEST_LIBS)

tests_api_views_CPPFLAGS = $(TEST_CPPFLAGS)
tests_api_views_LDFLAGS = $(TEST_LDFLAGS)
tests_api_views_LDADD = $(API_TEST_LIBS)
endif
