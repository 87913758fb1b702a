pkginclude_HEADERS += include/restride/memref_type.h

libinternal_la_SOURCES += \
    src/types/groups.c src/types/groups.h \
    src/types/op.c src/types/op.h \
    src/types/outlook.c src/types/outlook.h \
    src/types/parse.c src/types/parse.h \
    src/types/parse_affine_map.c \
    src/types/parse_element.c \
    src/types/scanner.c src/types/scanner.h \
    src/types/text.c src/types/text.h \
    src/types/type.c src/types/type.h
