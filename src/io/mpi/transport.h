/* The transport over MPI. */
#ifndef WEFT_IO_MPI_TRANSPORT_H
#define WEFT_IO_MPI_TRANSPORT_H

#include "ranks/transport.h"

#include <mpi.h>

/* Talks to no other rank, and takes `communicator` if it succeeds. NULL: see the last error. */
struct transport *weft__mpi_transport_create(MPI_Comm communicator,
                                             const weft_allocator *allocator);

#endif
