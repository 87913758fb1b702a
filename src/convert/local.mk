libinternal_la_SOURCES += \
    src/convert/apply.c src/convert/apply.h \
    src/convert/chain.c src/convert/chain.h \
    src/convert/convert.c \
    src/convert/scaling.c src/convert/scaling.h \
    src/convert/transform.c src/convert/transform.h

pkginclude_HEADERS += include/restride/dlpack.h
