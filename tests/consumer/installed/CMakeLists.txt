cmake_minimum_required(VERSION 3.21)
project(sim C CXX)

find_package(weft 1.0 REQUIRED)
add_executable(sim ../sim.c)
target_link_libraries(sim PRIVATE weft::weft)
target_link_libraries(sim PRIVATE weft::reproducible)

add_executable(pool ../pool.c)
target_link_libraries(pool PRIVATE weft::jobs)

find_package(weft 1.0 REQUIRED COMPONENTS json)
add_executable(scene ../scene.cpp)
target_compile_features(scene PRIVATE cxx_std_20)
target_link_libraries(scene PRIVATE weft::json)

find_package(weft 1.1 REQUIRED COMPONENTS data)
add_executable(table ../table.c)
target_link_libraries(table PRIVATE weft::data)
