if(NOT TARGET weft_sample)
  return()
endif()

add_library(weft_loader OBJECT loader.c)
weft_own_code(weft_loader)
target_link_libraries(weft_loader PUBLIC weft_sample weft_town PRIVATE weft_xxhash)

add_executable(damage damage.c)
weft_own_code(damage)
target_link_libraries(damage PRIVATE weft_loader)
target_compile_definitions(damage PRIVATE VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version-1.checkpoint")
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=thread") # it has one thread
  add_test(NAME damaged_checkpoints COMMAND damage)
  set_tests_properties(damaged_checkpoints PROPERTIES TIMEOUT 180 COST 30)
endif()

# scripts/fuzz builds with this flag.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_loader)
  target_link_libraries(fuzz_loader PRIVATE weft_loader)
  target_link_options(fuzz_loader PRIVATE -fsanitize=fuzzer)
endif()
