#include "common/ranks.h"

#include <weft/mpi.h>

#include <stdio.h>

void ranks_begin(void) {
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    if (!ranks_is_first() && !freopen("/dev/null", "w", stdout)) err(1, "/dev/null");
}

void ranks_end(void) {
    fflush(stdout);
    MPI_Finalize();
}

unsigned ranks_count(void) {
    int count;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return (unsigned)count;
}

bool ranks_is_first(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

weft_world *ranks_create_world(const weft_world_desc *desc) {
    return weft_mpi_world_create(MPI_COMM_WORLD, desc);
}

bool ranks_all(bool yes) {
    MPI_Allreduce(MPI_IN_PLACE, &yes, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return yes;
}

int ranks_follow_first(int value) {
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return value;
}
