weft_need_library(WEFT_PNG libpng libpng-dev "Or turn the examples off: -DWEFT_BUILD_EXAMPLES=OFF")

function(weft_example_code target)
  weft_own_code(${target})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC weft::weft m)
endfunction()

add_library(example_common STATIC
  common/cells.c common/csv.c common/example.c common/options.c common/picture.c common/run.c
  common/stage.c common/table.c)
weft_example_code(example_common)
target_link_libraries(example_common PRIVATE PkgConfig::WEFT_PNG)

# The program <name>, and the library <name>_model, which the tests and the benchmark link too.
function(weft_example name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "MODEL;PROGRAM")
  list(TRANSFORM _MODEL PREPEND ${name}/)
  list(TRANSFORM _PROGRAM PREPEND ${name}/)
  add_executable(${name} ${_PROGRAM})
  weft_example_code(${name})
  target_link_libraries(${name} PRIVATE example_common)
  if(_MODEL)
    add_library(${name}_model STATIC ${_MODEL})
    weft_example_code(${name}_model)
    # These let loops with sqrt and conditions vectorise. Unlike -ffast-math, they change no result.
    target_compile_options(${name}_model PRIVATE -fno-math-errno -fno-trapping-math)
    target_link_libraries(${name} PRIVATE ${name}_model)
  endif()
endfunction()

weft_example(nbody MODEL model.c setups.c PROGRAM main.c)
weft_example(lj MODEL model.c lists.c setup.c PROGRAM main.c config.c)
weft_example(flock MODEL model.c PROGRAM main.c)
weft_example(wolves MODEL model.c PROGRAM main.c)
if(TARGET weft::json)
  weft_example(scene PROGRAM main.c file.c)
  target_link_libraries(scene PRIVATE weft::json)
else()
  weft_example(scene PROGRAM main.c no_json.c)
endif()
