bin_PROGRAMS += src/cli/restride
src_cli_restride_SOURCES = \
    src/cli/arguments.c src/cli/arguments.h \
    src/cli/declare.c src/cli/declare.h \
    src/cli/explain.c src/cli/explain.h \
    src/cli/main.c
nodist_src_cli_restride_SOURCES = src/cli/declarations.c
src_cli_restride_LDADD = libinternal.la
dist_man_MANS += src/cli/restride.1

CLEANFILES += src/cli/declarations.c
src/cli/declarations.c: src/mlir/restride.mlir
	$(AM_V_GEN)$(MKDIR_P) src/cli && { \
	  echo '#include "src/cli/declare.h"'; \
	  echo 'const char *const rsd_declarations[] = {'; \
	  sed -n 's/^func.*/"&",/p' src/mlir/restride.mlir; \
	  echo '0};'; \
	} >$@.tmp && mv $@.tmp $@
