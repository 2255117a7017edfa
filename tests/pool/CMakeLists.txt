# The pool again, as systems without futexes build it.
get_target_property(sources weft_jobs SOURCES)
add_library(weft_jobs_no_futex STATIC ${sources})
weft_private_code(weft_jobs_no_futex)
target_compile_definitions(weft_jobs_no_futex PRIVATE WEFT_NO_FUTEX)
target_link_libraries(weft_jobs_no_futex PRIVATE PkgConfig::WEFT_CK weft_harness)

add_library(weft_drowsy OBJECT drowsy.c)
add_library(weft_loops OBJECT loops.c)
add_library(weft_pool_stress OBJECT main.c)
foreach(objects weft_drowsy weft_loops weft_pool_stress)
  weft_private_code(${objects})
  target_link_libraries(${objects} PUBLIC weft_harness)
endforeach()

foreach(variant "" _no_futex)
  add_executable(pool_stress${variant})
  target_link_libraries(pool_stress${variant} PRIVATE
    weft_pool_stress weft_loops weft_drowsy weft_jobs${variant})
  add_test(NAME pool_stress${variant} COMMAND pool_stress${variant} --seed 1 --seeds 6 --patience 60)
  set_tests_properties(pool_stress${variant} PROPERTIES TIMEOUT 120)
endforeach()

add_executable(falling_asleep falling_asleep.c)
weft_own_code(falling_asleep)
target_link_libraries(falling_asleep PRIVATE weft_drowsy weft_jobs)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME falling_asleep COMMAND falling_asleep 1000000 5000)
  set_tests_properties(falling_asleep PROPERTIES TIMEOUT 180)
endif()

# A program that counts what many cores would show. The further arguments are the functions it wraps.
function(weft_counting_test name)
  add_executable(pool_${name} ${name}.c)
  weft_private_code(pool_${name})
  target_link_libraries(pool_${name} PRIVATE weft_drowsy weft::weft)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(pool_${name} PRIVATE ${ARGN})
  add_test(NAME pool_${name} COMMAND pool_${name})
  set_tests_properties(pool_${name} PROPERTIES TIMEOUT 120 ENVIRONMENT WEFT_CHAOS=)
endfunction()

# --wrap cannot reach into a shared library, and the sanitizers have their own use for faults.
if(NOT BUILD_SHARED_LIBS AND NOT CMAKE_C_FLAGS MATCHES "sanitize=")
  weft_counting_test(counts weft_cpu_count weft__os_sleep_on weft__loop_run weft__loop_end_stages)
  weft_counting_test(page_faults weft_cpu_count)
endif()
