add_executable(macros_test macros.c macros.cpp)
weft_own_code(macros_test)
target_compile_features(macros_test PRIVATE cxx_std_20)
target_compile_options(macros_test PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
target_link_libraries(macros_test PRIVATE weft::weft)
add_test(NAME macros COMMAND macros_test)
set_tests_properties(macros PROPERTIES TIMEOUT 30)
