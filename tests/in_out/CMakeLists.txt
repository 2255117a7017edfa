if(NOT TARGET weft::data)
  return()
endif()

add_library(in_out_fixture OBJECT fixture.c)
weft_own_code(in_out_fixture)
target_link_libraries(in_out_fixture PUBLIC weft::data weft_harness)

# A plain program, so that it runs under every sanitizer. With a folder, it writes the files that
# read_back.py checks.
add_executable(in_out main.c checkpoints.c exports.c imports.c)
weft_private_code(in_out)
target_link_libraries(in_out PRIVATE in_out_fixture weft_command_parts weft_xxhash)
target_compile_definitions(in_out PRIVATE DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data")
if(CMAKE_C_FLAGS MATCHES "sanitize=thread") # the rest has one thread
  add_test(NAME in_out COMMAND in_out --threaded)
else()
  add_test(NAME in_out COMMAND in_out)
endif()
set_tests_properties(in_out PROPERTIES TIMEOUT 120)

# scripts/fuzz builds with this flag.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_import ../fuzz/import.c)
  weft_own_code(fuzz_import)
  target_link_libraries(fuzz_import PRIVATE in_out_fixture)
  target_link_options(fuzz_import PRIVATE -fsanitize=fuzzer)
endif()
