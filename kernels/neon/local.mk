if HAVE_NEON
libinternal_la_SOURCES += kernels/neon/neon.c kernels/neon/channels.h kernels/neon/vec.h
endif
