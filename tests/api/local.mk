api_scripts = tests/api/examples.sh tests/api/memory_checkers.sh
EXTRA_DIST += $(api_scripts) tests/api/release_probe.c tests/data/numpy-reshape.tsv
TESTS += $(api_scripts)

if HAVE_CMOCKA
api_tests = \
    tests/api/assembling \
    tests/api/block_cache \
    tests/api/copy_rules \
    tests/api/edge_cases \
    tests/api/errors \
    tests/api/numpy_reshape \
    tests/api/out_of_memory \
    tests/api/ownership \
    tests/api/views
# Apart, so that a sanitizer or an emulator can run some and not others.
api_tests += \
    tests/api/forks \
    tests/api/huge \
    tests/api/threads
check_PROGRAMS += $(api_tests)
TESTS += $(api_tests)

check_LTLIBRARIES += tests/api/libhelpers.la
tests_api_libhelpers_la_SOURCES = \
    tests/api/helpers.c tests/api/helpers.h \
    tests/api/workload.c tests/api/workload.h
API_TEST_LIBS = tests/api/libhelpers.la $(TEST_LIBS)

tests_api_assembling_LDADD = $(API_TEST_LIBS)
tests_api_block_cache_LDADD = $(API_TEST_LIBS)
tests_api_copy_rules_LDADD = $(API_TEST_LIBS)
tests_api_edge_cases_LDADD = $(API_TEST_LIBS)
tests_api_errors_LDADD = $(API_TEST_LIBS)
tests_api_numpy_reshape_LDADD = $(API_TEST_LIBS)
tests_api_out_of_memory_LDADD = $(API_TEST_LIBS)
tests_api_ownership_LDADD = $(API_TEST_LIBS)
tests_api_views_LDADD = $(API_TEST_LIBS)
tests_api_forks_LDADD = $(API_TEST_LIBS)
tests_api_huge_LDADD = $(API_TEST_LIBS)
tests_api_threads_LDADD = $(API_TEST_LIBS)

# --wrap reaches only what is linked statically.
tests_api_out_of_memory_SOURCES = tests/api/out_of_memory.c src/mlir/descriptor.c
tests_api_out_of_memory_CPPFLAGS = $(AM_CPPFLAGS)
tests_api_out_of_memory_LDFLAGS = \
    -Wl,--wrap=malloc,--wrap=calloc,--wrap=posix_memalign,--wrap=aligned_alloc \
    -Wl,--wrap=free,--wrap=mmap,--wrap=munmap
endif
