bin_PROGRAMS += src/cli/restride
src_cli_restride_SOURCES = \
    src/cli/arguments.c src/cli/arguments.h \
    src/cli/explain.c src/cli/explain.h \
    src/cli/main.c
src_cli_restride_LDADD = libinternal.la
