find_package(MPI 3 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  weft_missing("MPI 3" libopenmpi-dev "To do without weft::mpi, configure with -DWEFT_BUILD_MPI=OFF.")
endif()

weft_library(weft_mpi mpi transport.c world.c ../../support/log.c)
set_target_properties(weft_mpi PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(weft_mpi PUBLIC weft MPI::MPI_C)
# Or <mpi.h> would need the library of MPI's withdrawn C++ bindings.
target_compile_definitions(weft_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
