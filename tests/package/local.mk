package_tests = \
    tests/package/configure.sh \
    tests/package/docs.sh \
    tests/package/float_flags.sh \
    tests/package/interface.sh
TESTS += $(package_tests)
EXTRA_DIST += $(package_tests) tests/package/abi tests/package/consumer tests/package/installed.sh

AM_TESTS_ENVIRONMENT += \
    export CXX='$(CXX)' NM='$(NM)' DLPACK_CFLAGS='$(DLPACK_CFLAGS)' PKG_CONFIG='$(PKG_CONFIG)';

installcheck-local:
	@$(AM_TESTS_ENVIRONMENT) version='$(VERSION)' bindir='$(bindir)' libdir='$(libdir)' \
	    includedir='$(includedir)' mandir='$(mandir)' docdir='$(docdir)' \
	    pkgconfigdir='$(pkgconfigdir)' $(SHELL) $(srcdir)/tests/package/installed.sh
