EXTRA_DIST += pyproject.toml setup.py python/NOTICE python/restride tools/build-wheels

# setup.py builds this target, and so does make check. Nothing here installs it.
if HAVE_PYTHON_HEADERS
check_LTLIBRARIES += python/_core.la
endif
python__core_la_SOURCES = \
    python/core/arrays.c \
    python/core/assemble.c \
    python/core/calls.c \
    python/core/casts.c \
    python/core/convert.c \
    python/core/copy.c \
    python/core/core.h \
    python/core/entries.c \
    python/core/formats.c \
    python/core/join.c \
    python/core/memory.c \
    python/core/module.c \
    python/core/outliers.c \
    python/core/packed.c \
    python/core/shortcuts.c \
    python/core/tensors.c \
    python/core/tensors.h
python__core_la_CPPFLAGS = $(AM_CPPFLAGS) $(PYTHON_CPPFLAGS)
# NumPy's API is a table of object pointers that stand for functions.
python__core_la_CFLAGS = $(AM_CFLAGS) -Wno-pedantic -fno-plt
python__core_la_LDFLAGS = \
    -module -avoid-version -rpath $(libdir) -export-symbols-regex '^PyInit_' $(RESIDENT_LDFLAGS)
python__core_la_LIBADD = libinternal.la
