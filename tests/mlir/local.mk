# How tests and benchmarks find MLIR, and link programs as the library was linked.
MLIR_ENVIRONMENT = \
    MLIR_BINDIR='$(MLIR_BINDIR)' MLIR_LIBDIR='$(MLIR_LIBDIR)' cross_compiling='$(cross_compiling)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' OPENMP_CFLAGS='$(OPENMP_CFLAGS)'
AM_TESTS_ENVIRONMENT += export $(MLIR_ENVIRONMENT);

MLIR_SHELL_TESTS = \
    tests/mlir/aliases.sh tests/mlir/command.sh tests/mlir/passes.sh tests/mlir/programs.sh \
    tests/mlir/static_link.sh
TESTS += $(MLIR_SHELL_TESTS)
EXTRA_DIST += \
    $(MLIR_SHELL_TESTS) \
    bench/minilm.c \
    bench/minilm.sh \
    bench/mlir_programs.sh \
    tests/data/mlir-types.tsv \
    tests/mlir/copy_only.c \
    tests/mlir/decisions.mlir \
    tests/mlir/lookups.mlir \
    tests/mlir/loops.mlir \
    tests/mlir/lower_packs.mlir \
    tests/mlir/prints.c \
    tests/mlir/programs/attention_heads.mlir \
    tests/mlir/programs/data.mlir \
    tests/mlir/programs/expected.txt \
    tests/mlir/programs/model_dynamic.mlir \
    tests/mlir/programs/model_static.mlir \
    tests/mlir/programs/packs.mlir \
    tests/mlir/programs/slice_collapse.mlir \
    tests/mlir/programs/small_patches.mlir \
    tests/mlir/programs/transpose_copy.mlir \
    tests/mlir/random_aliases.py \
    tests/mlir/random_moves.py \
    tests/mlir/reshape.mlir \
    tests/mlir/savings.mlir \
    tests/mlir/toolchain.sh \
    tests/mlir/view.mlir

.PHONY: bench-minilm bench-mlir
bench-minilm: librestride-mlir.la $(pkglib_LTLIBRARIES)
	@$(MLIR_ENVIRONMENT) srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' \
	    $(SHELL) $(srcdir)/bench/minilm.sh

bench-mlir: librestride-mlir.la $(pkglib_LTLIBRARIES)
	@$(MLIR_ENVIRONMENT) srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' \
	    $(SHELL) $(srcdir)/bench/mlir_programs.sh

if HAVE_CMOCKA
MLIR_TESTS = \
    tests/mlir/buffers \
    tests/mlir/memref_copy \
    tests/mlir/type_ops \
    tests/mlir/type_text \
    tests/mlir/types_table
check_PROGRAMS += $(MLIR_TESTS)
TESTS += $(MLIR_TESTS)

# The runtime is tested as it is installed, on top of librestride.
MLIR_TEST_LIBS = tests/libsupport.la librestride-mlir.la librestride.la $(CMOCKA_LIBS)

tests_mlir_buffers_LDADD = $(MLIR_TEST_LIBS)
tests_mlir_memref_copy_LDADD = $(MLIR_TEST_LIBS)
tests_mlir_type_ops_LDADD = $(TEST_LIBS)
tests_mlir_type_text_LDADD = $(TEST_LIBS)
tests_mlir_types_table_LDADD = $(TEST_LIBS)
endif
