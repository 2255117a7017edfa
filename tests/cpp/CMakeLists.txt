# Plain programs and scripts, so that they run under every sanitizer.
function(cpp_test name)
  add_test(NAME cpp.${name} COMMAND ${ARGN})
  set_tests_properties(cpp.${name} PROPERTIES TIMEOUT 120)
endfunction()

function(cpp_test_program name)
  add_executable(cpp_${name}_test ${ARGN})
  weft_own_code(cpp_${name}_test)
  target_compile_features(cpp_${name}_test PRIVATE cxx_std_20)
  # Optimising these would take far longer than running them does.
  target_compile_options(cpp_${name}_test PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-O0 -Wno-missing-field-initializers>)
endfunction()

cpp_test_program(layer layer.cpp from_c.c)
target_link_libraries(cpp_layer_test PRIVATE weft::weft weft_harness)
cpp_test(layer cpp_layer_test ${CMAKE_CURRENT_BINARY_DIR}/boxes.checkpoint)

if(NOT TARGET asteroids)
  return()
endif()
cpp_test_program(asteroids asteroids.cpp)
target_link_libraries(cpp_asteroids_test PRIVATE asteroids_model)
cpp_test(asteroids cpp_asteroids_test)
cpp_test(asteroids_program ${CMAKE_CURRENT_SOURCE_DIR}/asteroids.sh $<TARGET_FILE_DIR:asteroids>)

# The sanitizers' libraries would need their flags.
if(WEFT_INSTALL AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  cpp_test(alone ${CMAKE_CURRENT_SOURCE_DIR}/alone.sh $<TARGET_FILE_DIR:asteroids>
    ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()
