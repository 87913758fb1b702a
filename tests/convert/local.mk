EXTRA_DIST += \
    tests/convert/.clang-format \
    tests/convert/numpy_round_trip.py \
    tests/convert/numpy_round_trip.sh \
    tests/convert/oracles.py \
    tests/convert/oracles.sh

TESTS += tests/convert/numpy_round_trip.sh tests/convert/oracles.sh
AM_TESTS_ENVIRONMENT += export NUMPY_PYTHON='$(NUMPY_PYTHON)';

if HAVE_DLPACK
# -rpath makes Libtool build a shared object, though nothing installs it.
check_LTLIBRARIES += tests/convert/numpy_bridge.la
tests_convert_numpy_bridge_la_SOURCES = tests/convert/numpy_bridge.c
tests_convert_numpy_bridge_la_CPPFLAGS = $(AM_CPPFLAGS) $(DLPACK_CFLAGS)
tests_convert_numpy_bridge_la_LDFLAGS = -module -avoid-version -rpath $(libdir)
tests_convert_numpy_bridge_la_LIBADD = libinternal.la
endif

if HAVE_CMOCKA
check_LTLIBRARIES += tests/convert/libreference.la
tests_convert_libreference_la_SOURCES = \
    tests/convert/factors.c tests/convert/factors.h \
    tests/convert/operands.c tests/convert/operands.h \
    tests/convert/reference.c tests/convert/reference.h \
    tests/convert/ways.h
CONVERT_TEST_LIBS = tests/convert/libreference.la $(TEST_LIBS) -lm

convert_tests = \
    tests/convert/cases \
    tests/convert/dlpack \
    tests/convert/fields \
    tests/convert/formats \
    tests/convert/layouts \
    tests/convert/numerics \
    tests/convert/packed \
    tests/convert/quantise \
    tests/convert/ranges \
    tests/convert/runs \
    tests/convert/types
check_PROGRAMS += $(convert_tests)
TESTS += $(convert_tests)

tests_convert_cases_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_fields_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_formats_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_layouts_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_numerics_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_packed_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_quantise_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_ranges_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_runs_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_types_LDADD = $(CONVERT_TEST_LIBS)
tests_convert_dlpack_CPPFLAGS = $(AM_CPPFLAGS) $(DLPACK_CFLAGS)
tests_convert_dlpack_LDADD = $(API_TEST_LIBS)
endif
