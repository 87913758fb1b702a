host_scripts = tests/host/late_load.sh tests/host/libomp.sh tests/host/quota.sh tests/host/trace.sh
EXTRA_DIST += $(host_scripts) tests/host/late_load.c tests/host/parallel_copies.mlir
TESTS += $(host_scripts)

# --wrap lets a program stand in for the system's files.
check_PROGRAMS += tests/host/quota_probe
tests_host_quota_probe_LDADD = libinternal.la
tests_host_quota_probe_LDFLAGS = -Wl,--wrap=rsd_cpu_quota

check_PROGRAMS += tests/host/trace_probe
tests_host_trace_probe_LDADD = libinternal.la

if HAVE_CMOCKA
host_tests = \
    tests/host/budget tests/host/headroom tests/host/huge_pages \
    tests/host/payoff tests/host/stack tests/host/teams
check_PROGRAMS += $(host_tests)
TESTS += $(host_tests)

tests_host_budget_LDADD = $(API_TEST_LIBS)
tests_host_budget_LDFLAGS = -Wl,--wrap=rsd_memory_quota,--wrap=rsd_read_system_file,--wrap=madvise
tests_host_headroom_LDADD = $(API_TEST_LIBS)
tests_host_huge_pages_LDADD = $(API_TEST_LIBS)
tests_host_huge_pages_LDFLAGS = -Wl,--wrap=rsd_read_system_file
tests_host_payoff_LDADD = $(API_TEST_LIBS)
tests_host_stack_LDADD = tests/api/libhelpers.la $(COMPOSE_TEST_LIBS)
tests_host_teams_LDADD = $(API_TEST_LIBS)
endif
