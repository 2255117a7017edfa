/* Creating a world on the ranks of a communicator. */
#include "io/mpi/transport.h"
#include "jobs/os/affinity.h"
#include "support/log.h"

#include <weft/mpi.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CALL "weft_mpi_world_create: "

/* What each rank must find out alone, since it could not tell the others. */
static weft_status check_can_talk(MPI_Comm communicator) {
    int initialised, finalised, level, is_main, is_inter;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    if (finalised) return error_set(WEFT_INVALID, CALL "MPI is finalised: call MPI_Finalize last");
    if (!initialised)
        return error_set(WEFT_INVALID, CALL "MPI is not initialised: call MPI_Init_thread first");
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
#ifdef SMPI_H /* SimGrid says yes on its first rank alone */
    is_main = true;
#endif
    if (!is_main && level < MPI_THREAD_SERIALIZED)
        return error_set(WEFT_INVALID,
                         CALL "another thread initialised MPI: call this from that "
                              "one, or ask MPI_Init_thread for MPI_THREAD_SERIALIZED");
    if (communicator == MPI_COMM_NULL)
        return error_set(WEFT_INVALID, CALL "the communicator is MPI_COMM_NULL: call this only on "
                                            "the ranks that are in it");
    MPI_Comm_test_inter(communicator, &is_inter);
    return is_inter ? error_set(WEFT_INVALID, CALL "it was given an inter-communicator: join its "
                                                   "groups with MPI_Intercomm_merge")
                    : WEFT_OK;
}

/* Anything but an empty text or 0 is for the pool to take or refuse. */
static bool environment_gives_threads(void) {
    const char *text = getenv("WEFT_THREADS");
    return text && text[strspn(text, "0")];
}

static weft_status check_thread_level(const weft_world_desc *desc) {
    int level;
    MPI_Query_thread(&level);
    if (level >= MPI_THREAD_FUNNELED ||
        (desc->pool ? weft_pool_threads(desc->pool) : desc->threads) == 1)
        return WEFT_OK;
    return error_set(WEFT_INVALID, CALL "MPI allows only one thread: ask MPI_Init_thread for "
                                        "MPI_THREAD_FUNNELED, or set threads to 1");
}

/* A launcher gives the ranks of a host CPUs of their own, or a socket's, or all. */
static unsigned share_of_cpus(MPI_Comm communicator) {
    MPI_Comm host, sharers;
    int place, count;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, (int)(weft__os_cpus_key() % INT_MAX), 0, &sharers);
    MPI_Comm_rank(sharers, &place);
    MPI_Comm_size(sharers, &count);
    MPI_Comm_free(&sharers);
    MPI_Comm_free(&host);
    const unsigned share = (weft_cpu_count() + (unsigned)(count - 1 - place)) / (unsigned)count;
    return (unsigned)min_size(max_size(share, 1), WEFT_MAX_THREADS);
}

/* Gives every rank the last error of the first that has failed. */
static weft_status agree(MPI_Comm communicator, weft_status status) {
    int rank, first;
    MPI_Comm_rank(communicator, &rank);
    const int own = status == WEFT_OK ? INT_MAX : rank;
    MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, communicator);
    if (first == INT_MAX) return WEFT_OK;
    struct {
        weft_status status;
        char message[ERROR_CAPACITY];
    } failure = {.status = status};
    memcpy(failure.message, weft_last_error(), strlen(weft_last_error()));
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator);
    return error_set(failure.status, "%s", failure.message);
}

/* Chooses the threads too. */
static struct transport *connect_ranks(MPI_Comm given, weft_world_desc *desc) {
    MPI_Comm communicator;
    if (check_can_talk(given) != WEFT_OK) return NULL;
    if (MPI_Comm_dup(given, &communicator) != MPI_SUCCESS) {
        weft__error_format(WEFT_LIMIT, CALL "MPI could not duplicate the communicator: destroy "
                                            "the worlds that are no longer needed");
        return NULL;
    }
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
    const unsigned share = share_of_cpus(communicator);
    struct transport *transport = check_thread_level(desc) == WEFT_OK
                                      ? weft__mpi_transport_create(communicator, &desc->allocator)
                                      : NULL;
    if (!desc->threads && !desc->pool && !environment_gives_threads()) desc->threads = share;
    if (agree(communicator, transport ? WEFT_OK : weft_last_status()) == WEFT_OK) return transport;
    if (transport)
        transport->release(transport);
    else
        MPI_Comm_free(&communicator);
    return NULL;
}

weft_world *weft_mpi_world_create(MPI_Comm communicator, const weft_world_desc *desc) {
    weft_world_desc given = desc ? *desc : (weft_world_desc){0};
    struct transport *transport = connect_ranks(communicator, &given);
    if (transport) return weft__world_create_on(transport, &given);
    weft__log_failure(&(struct log){given.log, given.log_context});
    return NULL;
}
