weft_need_library(WEFT_PNG libpng libpng-dev "Or turn the examples off: -DWEFT_BUILD_EXAMPLES=OFF")
weft_need_library(WEFT_FFTW fftw3 libfftw3-dev "Or turn the examples off: -DWEFT_BUILD_EXAMPLES=OFF")

# These let loops with sqrt and conditions vectorise. Unlike -ffast-math, they change no result.
# The benchmark's flat twins get them too.
set(WEFT_MODEL_OPTIONS -fno-math-errno -fno-trapping-math)
set(WEFT_MODEL_OPTIONS ${WEFT_MODEL_OPTIONS} PARENT_SCOPE)

function(weft_example_code target)
  weft_own_code(${target})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC weft::weft m)
endfunction()

add_library(example_common STATIC
  common/csv.c common/example.c common/options.c common/picture.c common/run.c common/spheres.c
  common/stage.c)
weft_example_code(example_common)
target_link_libraries(example_common PUBLIC weft::data PRIVATE PkgConfig::WEFT_PNG)

# A program that links example_common links one of these too.
add_library(example_one_rank OBJECT common/one_rank.c)
weft_example_code(example_one_rank)
if(TARGET weft::mpi)
  add_library(example_mpi_ranks OBJECT common/mpi_ranks.c)
  weft_example_code(example_mpi_ranks)
  target_link_libraries(example_mpi_ranks PUBLIC weft::mpi)
endif()

# The program <name>, and the library <name>_model, which the tests and the benchmark link too. With
# RANKS and weft::mpi, also the program <name>-mpi.
function(weft_example name)
  cmake_parse_arguments(PARSE_ARGV 1 "" RANKS "" "MODEL;PROGRAM")
  list(TRANSFORM _MODEL PREPEND ${name}/)
  list(TRANSFORM _PROGRAM PREPEND ${name}/)
  add_executable(${name} ${_PROGRAM})
  weft_example_code(${name})
  target_link_libraries(${name} PRIVATE example_common example_one_rank)
  if(_MODEL)
    add_library(${name}_model STATIC ${_MODEL})
    weft_example_code(${name}_model)
    target_compile_options(${name}_model PRIVATE ${WEFT_MODEL_OPTIONS})
    target_link_libraries(${name} PRIVATE ${name}_model)
  endif()
  if(_RANKS AND TARGET weft::mpi)
    add_executable(${name}-mpi ${_PROGRAM})
    weft_example_code(${name}-mpi)
    target_link_libraries(${name}-mpi PRIVATE example_common example_mpi_ranks ${name}_model)
  endif()
endfunction()

weft_example(nbody MODEL model.c setups.c PROGRAM main.c)
weft_example(lj RANKS MODEL model.c PROGRAM main.c config.c upgrade.c)
weft_example(dam RANKS MODEL model.c PROGRAM main.c)
weft_example(grains RANKS MODEL model.c PROGRAM main.c)
weft_example(plasma RANKS MODEL model.c PROGRAM main.c)
target_link_libraries(plasma_model PRIVATE PkgConfig::WEFT_FFTW)
weft_example(polymer RANKS MODEL model.c PROGRAM main.c)
weft_example(flock RANKS MODEL model.c PROGRAM main.c)
weft_example(wolves RANKS MODEL model.c PROGRAM main.c)
weft_example(epidemic RANKS MODEL model.c PROGRAM main.c)
# Its build folder has another name, since the program takes this one.
add_subdirectory(asteroids asteroids_files)
if(TARGET weft::json)
  weft_example(scene PROGRAM main.c file.c)
  target_link_libraries(scene PRIVATE weft::json)
else()
  weft_example(scene PROGRAM main.c no_json.c)
endif()
