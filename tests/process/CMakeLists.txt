# Living in a process: fork, files, OpenMP and shared libraries.
function(weft_process_program target source)
  add_executable(${target} ${source})
  weft_private_code(${target})
  target_link_libraries(${target} PRIVATE weft_harness ${ARGN})
endfunction()

function(weft_process_test name)
  add_test(NAME process.${name} COMMAND ${ARGN})
  set_tests_properties(process.${name} PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
endfunction()

weft_process_program(process_saving saving.c weft::weft)
weft_process_test(saving process_saving)

weft_process_program(process_pinning pinning.c weft::jobs)
weft_process_test(pinning process_pinning)

# That build of the pool is always static, so --wrap can reach into it.
weft_process_program(process_spinning spinning.c weft_jobs_no_futex)
target_compile_definitions(process_spinning PRIVATE WEFT_NO_FUTEX)
target_link_options(process_spinning PRIVATE LINKER:--wrap=weft__clock_now,--wrap=weft__os_sleep_on)
weft_process_test(spinning process_spinning)

add_library(process_hidden_library SHARED hidden_library.c)
weft_own_code(process_hidden_library)
target_include_directories(process_hidden_library PRIVATE ${PROJECT_SOURCE_DIR}/include)
weft_process_program(process_hidden hidden.c process_hidden_library weft::weft)
set_target_properties(process_hidden process_hidden_library PROPERTIES C_VISIBILITY_PRESET hidden)
weft_process_test(hidden process_hidden)

if(NOT BUILD_SHARED_LIBS)
  add_library(process_plug_in MODULE plug_in.c)
  weft_own_code(process_plug_in)
  target_link_libraries(process_plug_in PRIVATE weft::weft)
  weft_process_program(process_two_copies two_copies.c weft::weft ${CMAKE_DL_LIBS})
  add_dependencies(process_two_copies process_plug_in)
  weft_process_test(two_copies process_two_copies $<TARGET_FILE:process_plug_in>)
endif()

# ThreadSanitizer allows no new threads after a fork, and does not understand OpenMP.
if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
  return()
endif()

weft_process_program(process_forking forking.c weft::weft)
weft_process_test(forking process_forking)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  weft_process_program(process_openmp openmp.c weft::jobs OpenMP::OpenMP_C)
  weft_process_test(openmp ${CMAKE_CURRENT_SOURCE_DIR}/openmp.sh $<TARGET_FILE:process_openmp>)
endif()
