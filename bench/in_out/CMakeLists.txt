add_executable(in_out_bench main.c)
weft_own_code(in_out_bench)
target_link_libraries(in_out_bench PRIVATE weft::data)
