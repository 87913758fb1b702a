EXTRA_DIST += tests/compose/.clang-format

if HAVE_CMOCKA
check_LTLIBRARIES += tests/compose/libtrial.la
tests_compose_libtrial_la_SOURCES = \
    tests/compose/arguments.c \
    tests/compose/check.c \
    tests/compose/memory.c \
    tests/compose/naive.c \
    tests/compose/shapes.c \
    tests/compose/trial.h \
    tests/compose/ways.c
COMPOSE_TEST_LIBS = tests/compose/libtrial.la $(CONVERT_TEST_LIBS)

compose_tests = \
    tests/compose/cases tests/compose/decisions tests/compose/errors tests/compose/frugality \
    tests/compose/random
check_PROGRAMS += $(compose_tests)
TESTS += $(compose_tests)

tests_compose_cases_LDADD = $(API_TEST_LIBS)
tests_compose_errors_LDADD = $(API_TEST_LIBS)

# --wrap lets them see what the library allocates, and what the solvers choose.
tests_compose_decisions_LDADD = $(API_TEST_LIBS)
tests_compose_decisions_LDFLAGS = -Wl,--wrap=rsd_run_phases
tests_compose_frugality_LDADD = $(API_TEST_LIBS)
tests_compose_frugality_LDFLAGS = -Wl,--wrap=malloc,--wrap=free
tests_compose_random_SOURCES = tests/compose/random.c tests/compose/routes.c tests/compose/routes.h
tests_compose_random_LDADD = $(COMPOSE_TEST_LIBS)
tests_compose_random_LDFLAGS = -Wl,--wrap=rsd_build_node,--wrap=rsd_solve_bands,--wrap=rsd_run_phases
endif
