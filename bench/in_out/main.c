/* Times exports beside a checkpoint, and imports, of a million units that each have a position and
 * a velocity of three doubles. Usage: in_out_bench FOLDER */
#include <weft/data.h>
#include <weft/weft.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { UNITS = 1000000, RUNS = 5 };

typedef struct Position {
    double at[3];
} Position, Velocity;
WEFT_STATIC_MODULE(Position, .fields = WEFT_FIELDS(WEFT_FIELD(Position, at)));
WEFT_STATIC_MODULE(Velocity, .fields = WEFT_FIELDS(WEFT_FIELD(Velocity, at)));

static const weft_node mover = WEFT_NODE(WEFT_WRITES(Position), WEFT_WRITES(Velocity));
static const char *const paths[] = {"units.weft", "units.npy", "units.vtp", "units.csv"};
enum { CHECKPOINT, NPY, VTP, CSV, FORMATS };

static void require(weft_status status) {
    if (status != WEFT_OK) exit(EXIT_FAILURE);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_positions(const void *a, const void *b, void *context) {
    (void)context;
    return compare_reals(a, b);
}

static double median(double runs[RUNS]) {
    qsort(runs, RUNS, sizeof *runs, compare_reals);
    return runs[RUNS / 2];
}

static weft_world *make_world(void) {
    weft_world *world = weft_world_create(NULL);
    require(weft_space_set(
        world, &(weft_space){WEFT_TYPE(Position), WEFT_KIND_F64, 3, .high = {100, 100, 100}}));
    for (size_t i = 0; i < UNITS; i++) {
        const Position at = {{100 * drand48(), 100 * drand48(), 100 * drand48()}};
        const Velocity along = {{drand48() - 0.5, drand48() - 0.5, drand48() - 0.5}};
        if (!weft_spawn(world, WEFT_VALUE(Position, at), WEFT_VALUE(Velocity, along)))
            exit(EXIT_FAILURE);
    }
    return world;
}

/* The formats take turns, so that each ratio is of two runs side by side. */
static void time_exports(weft_world *world, const char *title, size_t formats) {
    double seconds[FORMATS][RUNS], ratios[FORMATS][RUNS];
    for (size_t run = 0; run < RUNS; run++)
        for (size_t i = 0; i < formats; i++) {
            remove(paths[i]);
            const double began = now();
            require(i == CHECKPOINT ? weft_save(world, paths[i])
                                    : weft_export(world, &mover, paths[i]));
            seconds[i][run] = now() - began;
            ratios[i][run] = seconds[i][run] / seconds[CHECKPOINT][run];
        }
    printf("%-32s%8s%10s%15s\n", title, "MB", "seconds", "/ checkpoint");
    for (size_t i = 0; i < formats; i++) {
        struct stat facts;
        if (stat(paths[i], &facts) != 0) err(EXIT_FAILURE, "%s", paths[i]);
        printf("  %-30s%8.0f%10.3f%15.2f\n", paths[i], (double)facts.st_size / 1e6,
               median(seconds[i]), median(ratios[i]));
    }
}

static void time_import(const char *path) {
    double seconds[RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        weft_world *world = weft_world_create(NULL);
        size_t count;
        const double began = now();
        require(weft_import(world, &mover, path, NULL, &count));
        seconds[run] = now() - began;
        if (count != UNITS) errx(EXIT_FAILURE, "%s gave %zu units", path, count);
        weft_world_destroy(world);
    }
    printf("  %-38s%10.3f\n", path, median(seconds));
}

int main(int argc, char **argv) {
    if (argc != 2 || chdir(argv[1]) != 0) errx(2, "give a folder to write 400 MB in");
    printf("%d units, medians of %d runs\n", UNITS, RUNS);
    weft_world *world = make_world();
    time_exports(world, "Export, rows in order of id", FORMATS);
    require(weft_family_sort(weft_family_get(world, &mover), WEFT_TYPE(Position), compare_positions,
                             NULL));
    time_exports(world, "Export, rows in random order", CSV);
    weft_world_destroy(world);
    puts("Import");
    time_import(paths[NPY]);
    time_import(paths[CSV]);
    for (size_t i = 0; i < FORMATS; i++) remove(paths[i]);
    return EXIT_SUCCESS;
}
