libinternal_la_SOURCES += \
    src/convert/apply.c src/convert/apply.h \
    src/convert/blocks.c src/convert/blocks.h \
    src/convert/chain.c src/convert/chain.h \
    src/convert/quantise.c src/convert/quantise.h \
    src/convert/range.c src/convert/range.h \
    src/convert/scaling.c src/convert/scaling.h \
    src/convert/steps.c src/convert/steps.h \
    src/convert/transform.c src/convert/transform.h \
    src/convert/types.c src/convert/types.h
