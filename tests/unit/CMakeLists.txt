# Criterion cannot start under ThreadSanitizer.
if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
  return()
endif()

set(way_out "Or configure with -DBUILD_TESTING=OFF.")
weft_need_library(UNIT_CRITERION criterion libcriterion-dev ${way_out})
weft_need_library(UNIT_JANSSON jansson libjansson-dev ${way_out})
weft_need_library(UNIT_XXHASH libxxhash libxxhash-dev ${way_out})

add_library(unit_village OBJECT support/modules.c support/village.c)
target_link_libraries(unit_village PUBLIC weft::weft m)

add_executable(unit_saver support/saver.c)
target_link_libraries(unit_saver PRIVATE unit_village)

# Each file here holds one suite, of the same name.
file(GLOB topics CONFIGURE_DEPENDS *.c)
add_executable(unit ${topics}
  support/check.c support/cloud.c support/files.c support/fixture.c support/threads.c)
target_link_libraries(unit PRIVATE unit_village weft_random123 Threads::Threads ${CMAKE_DL_LIBS}
  PkgConfig::UNIT_CRITERION PkgConfig::UNIT_JANSSON PkgConfig::UNIT_XXHASH)
target_include_directories(unit PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(unit PRIVATE
  DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data"
  PLUG_IN="$<TARGET_FILE:unit_plug_in>"
  SAVER="$<TARGET_FILE:unit_saver>")
set_target_properties(unit PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(unit unit_saver unit_plug_in)

# Its host supplies Weft and the modules, when it is loaded.
add_library(unit_plug_in MODULE support/plug_in.c)
target_include_directories(unit_plug_in PRIVATE ${PROJECT_SOURCE_DIR}/include)

weft_private_code(unit) # for the tests that include private headers
weft_own_code(unit_village)
weft_own_code(unit_saver)
weft_own_code(unit_plug_in)

# Criterion exits with 0 after a filter that matches nothing, and after a leak that does not abort.
function(add_unit_test name filter chaos)
  add_test(NAME unit.${name} COMMAND unit --jobs 1 --filter ${filter})
  set_tests_properties(unit.${name} PROPERTIES
    TIMEOUT 120
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;WEFT_THREADS=;WEFT_CHAOS=${chaos}"
    FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

foreach(topic IN LISTS topics)
  cmake_path(GET topic STEM suite)
  add_unit_test(${suite} "${suite}/*" "")
endforeach()

# Small worlds run inline. Chaos sends the same tests through the workers. Under a sanitizer each
# test is slow to start, and the stress program does this.
if(NOT CMAKE_C_FLAGS MATCHES "sanitize")
  add_unit_test(chaos "@(chunks|commands|failures|messages|notices|reductions|scheduling)/*" 1)
endif()
