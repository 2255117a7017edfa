# What the plain test programs share. They do without Criterion, so that every sanitizer, valgrind
# and qemu can run them.
add_library(weft_harness STATIC check.c ledger.c seeds.c)
weft_own_code(weft_harness)
target_include_directories(weft_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_harness PUBLIC Threads::Threads m)

add_executable(with_vectors with_vectors.c)
weft_own_code(with_vectors)
target_link_libraries(with_vectors PRIVATE weft::weft weft_harness)

# Ranks as threads of one process.
add_library(weft_thread_ranks STATIC ranks.c)
weft_own_code(weft_thread_ranks)
target_include_directories(weft_thread_ranks PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft_thread_ranks PUBLIC weft::weft weft_harness)
