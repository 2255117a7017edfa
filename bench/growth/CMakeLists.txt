add_executable(growth main.c cases.c)
weft_own_code(growth)
target_include_directories(growth PRIVATE ..)
target_link_libraries(growth PRIVATE weft::weft bench_support)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_test(NAME growth_runs COMMAND growth --quick)
  set_tests_properties(growth_runs PROPERTIES TIMEOUT 120)
endif()
