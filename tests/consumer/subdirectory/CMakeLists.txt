cmake_minimum_required(VERSION 3.21)
project(sim C)

add_subdirectory(weft)
add_executable(sim ../sim.c)
target_link_libraries(sim PRIVATE weft::weft)
