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
file(GLOB models RELATIVE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/examples/*/model.c*)
list(TRANSFORM models REPLACE /model.c.* _model)
set(files)
foreach(target weft weft_jobs weft_json weft_data ${models})
  if(TARGET ${target})
    list(APPEND files $<TARGET_FILE:${target}>)
  endif()
endforeach()
add_test(NAME math.symbols COMMAND ${symbols} ${files})
add_test(NAME math.symbols_found COMMAND ${symbols} $<TARGET_OBJECTS:math_speed>)
set_tests_properties(math.symbols_found PROPERTIES PASS_REGULAR_EXPRESSION "calls atan2")
set_tests_properties(math.accuracy math.tables math.symbols math.symbols_found PROPERTIES TIMEOUT 120)

# weft::reproducible keeps a user's code from fusing, whatever the CPU has.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_library(math_rotations OBJECT rotations.c)
  target_compile_options(math_rotations PRIVATE -march=skylake-avx512 -mprefer-vector-width=512)
  target_link_libraries(math_rotations PRIVATE weft::reproducible)
  add_test(NAME math.unfused COMMAND sh -c "objdump -d \"$@\" | grep -oE 'vmulpd|vfn?m(add|sub)' | sort -u"
    sh $<TARGET_OBJECTS:math_rotations> $<TARGET_FILE:weft>)
  set_tests_properties(math.unfused PROPERTIES TIMEOUT 120
    PASS_REGULAR_EXPRESSION vmulpd FAIL_REGULAR_EXPRESSION vf)
endif()
