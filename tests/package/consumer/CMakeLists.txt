cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(restride 1.0 CONFIG REQUIRED)
add_executable(program program.c)
target_link_libraries(program PRIVATE restride::restride)
add_executable(copy_only copy_only.c)
target_link_libraries(copy_only PRIVATE restride::mlir)
