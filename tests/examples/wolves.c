#include "wolves/wolves.h"
#include "check.h"

#include <stdlib.h>
#include <string.h>

static wolves_report measured(weft_world *world) {
    wolves_report report;
    CHECK(world && wolves_measure(world, &report) == WEFT_OK);
    return report;
}

static weft_world *create(weft_world_desc desc) {
    return wolves_create(&(wolves_desc){.world = desc, .animals = 2000});
}

static void measure(weft_world *world) {
    measured(world);
}

enum { MOST_KILLS = 100000 };

typedef struct diary {
    weft_unit prey[MOST_KILLS];
    size_t kills, grazings;
} diary;

static void note_meals(weft_chunk *chunk) {
    diary *notes = chunk->context;
    const bool wolf = weft_chunk_has(chunk, WEFT_TYPE(Wolf));
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Meal *meals = weft_inbox(chunk, chunk->units[i], Meal, &count);
        if (count == 0) continue;
        CHECK(count == 1 && (meals->prey != WEFT_NO_UNIT) == wolf);
        CHECK(notes->kills < MOST_KILLS && !weft_exists(chunk, meals->prey));
        if (wolf) notes->prey[notes->kills++] = meals->prey;
        notes->grazings += !wolf;
    }
}

static int compare_units(const void *a, const void *b) {
    return memcmp(a, b, sizeof(weft_unit));
}

static void no_sheep_is_eaten_twice(void) {
    static diary notes;
    weft_world *world = create((weft_world_desc){.threads = 8, .seed = 1});
    const weft_system_desc spy = {.name = "note meals",
                                  .node = WEFT_NODE(WEFT_WITH(Animal), WEFT_RECEIVES(Meal)),
                                  .run = note_meals,
                                  .context = &notes,
                                  .phase = 2,
                                  .serial = true};
    CHECK(weft_system_add(world, &spy) == WEFT_OK);
    step(world, 40);
    CHECK(notes.kills > 3000 && notes.grazings > 3000);
    CHECK(weft_world_stats(world).commands_skipped == 0); /* as a second destroy would be */
    qsort(notes.prey, notes.kills, sizeof *notes.prey, compare_units);
    for (size_t i = 1; i < notes.kills; i++) CHECK(notes.prey[i] != notes.prey[i - 1]);
    weft_world_destroy(world);
}

/* A cycle is four seasons in turn: the sheep boom, the wolves boom, the
 * sheep crash, and the wolves crash. */
static void the_populations_cycle(void) {
    weft_world *world = wolves_create(&(wolves_desc){.world.seed = 1, .animals = 20000});
    unsigned seasons = 0;
    for (int sample = 0; sample < 400; sample++) {
        step(world, 2);
        const wolves_report now = measured(world);
        const bool reached[] = {now.sheep > 15000, now.wolves > 11000, now.sheep < 5000,
                                now.wolves < 5500};
        seasons += reached[seasons % 4];
        CHECK(now.sheep > 0 && now.wolves > 0);
    }
    CHECK(seasons >= 4 * 8);
    weft_world_destroy(world);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "cycles") == 0) {
        the_populations_cycle();
        return 0;
    }
    no_sheep_is_eaten_twice();
    check_one_history(&(model){create, measure, .frames = 20});
}
