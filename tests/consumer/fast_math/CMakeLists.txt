# A parent project whose flags would harm Weft. More come in CMAKE_C_FLAGS.
cmake_minimum_required(VERSION 3.21)
project(sim C)

# CMake would drop a second, plain -fno-fast-math. clang warns of this one.
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-fast-math>)
add_compile_options(-ffast-math -ffinite-math-only -fvisibility=hidden)
add_link_options(-ffast-math)
set(BUILD_SHARED_LIBS ON)
set(WEFT_BUILD_JSON ON)
set(WEFT_STRICT ON)
add_subdirectory(../subdirectory/weft weft)

add_executable(exact ../exact.c)
target_link_libraries(exact PRIVATE weft::json)
target_compile_options(exact PRIVATE -O0 "SHELL:-w -fno-fast-math")
target_link_options(exact PRIVATE -O0 -fno-fast-math -fno-unsafe-math-optimizations)
