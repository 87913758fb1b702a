libinternal_la_SOURCES += \
    src/in_place/blocks.c src/in_place/blocks.h \
    src/in_place/cycles.c src/in_place/cycles.h \
    src/in_place/in_place.c src/in_place/in_place.h \
    src/in_place/permute.c src/in_place/permute.h \
    src/in_place/reorder.c \
    src/in_place/shift.c src/in_place/shift.h \
    src/in_place/tiles.c src/in_place/tiles.h \
    src/in_place/worth.h
