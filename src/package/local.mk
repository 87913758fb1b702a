# What tells other build systems where the installed libraries are.
pkgconfig_DATA = restride.pc restride-mlir.pc
cmakedir = $(libdir)/cmake/restride
cmake_DATA = restrideConfig.cmake restrideConfigVersion.cmake
