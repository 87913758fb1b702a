libinternal_la_SOURCES += \
    src/convert/convert.c \
    src/convert/pipeline.c src/convert/pipeline.h \
    src/convert/scaling.c src/convert/scaling.h \
    src/convert/transform.c src/convert/transform.h

pkginclude_HEADERS += include/restride/dlpack.h

include kernels/convert/local.mk
