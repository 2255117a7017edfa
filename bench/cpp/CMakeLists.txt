enable_language(CXX)

add_executable(bench_cpp EXCLUDE_FROM_ALL main.cpp loops.c)
weft_own_code(bench_cpp)
target_compile_features(bench_cpp PRIVATE cxx_std_20)
target_compile_options(bench_cpp PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
# Where so short a loop happens to lie would otherwise change its time by a quarter.
target_compile_options(bench_cpp PRIVATE -falign-loops=64)
target_link_libraries(bench_cpp PRIVATE weft::weft)
