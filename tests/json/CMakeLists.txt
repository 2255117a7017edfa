if(NOT TARGET weft::json OR CMAKE_C_FLAGS MATCHES "sanitize=thread")
  return()
endif()
weft_need_library(WEFT_CRITERION criterion libcriterion-dev
  "To do without the tests, configure with -DBUILD_TESTING=OFF.")

add_executable(json_test
  fixture.c links_test.c load_test.c numbers_test.c refusal_test.c round_trip_test.c
  shortage_test.c syntax_test.c tables_test.c trees_test.c)
weft_own_code(json_test)
target_link_libraries(json_test PRIVATE weft::json PkgConfig::WEFT_CRITERION PkgConfig::WEFT_JANSSON m)
add_test(NAME json COMMAND json_test -j1)
set_tests_properties(json PROPERTIES TIMEOUT 120)

# localedef warns of the categories that the locale leaves out, and writes it all the same.
execute_process(COMMAND localedef -c -f ./wide_point.charmap -i ./wide_point.locale
  ${CMAKE_CURRENT_BINARY_DIR}/wide_point WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ERROR_QUIET)
target_compile_definitions(json_test PRIVATE
  LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data")
