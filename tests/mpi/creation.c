/* What weft_mpi_world_create refuses, and the threads that it chooses, on two unbound ranks or
 * more. With the argument "single", MPI allows one thread. */
#include "harness/check.h"

#include <weft/mpi.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;

static void count_messages(weft_status status, const char *message, void *count) {
    (void)status, (void)message;
    ++*(int *)count;
}

static void refuses(MPI_Comm communicator, weft_world_desc desc, weft_status status,
                    const char *text) {
    int messages = 0;
    desc.log = count_messages;
    desc.log_context = &messages;
    CHECK(!weft_mpi_world_create(communicator, &desc), "it should say: %s", text);
    CHECK(weft_last_status() == status && strstr(weft_last_error(), text) && messages == 1,
          "it should say \"%s\" once, and said %d times: %s", text, messages, weft_last_error());
}

static unsigned threads_of(unsigned wanted) {
    weft_world *world =
        weft_mpi_world_create(MPI_COMM_WORLD, &(weft_world_desc){.threads = wanted});
    CHECK(world, "%s", weft_last_error());
    CHECK((int)weft_world_rank(world) == rank && (int)weft_world_ranks(world) == ranks, "its rank");
    const unsigned threads = weft_pool_threads(weft_world_pool(world));
    weft_world_destroy(world);
    return threads;
}

static void shares_out_the_cpus(void) {
    const unsigned own = threads_of(0), cpus = weft_cpu_count();
    unsigned all;
    MPI_Allreduce(&own, &all, 1, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    CHECK(all == (cpus > (unsigned)ranks ? cpus : (unsigned)ranks), "%u threads in all", all);
    CHECK(threads_of(3) == 3, "the description's threads");
    setenv("WEFT_THREADS", "5", true);
    CHECK(threads_of(0) == 5, "the environment's threads");
    unsetenv("WEFT_THREADS");
}

static void *create_from_another_thread(void *unused) {
    refuses(MPI_COMM_WORLD, (weft_world_desc){0}, WEFT_INVALID, "MPI_THREAD_SERIALIZED");
    return unused;
}

static void refuses_other_threads_and_communicators(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, create_from_another_thread, NULL) == 0, "no thread");
    pthread_join(thread, NULL);
    refuses(MPI_COMM_NULL, (weft_world_desc){0}, WEFT_INVALID, "MPI_COMM_NULL");
    MPI_Comm half, between;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
    refuses(between, (weft_world_desc){0}, WEFT_INVALID, "inter-communicator");
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

struct budget {
    long failing, made, held; /* allocations */
};

static void *allocate(void *context, size_t size, size_t align) {
    struct budget *budget = context;
    if (budget->made++ == budget->failing) return NULL;
    budget->held++;
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release(void *context, void *memory, size_t size, size_t align) {
    (void)size, (void)align;
    ((struct budget *)context)->held--;
    free(memory);
}

/* Each allocation of the last rank fails in turn. */
static void fails_on_all_or_none(void) {
    weft_world *world = NULL;
    for (long failing = 0; !world; failing++) {
        int messages = 0, all;
        struct budget budget = {.failing = rank == ranks - 1 ? failing : -1};
        world = weft_mpi_world_create(MPI_COMM_WORLD,
                                      &(weft_world_desc){.threads = 1,
                                                         .allocator = {allocate, release, &budget},
                                                         .log = count_messages,
                                                         .log_context = &messages});
        CHECK(world ? failing > 8 : weft_last_status() == WEFT_NO_MEMORY, "allocation %ld",
              failing);
        MPI_Allreduce(&messages, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        CHECK(all == (world ? 0 : ranks), "%d ranks heard of allocation %ld", all, failing);
        weft_world_destroy(world);
        CHECK(budget.held == 0, "a leak after allocation %ld", failing);
    }
    refuses(MPI_COMM_WORLD, (weft_world_desc){.dt = rank ? -1 : 1}, WEFT_INVALID, "dt is -1");
    refuses(MPI_COMM_WORLD, (weft_world_desc){.seed = (uint64_t)rank}, WEFT_INVALID, "different");
}

int main(int argc, char **argv) {
    const int wanted = argc > 1 ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED;
    int level;
    unsetenv("WEFT_THREADS");
    refuses(MPI_COMM_WORLD, (weft_world_desc){0}, WEFT_INVALID, "not initialised");
    MPI_Init_thread(&argc, &argv, wanted, &level);
    CHECK(level == wanted, "this MPI gives the thread level %d for %d", level, wanted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (level == MPI_THREAD_SINGLE) {
        refuses(MPI_COMM_WORLD, (weft_world_desc){.threads = rank ? 2 : 1}, WEFT_INVALID,
                "MPI_THREAD_FUNNELED");
        CHECK(threads_of(1) == 1, "one thread");
    } else {
        shares_out_the_cpus();
        refuses_other_threads_and_communicators();
        fails_on_all_or_none();
    }
    MPI_Finalize();
    refuses(MPI_COMM_WORLD, (weft_world_desc){0}, WEFT_INVALID, "finalised");
}
