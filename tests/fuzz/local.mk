# libFuzzer targets, built only by name. They need CC=clang and -fsanitize=fuzzer-no-link.
EXTRA_DIST += tests/fuzz/input.h tests/fuzz/seeds

if HAVE_CMOCKA
EXTRA_PROGRAMS += tests/fuzz/conversion
tests_fuzz_conversion_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_conversion_LDADD = $(CONVERT_TEST_LIBS)

EXTRA_PROGRAMS += tests/fuzz/assemble
tests_fuzz_assemble_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_assemble_LDADD = $(COMPOSE_TEST_LIBS)
endif

EXTRA_PROGRAMS += tests/fuzz/descriptors
tests_fuzz_descriptors_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_descriptors_LDADD = libinternal.la

EXTRA_PROGRAMS += tests/fuzz/type_parser
tests_fuzz_type_parser_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_type_parser_LDADD = libinternal.la

EXTRA_PROGRAMS += tests/fuzz/workloads
tests_fuzz_workloads_SOURCES = \
    tests/fuzz/workloads.c bench/common.c bench/nest.c bench/reference.c bench/workloads.c
tests_fuzz_workloads_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_workloads_LDADD = libinternal.la

CLEANFILES += $(EXTRA_PROGRAMS)
