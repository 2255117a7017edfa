find_package(MPI REQUIRED COMPONENTS C)
add_executable(bench_ranks main.c corner.c traffic.c)
weft_own_code(bench_ranks)
target_link_libraries(bench_ranks PRIVATE weft::mpi flock_model lj_model polymer_model wolves_model)
