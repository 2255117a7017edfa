# Adds the test again under each cap on the vector instructions, as NAME.CAP. A cap that is no lower
# than the CPU's best is skipped, since the test has already run with that.
function(weft_test_with_each_vectors name program)
  foreach(cap portable sse2 avx2)
    add_test(NAME ${name}.${cap} COMMAND with_vectors ${cap} $<TARGET_FILE:${program}> ${ARGN})
    set_tests_properties(${name}.${cap} PROPERTIES TIMEOUT 180 SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# Each folder here is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
