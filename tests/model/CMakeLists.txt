add_test(NAME model_in_step COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/in_step.sh)
set_tests_properties(model_in_step PROPERTIES TIMEOUT 30)

# The model does not depend on how the library is built, so one configuration is enough.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  find_program(SPIN spin)
  if(NOT SPIN)
    weft_missing("the model checker Spin" spin "Or configure with -DBUILD_TESTING=OFF.")
  endif()
  add_test(NAME model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verify.sh ${CMAKE_CURRENT_SOURCE_DIR}/pool.pml)
  set_tests_properties(model PROPERTIES TIMEOUT 180 COST 20)
endif()
