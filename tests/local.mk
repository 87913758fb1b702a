# Test programs link the library's objects directly, so they see its internal names, and they get no
# Libtool wrapper script, so an emulator can run them.
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
TEST_LIBS = tests/libsupport.la libinternal.la $(CMOCKA_LIBS)

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT += export srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';
EXTRA_DIST += tests/emulators tests/support/cases.sh

if HAVE_CMOCKA
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = \
    tests/support/isas.c tests/support/isas.h \
    tests/support/layouts.c tests/support/layouts.h \
    tests/support/seed.c \
    tests/support/support.c tests/support/support.h \
    tests/support/tunings.h
else
check_DATA = cmocka-is-missing
cmocka-is-missing:
	@echo "make check needs cmocka (libcmocka-dev on Debian). Install it, and run configure again." >&2
	@exit 1
endif

include tests/api/local.mk
include tests/copy/local.mk
include tests/convert/local.mk
include tests/host/local.mk
include tests/mlir/local.mk
include tests/python/local.mk
include tests/fuzz/local.mk
include tests/package/local.mk
