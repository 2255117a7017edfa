file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(stress ${sources})
weft_own_code(stress)
target_include_directories(stress PRIVATE .)
target_link_libraries(stress PRIVATE weft::weft weft_harness)

# Seed 25 makes a large world, which takes too long under a sanitizer.
if(CMAKE_C_FLAGS MATCHES "sanitize=")
  set(seeds 6)
else()
  set(seeds 25)
endif()
add_test(NAME stress COMMAND stress --seed 1 --seeds ${seeds} --patience 100)
set_tests_properties(stress PROPERTIES TIMEOUT 300)
