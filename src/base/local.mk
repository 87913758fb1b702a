libinternal_la_SOURCES += \
    src/base/arithmetic.h \
    src/base/caches.c src/base/caches.h \
    src/base/check.h \
    src/base/clock.h \
    src/base/error.c src/base/error.h \
    src/base/machine.c src/base/machine.h \
    src/base/options.c src/base/options.h \
    src/base/quota.c src/base/quota.h \
    src/base/system_file.c src/base/system_file.h \
    src/base/tuning.c src/base/tuning.h \
    src/base/version.c
