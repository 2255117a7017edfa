add_executable(math_speed speed.c)
weft_own_code(math_speed)
target_link_libraries(math_speed PRIVATE weft::weft weft_harness)

weft_need_library(TEST_MPFR mpfr libmpfr-dev "Or configure with -DBUILD_TESTING=OFF.")
foreach(program accuracy derive)
  add_executable(math_${program} ${program}.c)
  weft_private_code(math_${program})
  target_link_libraries(math_${program} PRIVATE weft_harness PkgConfig::TEST_MPFR)
endforeach()
target_link_libraries(math_accuracy PRIVATE weft::weft)

add_test(NAME math.accuracy COMMAND math_accuracy 10000)
add_test(NAME math.tables COMMAND sh -c "\"$0\" | diff - \"$1\""
  $<TARGET_FILE:math_derive> ${PROJECT_SOURCE_DIR}/src/sim/math/tables.c)

# The libraries and the examples' models. The benchmark does call libm, and must be found out.
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh ${CMAKE_C_COMPILER})
set(files)
foreach(target weft weft_jobs weft_json dam_model flock_model grains_model lj_model nbody_model
    plasma_model polymer_model wolves_model)
  if(TARGET ${target})
    list(APPEND files $<TARGET_FILE:${target}>)
  endif()
endforeach()
add_test(NAME math.symbols COMMAND ${symbols} ${files})
add_test(NAME math.symbols_found COMMAND ${symbols} $<TARGET_OBJECTS:math_speed>)
set_tests_properties(math.symbols_found PROPERTIES PASS_REGULAR_EXPRESSION "calls atan2")
set_tests_properties(math.accuracy math.tables math.symbols math.symbols_found PROPERTIES TIMEOUT 120)
