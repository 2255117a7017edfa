/* These are all the calls by which a world sends, once it has been created. */
#include "traffic.h"

#include <mpi.h>

static struct traffic sent;

struct traffic take_traffic(void) {
    const struct traffic taken = sent;
    sent = (struct traffic){0};
    return taken;
}

static void note(int count, MPI_Datatype datatype) {
    int size;
    PMPI_Type_size(datatype, &size);
    sent.messages++;
    sent.bytes += (double)count * size;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    note(count, datatype);
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    note(count, datatype);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status *status) {
    note(sendcount, sendtype);
    return PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
                         source, recvtag, comm, status);
}
