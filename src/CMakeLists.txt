file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/io/(command|data|mpi|scene)/[^/]*$")

weft_library(weft weft ${sources})
set_target_properties(weft PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(weft
  PUBLIC weft_jobs
  PRIVATE $<BUILD_INTERFACE:weft_xxhash> $<BUILD_INTERFACE:weft_random123> Threads::Threads m)

if(WEFT_BUILD_JSON)
  add_subdirectory(io/scene)
endif()
if(WEFT_BUILD_MPI)
  add_subdirectory(io/mpi)
endif()
if(WEFT_BUILD_DATA OR WEFT_BUILD_EXAMPLES)
  add_subdirectory(io/data)
  add_subdirectory(io/command)
endif()
