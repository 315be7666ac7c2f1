cmake_minimum_required(VERSION 3.20)
project(example C)

find_package(Tessera REQUIRED)
add_executable(example main.c product.c)
target_link_libraries(example PRIVATE Tessera::Tessera)
