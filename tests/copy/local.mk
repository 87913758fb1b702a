if HAVE_CMOCKA
copy_tests = tests/copy/in_place tests/copy/kernels tests/copy/layouts tests/copy/planning \
    tests/copy/race
check_PROGRAMS += $(copy_tests)
TESTS += $(copy_tests)

tests_copy_in_place_LDADD = $(TEST_LIBS)
tests_copy_kernels_LDADD = $(TEST_LIBS)
tests_copy_layouts_LDADD = $(TEST_LIBS)
tests_copy_planning_LDADD = $(TEST_LIBS)
tests_copy_race_LDADD = $(TEST_LIBS)
endif
