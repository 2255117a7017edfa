# What the plain test programs share. They do without Criterion, so that every sanitizer, valgrind
# and qemu can run them.
add_library(weft_harness STATIC check.c ledger.c seeds.c)
weft_own_code(weft_harness)
target_include_directories(weft_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_harness PUBLIC Threads::Threads m)
