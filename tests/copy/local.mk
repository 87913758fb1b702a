if HAVE_CMOCKA
copy_tests = tests/copy/kernels tests/copy/layouts tests/copy/planning
check_PROGRAMS += $(copy_tests)
TESTS += $(copy_tests)

tests_copy_kernels_SOURCES = tests/copy/kernels.c tests/copy/isas.c tests/copy/isas.h
tests_copy_kernels_LDADD = $(TEST_LIBS)

tests_copy_layouts_SOURCES = tests/copy/layouts.c tests/copy/isas.c tests/copy/isas.h
tests_copy_layouts_LDADD = $(TEST_LIBS)

tests_copy_planning_SOURCES = tests/copy/planning.c
tests_copy_planning_LDADD = $(TEST_LIBS)
endif
