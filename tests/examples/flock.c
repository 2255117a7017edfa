#include "flock/flock.h"
#include "check.h"

static flock_report measured(weft_world *world) {
    flock_report report;
    CHECK(world && flock_measure(world, &report) == WEFT_OK);
    return report;
}

static weft_world *create(weft_world_desc desc) {
    return flock_create(&(flock_desc){.world = desc, .birds = 1000});
}

static void measure(weft_world *world) {
    measured(world);
}

static void birds_gather_and_line_up(void) {
    weft_world *world = create((weft_world_desc){.threads = 2, .seed = 1});
    const flock_report before = measured(world);
    CHECK_NEAR(before.alignment, 0, 0.05);
    step(world, 160);
    const flock_report after = measured(world);
    CHECK(after.alignment > 0.7);
    CHECK(after.neighbours > before.neighbours);
    CHECK_NEAR(after.neighbours, 20, 4);

    const Sky *sky = weft_resource(world, Sky);
    weft_family *family = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Bird)));
    CHECK(weft_family_count(family) == 1000);
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const Bird *birds = weft_read(&chunk, Bird);
        for (size_t i = 0; i < chunk.count; i++)
            CHECK(birds[i].x >= 0 && birds[i].x <= sky->width && birds[i].y >= 0 &&
                  birds[i].y <= sky->height);
    }
    weft_world_destroy(world);
}

static void a_lone_bird_sees_none(void) {
    weft_world *world = flock_create(&(flock_desc){.birds = 1});
    step(world, 50);
    CHECK(measured(world).neighbours == 0);
    weft_world_destroy(world);
}

int main(void) {
    birds_gather_and_line_up();
    a_lone_bird_sees_none();
    check_one_history(&(model){create, measure, .frames = 20});
}
