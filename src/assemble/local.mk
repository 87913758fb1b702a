libinternal_la_SOURCES += \
    src/assemble/assemble.c src/assemble/assemble.h \
    src/assemble/bands.c src/assemble/bands.h \
    src/assemble/builder.c src/assemble/builder.h \
    src/assemble/calls.c \
    src/assemble/channel_map.c src/assemble/channel_map.h \
    src/assemble/channels.c src/assemble/channels.h \
    src/assemble/check.c src/assemble/check.h \
    src/assemble/group.c src/assemble/group.h \
    src/assemble/kept.c src/assemble/kept.h \
    src/assemble/names.c \
    src/assemble/padding.c src/assemble/padding.h \
    src/assemble/pieces.c \
    src/assemble/program.h \
    src/assemble/recent.c src/assemble/recent.h \
    src/assemble/request.h \
    src/assemble/run.c src/assemble/run.h \
    src/assemble/run_indices.c \
    src/assemble/sharing.c src/assemble/sharing.h \
    src/assemble/shortcut.c src/assemble/shortcut.h \
    src/assemble/slices.c src/assemble/slices.h
