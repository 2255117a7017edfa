# A plain program and scripts, so that they run under every sanitizer.
function(add_cpp_test name)
  add_test(NAME cpp.${name} COMMAND ${ARGN})
  set_tests_properties(cpp.${name} PROPERTIES TIMEOUT 120)
endfunction()

add_executable(cpp_test main.cpp from_c.c)
weft_own_code(cpp_test)
target_compile_features(cpp_test PRIVATE cxx_std_20)
# Optimising it would take far longer than running it does.
target_compile_options(cpp_test PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O0 -g1 -Wno-missing-field-initializers>)
target_link_libraries(cpp_test PRIVATE weft::weft weft_harness)
add_cpp_test(all cpp_test ${CMAKE_CURRENT_BINARY_DIR}/boxes.checkpoint)

if(NOT TARGET asteroids)
  return()
endif()
target_compile_definitions(cpp_test PRIVATE WITH_ASTEROIDS)
target_link_libraries(cpp_test PRIVATE asteroids_model)
add_cpp_test(asteroids ${CMAKE_CURRENT_SOURCE_DIR}/asteroids.sh $<TARGET_FILE_DIR:asteroids>)

# The sanitizers' libraries would need their flags.
if(WEFT_INSTALL AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  add_cpp_test(alone ${CMAKE_CURRENT_SOURCE_DIR}/alone.sh $<TARGET_FILE_DIR:asteroids>
    ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()
