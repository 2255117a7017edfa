# Pools on a host's job system.
add_library(weft_simple_hosts OBJECT simple.c)
add_library(weft_host_checks OBJECT checks.c)
foreach(objects weft_simple_hosts weft_host_checks)
  weft_own_code(${objects})
  target_link_libraries(${objects} PUBLIC weft_harness)
endforeach()

function(weft_host_test name source)
  add_executable(host_${name} ${source})
  weft_own_code(host_${name})
  target_link_libraries(host_${name} PRIVATE weft_host_checks weft_loops weft_drowsy weft_pins ${ARGN})
  add_test(NAME hosts.${name} COMMAND host_${name})
  set_tests_properties(hosts.${name} PROPERTIES TIMEOUT 180)
endfunction()

weft_host_test(simple on_simple.c weft_simple_hosts)

# The sanitizers do not understand these two libraries.
if(CMAKE_C_FLAGS MATCHES "sanitize=")
  return()
endif()

set(way_out "Or configure with -DBUILD_TESTING=OFF.")
find_package(OpenMP QUIET COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  weft_missing("OpenMP for the tests" libomp-dev ${way_out})
endif()
weft_host_test(openmp on_openmp.c OpenMP::OpenMP_C)
weft_need_library(TEST_TBB tbb libtbb-dev ${way_out})
weft_host_test(tbb on_tbb.cpp PkgConfig::TEST_TBB)
