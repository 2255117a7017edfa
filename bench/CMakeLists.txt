find_package(OpenMP QUIET COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  weft_missing("OpenMP for the benchmark" libomp-dev "Or configure with -DWEFT_BUILD_BENCH=OFF.")
endif()

add_library(bench_support OBJECT support.c)
weft_own_code(bench_support)
target_link_libraries(bench_support PRIVATE weft::weft)

add_library(bench_parts STATIC
  $<TARGET_OBJECTS:bench_support>
  scenes/kernels.c scenes/scenes.c scenes/simulations.c
  contestants/contestant.c contestants/flat.c contestants/memcpy.c contestants/team.c
  contestants/many_systems.c contestants/rollback.c contestants/scenery.c
  contestants/weft.c contestants/weft_trees.c contestants/world.c
  measure/machine.c measure/probe.c measure/race.c measure/results.c measure/runner.c
  measure/targets.c
  report/chart.c report/csv.c report/report.c report/table.c report/verdicts.c)
weft_own_code(bench_parts)
target_include_directories(bench_parts PUBLIC .)
target_link_libraries(bench_parts PUBLIC weft::weft m PRIVATE OpenMP::OpenMP_C)
target_compile_definitions(bench_parts PRIVATE
  BENCH_WEFT_VERSION="${PROJECT_VERSION}"
  BENCH_COMPILER="${CMAKE_C_COMPILER_ID} C ${CMAKE_C_COMPILER_VERSION}, $<CONFIG> build")

# Otherwise the kernels' speed changes up to twofold with where the linker happens to put them.
set_source_files_properties(scenes/kernels.c PROPERTIES
  COMPILE_OPTIONS "-falign-loops=64;-funroll-loops")

# Adds a peer that is installed: its adapter, its library, and the macro BENCH_<name>.
function(bench_peer name adapter library)
  target_sources(bench_parts PRIVATE contestants/${adapter})
  target_link_libraries(bench_parts PRIVATE ${library})
  target_compile_definitions(bench_parts PRIVATE BENCH_${name})
endfunction()

find_package(flecs CONFIG QUIET)
if(flecs_FOUND)
  set(library $<IF:$<TARGET_EXISTS:flecs::flecs_static>,flecs::flecs_static,flecs::flecs>)
  bench_peer(FLECS flecs.c ${library})
  target_sources(bench_parts PRIVATE contestants/flecs_trees.c)
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set_target_properties(bench_parts PROPERTIES CXX_STANDARD 20)
  find_package(EnTT 3.13 CONFIG QUIET)
  if(EnTT_FOUND)
    bench_peer(ENTT entt.cpp EnTT::EnTT)
  endif()
  find_package(TBB CONFIG QUIET)
  if(TBB_FOUND)
    bench_peer(TBB tbb.cpp TBB::tbb)
  endif()
endif()

if(WEFT_BUILD_EXAMPLES)
  set(twins twins/dam.c twins/epidemic.c twins/grains.c twins/lj.c twins/plasma.c twins/polymer.c)
  set_source_files_properties(${twins} PROPERTIES COMPILE_OPTIONS "${WEFT_MODEL_OPTIONS}")
  target_sources(bench_parts PRIVATE contestants/examples.c contestants/twins.c ${twins})
  target_link_libraries(bench_parts PRIVATE PkgConfig::WEFT_FFTW
    dam_model epidemic_model flock_model grains_model lj_model plasma_model polymer_model wolves_model)
  target_compile_definitions(bench_parts PRIVATE BENCH_EXAMPLES)
endif()

add_executable(bench main.c options.c)
weft_own_code(bench)
target_link_libraries(bench PRIVATE bench_parts)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_test(NAME bench_checksums COMMAND bench --check)

  weft_need_library(WEFT_CRITERION criterion libcriterion-dev "Or configure with -DBUILD_TESTING=OFF.")
  add_executable(bench_test test.c)
  weft_own_code(bench_test)
  target_link_libraries(bench_test PRIVATE bench_parts PkgConfig::WEFT_CRITERION)
  add_test(NAME bench_machinery COMMAND bench_test -j1)

  set_tests_properties(bench_checksums bench_machinery PROPERTIES
    TIMEOUT 120 ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

add_subdirectory(cpp)
add_subdirectory(growth)
