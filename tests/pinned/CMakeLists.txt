file(GLOB scenes CONFIGURE_DEPENDS *.c)
list(FILTER scenes EXCLUDE REGEX "/main.c$")
add_library(weft_pins STATIC ${scenes})
weft_own_code(weft_pins)
target_link_libraries(weft_pins PUBLIC weft::weft weft_harness)

add_executable(pinned main.c)
weft_own_code(pinned)
target_link_libraries(pinned PRIVATE weft_pins)
add_test(NAME pinned COMMAND pinned)
set_tests_properties(pinned PROPERTIES TIMEOUT 180)
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=thread") # every version shares its work in the same way
  weft_test_with_each_vectors(pinned pinned)
endif()
