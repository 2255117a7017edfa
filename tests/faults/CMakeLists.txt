function(weft_fault_program target)
  add_executable(${target} ${target}.c)
  weft_own_code(${target})
  target_link_libraries(${target} PRIVATE weft::weft weft_harness ${ARGN})
endfunction()

function(weft_fault_test name)
  add_test(NAME faults.${name} COMMAND ${ARGN})
  set_tests_properties(faults.${name} PROPERTIES TIMEOUT 180)
endfunction()

weft_fault_program(limits)
weft_fault_test(limits limits)

if(NOT BUILD_SHARED_LIBS) # --wrap cannot reach into a shared library
  weft_fault_program(threads)
  target_link_options(threads PRIVATE LINKER:--wrap=pthread_create,--wrap=pthread_join)
  weft_fault_test(threads threads)
endif()

if(TARGET weft::json)
  add_library(weft_sample STATIC fleet.c lattice.c sample.c script.c)
  weft_own_code(weft_sample)
  target_link_libraries(weft_sample PUBLIC weft::weft weft::json weft_harness)

  weft_fault_program(allocations weft_sample PkgConfig::WEFT_JANSSON)
  if(NOT CMAKE_C_FLAGS MATCHES "sanitize=thread") # there, the stress program's failures serve
    foreach(script sample lattice reordering fleet)
      weft_fault_test(${script}.each_allocation allocations ${script} 1 once)
      weft_fault_test(${script}.all_allocations_onwards allocations ${script} 2 onwards)
    endforeach()
  endif()

  weft_fault_program(trimming weft_sample)
  weft_fault_test(trimming trimming)
endif()
