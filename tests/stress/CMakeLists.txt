file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(stress ${sources})
weft_own_code(stress)
target_include_directories(stress PRIVATE .)
target_link_libraries(stress PRIVATE weft::weft weft_harness)

# CTest starts the costliest tests first, so that no core is left to finish alone.
function(weft_stress_test name first seeds)
  add_test(NAME ${name} COMMAND stress --seed ${first} --seeds ${seeds} --patience 100)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 COST 30)
endfunction()

if(CMAKE_C_FLAGS MATCHES "sanitize=")
  weft_stress_test(stress 2 3)
else()
  weft_stress_test(stress 1 12)
  weft_stress_test(stress_large 25 1) # every 25th seed makes a large world
  weft_stress_test(stress_rounds 1798268930340 1) # its observers can trigger each other
endif()
