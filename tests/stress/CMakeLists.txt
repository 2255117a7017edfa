file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(stress ${sources})
weft_own_code(stress)
target_include_directories(stress PRIVATE .)
target_link_libraries(stress PRIVATE weft::weft weft_harness)

add_test(NAME stress COMMAND stress --seed 1 --seeds 10 --patience 100)
set_tests_properties(stress PROPERTIES TIMEOUT 300)
