cmake_minimum_required(VERSION 3.21)
project(sim CXX)

include(FetchContent)
set(WEFT_BUILD_JSON ON) # only if you want weft::json
FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG main)
FetchContent_MakeAvailable(weft)

add_executable(scene ../scene.cpp)
target_compile_features(scene PRIVATE cxx_std_20)
target_link_libraries(scene PRIVATE weft::json)
