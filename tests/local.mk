# Test programs link the library's objects directly, so they see its internal names, and they get no
# Libtool wrapper script, so an emulator can run them.
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
TEST_LIBS = tests/libsupport.la libinternal.la $(CMOCKA_LIBS)

TEST_EXTENSIONS = .sh
LOG_COMPILER = $(SHELL) $(srcdir)/tests/support/cmocka_tap.sh
SH_LOG_COMPILER = $(SHELL)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT += export srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';
EXTRA_DIST += tests/emulators tests/support/cases.sh tests/support/cmocka_tap.sh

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
include tests/compose/local.mk
include tests/host/local.mk
include tests/mlir/local.mk
include tests/python/local.mk
include tests/views/local.mk
include tests/fuzz/local.mk
include tests/package/local.mk
