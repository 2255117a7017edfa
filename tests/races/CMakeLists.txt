# Users' programs under a sanitizer. Unless the whole build is instrumented, only the program is, as
# when it links an installed Weft.
function(weft_sanitized_program target sanitizer)
  add_executable(${target} ${ARGN})
  weft_own_code(${target})
  target_compile_options(${target} PRIVATE -fsanitize=${sanitizer} -g -O1)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizer})
  target_link_libraries(${target} PRIVATE weft::weft weft_harness)
endfunction()

# The program must draw `report` in each of `runs` runs, or none if that is "nothing".
function(weft_expect_report program scenario report runs)
  add_test(NAME ${program}.${scenario} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect.sh
    "${report}" ${runs} $<TARGET_FILE:${program}> ${scenario})
  set_tests_properties(${program}.${scenario} PROPERTIES TIMEOUT 120)
endfunction()

if(NOT CMAKE_C_FLAGS MATCHES "sanitize=[a-z,-]*address")
  weft_sanitized_program(races thread races.c ../hosts/simple.c)
  weft_expect_report(races shared_counter "data race.* in count_rows" 12)
  weft_expect_report(races neighbours_row "data race.* in copy_neighbour" 3)
  weft_expect_report(races two_systems "data race.* in count_rows" 3)
  weft_expect_report(races parallel_for "data race.* in count_range" 3)
  weft_expect_report(races declared nothing 3)
  weft_expect_report(races shared_counter_on_a_host "data race.* in count_rows" 3)
  weft_expect_report(races declared_on_a_host nothing 3)
endif()

if(NOT CMAKE_C_FLAGS MATCHES "sanitize=[a-z,-]*thread")
  weft_sanitized_program(poison address poison.c)
  foreach(scenario past_a_small_table past_a_large_table past_a_table_that_shrank past_scratch kept_scratch)
    weft_expect_report(poison ${scenario} "AddressSanitizer: .* in read_value" 1)
  endforeach()
  weft_expect_report(poison within_bounds nothing 1)
endif()

# No false report, whatever the program does.
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../stress/*.c)
  weft_sanitized_program(stress_as_user thread ${sources})
  target_include_directories(stress_as_user PRIVATE ../stress)
  add_test(NAME stress_as_user COMMAND stress_as_user --seed 5 --seeds 2 --patience 100)
  set_tests_properties(stress_as_user PROPERTIES TIMEOUT 300)
endif()
