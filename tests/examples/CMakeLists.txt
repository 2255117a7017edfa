# Plain programs and scripts, so that they run under every sanitizer.
function(example_test name)
  add_test(NAME examples.${name} COMMAND ${ARGN})
  set_tests_properties(examples.${name} PROPERTIES TIMEOUT 120)
endfunction()

function(example_test_program name library)
  add_executable(${name}_test ${name}.c)
  weft_own_code(${name}_test)
  target_link_libraries(${name}_test PRIVATE example_checks ${library})
  example_test(${name} ${name}_test)
endfunction()

add_library(example_checks STATIC check.c)
weft_own_code(example_checks)
target_link_libraries(example_checks PUBLIC weft::weft m)

example_test_program(drawing weft::weft)
if(NOT WEFT_BUILD_EXAMPLES)
  return()
endif()

foreach(name nbody lj dam grains plasma polymer flock wolves epidemic)
  example_test_program(${name} ${name}_model)
endforeach()
# These are long runs, of code that the others take through the sanitizers.
if(CMAKE_BUILD_TYPE MATCHES "^Rel")
  example_test(lj_benchmark lj_test benchmark)
  example_test(dam_rest dam_test rest)
  example_test(polymer_melt polymer_test melt)
  example_test(wolves_cycles wolves_test cycles)
endif()

# The pinned scenes take each version of the vector loops through the sanitizers.
if(CMAKE_BUILD_TYPE MATCHES "^Rel")
  foreach(name lj dam grains plasma polymer)
    weft_test_with_each_vectors(examples.${name} ${name}_test)
  endforeach()
endif()

# The sanitizers' libraries would need their flags.
if(WEFT_INSTALL AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  example_test(alone ${CMAKE_CURRENT_SOURCE_DIR}/alone.sh $<TARGET_FILE_DIR:nbody>
    ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
endif()

if(TARGET weft::json)
  set(scenes scenes)
endif()
foreach(name files options resume ${scenes})
  example_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh $<TARGET_FILE_DIR:nbody>)
endforeach()
example_test(command ${CMAKE_CURRENT_SOURCE_DIR}/command.sh $<TARGET_FILE_DIR:nbody> $<TARGET_FILE:weft_command>)
