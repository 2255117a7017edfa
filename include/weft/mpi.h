/** @file
 * One world on many processes. Link weft::mpi, and cut the world's space into regions. */
#ifndef WEFT_MPI_H
#define WEFT_MPI_H

#include <weft/world.h>

#include <mpi.h>

WEFT_BEGIN_

/** weft_world_create, called by every rank of `communicator` with the same seed and dt. It fails on
 * all of them or on none. All must destroy the world too, before MPI_Finalize.
 *
 * The world talks on a duplicate of the communicator, from the thread that makes its immediate
 * calls. Unless `threads` is 1, MPI_Init_thread must have given MPI_THREAD_FUNNELED, and to use the
 * world from another thread than the one that called it, MPI_THREAD_SERIALIZED. With `threads` 0
 * and no $WEFT_THREADS, ranks that were given the same CPUs share them out.
 *
 * If MPI itself fails later, as when a rank is killed, it ends the job. */
weft_world *weft_mpi_world_create(MPI_Comm communicator, const weft_world_desc *desc);

WEFT_END_

#endif
