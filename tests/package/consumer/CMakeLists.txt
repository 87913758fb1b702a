cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(RESTRIDE REQUIRED IMPORTED_TARGET restride>=1.0)

add_executable(program program.c)
target_link_libraries(program PRIVATE PkgConfig::RESTRIDE)
