/* One scene on ranks of one thread, for ./dev bench-ranks. It prints a name and a figure on each
 * line: the greatest that any rank has. */
#include "corner.h"
#include "traffic.h"

#include "flock/flock.h"
#include "lj/lj.h"
#include "polymer/polymer.h"
#include "wolves/wolves.h"

#include <weft/mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHAIN_LENGTH = 100 };

struct memory {
    size_t held, peak;
};

static void *allocate(void *context, size_t size, size_t align) {
    struct memory *memory = context;
    void *block;
    if (posix_memalign(&block, align < sizeof block ? sizeof block : align, size) != 0) return NULL;
    memory->held += size;
    if (memory->held > memory->peak) memory->peak = memory->held;
    return block;
}

static void release(void *context, void *block, size_t size, size_t align) {
    (void)align;
    ((struct memory *)context)->held -= size;
    free(block);
}

static void require(bool done) {
    if (!done) MPI_Abort(MPI_COMM_WORLD, 1);
}

static void print_greatest(const weft_world *world, const char *name, double own) {
    double greatest = 0;
    MPI_Reduce(&own, &greatest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (weft_world_rank(world) == 0) printf("%s %.9g\n", name, greatest);
}

/* Since the last call. */
static void print_peak(const weft_world *world, const char *name, struct memory *memory) {
    print_greatest(world, name, (double)memory->peak);
    memory->peak = memory->held;
}

static bool set_up(weft_world *world, const char *scene, size_t units, unsigned regions) {
    if (strcmp(scene, "lj") == 0)
        return lj_set_up(
            world, &(lj_desc){.cells = (size_t)round(cbrt((double)units / 4)), .regions = regions});
    if (strcmp(scene, "polymer") == 0)
        return polymer_set_up(
            world, &(polymer_desc){.melt = {.chains = units / CHAIN_LENGTH, .length = CHAIN_LENGTH},
                                   .regions = regions});
    if (strcmp(scene, "flock") == 0)
        return flock_set_up(world, &(flock_desc){.birds = units, .regions = regions});
    if (strcmp(scene, "wolves") == 0)
        return wolves_set_up(world, &(wolves_desc){.animals = units, .regions = regions});
    if (strcmp(scene, "corner") == 0) return corner_set_up(world, units, regions);
    fprintf(stderr, "There is no scene \"%s\": give lj, polymer, flock, wolves or corner\n", scene);
    return false;
}

static void step(weft_world *world, uint64_t frames) {
    while (frames--) require(weft_step(world) == WEFT_OK);
}

/* The figures are for a frame. */
static void time_frames(weft_world *world, uint64_t frames) {
    MPI_Barrier(MPI_COMM_WORLD);
    take_traffic();
    const double begin = MPI_Wtime();
    step(world, frames);
    const double seconds = MPI_Wtime() - begin;
    const struct traffic sent = take_traffic();
    print_greatest(world, "milliseconds", 1000 * seconds / (double)frames);
    print_greatest(world, "messages", sent.messages / (double)frames);
    print_greatest(world, "bytes", sent.bytes / (double)frames);
}

int main(int argc, char **argv) {
    if (argc != 6 && argc != 7) {
        fprintf(stderr, "Usage: %s SCENE UNITS REGIONS UNTIMED_FRAMES FRAMES [CHECKPOINT]\n",
                argv[0]);
        return 2;
    }
    uint64_t numbers[4];
    for (size_t i = 0; i < 4; i++) numbers[i] = strtoull(argv[2 + i], NULL, 10);
    const char *checkpoint = argc == 7 ? argv[6] : NULL;
    MPI_Init(&argc, &argv);
    struct memory memory = {0};
    const weft_allocator counting = {allocate, release, &memory};
    weft_world *world = weft_mpi_world_create(
        MPI_COMM_WORLD,
        &(weft_world_desc){.threads = 1, .allocator = checkpoint ? counting : (weft_allocator){0}});
    require(world && set_up(world, argv[1], numbers[0], (unsigned)numbers[1]));
    if (checkpoint) print_peak(world, "set-up", &memory);
    step(world, numbers[2]);
    time_frames(world, numbers[3]);
    if (checkpoint) {
        print_peak(world, "frames", &memory);
        require(weft_save(world, checkpoint) == WEFT_OK);
        print_peak(world, "save", &memory);
        require(weft_load(world, checkpoint, NULL) == WEFT_OK);
        print_peak(world, "load", &memory);
    }
    weft_world_destroy(world);
    MPI_Finalize();
    return 0;
}
