# The pinned scenes and the examples' models as a user would build them, for ./dev machines: with the
# compiler's defaults, and nothing but weft::reproducible to keep their arithmetic the same.
cmake_minimum_required(VERSION 3.21)
project(pinned_as_user LANGUAGES C)
add_subdirectory(../../.. weft)

file(GLOB sources CONFIGURE_DEPENDS ../*.c)
add_executable(pinned ${sources} ../../harness/check.c)
target_include_directories(pinned PRIVATE ../..)
target_link_libraries(pinned PRIVATE weft::weft weft::reproducible)

set(examples ${weft_SOURCE_DIR}/examples)
set(models dam epidemic flock grains lj nbody polymer wolves)
list(TRANSFORM models REPLACE .+ ${examples}/\\0/model.c)
add_executable(models models.c ${models} ${examples}/nbody/setups.c ../../harness/check.c)
target_include_directories(models PRIVATE ../.. ${examples})
target_link_libraries(models PRIVATE weft::weft weft::reproducible m)
