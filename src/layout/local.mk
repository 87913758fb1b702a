libinternal_la_SOURCES += \
    src/layout/shape.c src/layout/shape.h \
    src/layout/strides.c src/layout/strides.h \
    src/layout/tensor.c src/layout/tensor.h \
    src/layout/view.c src/layout/view.h
