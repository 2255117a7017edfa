/* Where units live, what moves with them, and how regions differ from a world without. */
#include "cases/cases.h"

/* A rank holds whole regions, so units that share one share a rank on every count of ranks. */
static void check_together(struct rank *rank, weft_world *world, weft_unit a, weft_unit b) {
    CHECK(holder_of(rank, world, a, WEFT_TYPE(Value)) ==
              holder_of(rank, world, b, WEFT_TYPE(Value)),
          "units %" PRIu64 " and %" PRIu64 " are apart", a, b);
}

static void move_to(weft_world *world, weft_unit unit, double x, double y) {
    CHECK_OK(weft_set(world, unit, WEFT_VALUE(Position, {{x, y}})));
    CHECK_OK(weft_step(world));
}

static void regions_are_shared_out(struct rank *rank) {
    weft_world *world = four_regions(rank);
    unsigned holders = 0;
    for (int x = 5; x < EDGE; x += 20)
        for (int y = 5; y < EDGE; y += 20)
            holders |= 1U << holder_of(rank, world, put(world, x, y, 0), WEFT_TYPE(Value));
    CHECK((uint32_t)__builtin_popcount(holders) == (rank->count < 4 ? rank->count : 4),
          "ranks are idle");
    CHECK(weft_world_rank(world) == rank->index && weft_world_ranks(world) == rank->count,
          "it is another rank");
    weft_world_destroy(world);
}

static void children_live_with_their_root(struct rank *rank) {
    weft_world *world = four_regions(rank);
    const weft_unit root = put(world, 5, 5, 0), child = put(world, 25, 5, 0);
    const weft_unit grandchild = put(world, 5, 25, 0), resident = put(world, 25, 25, 0);
    CHECK_OK(weft_add(world, grandchild, WEFT_VALUE(weft_parent, {child})));
    CHECK_OK(weft_add(world, child, WEFT_VALUE(weft_parent, {root})));
    CHECK_OK(weft_step(world));
    check_together(rank, world, root, grandchild);
    move_to(world, root, 30, 30);
    check_together(rank, world, resident, child);
    check_together(rank, world, resident, grandchild);
    CHECK_OK(weft_remove(world, child, WEFT_TYPE(weft_parent)));
    CHECK_OK(weft_step(world));
    check_together(rank, world, put(world, 30, 10, 0), grandchild);
    check_failure(rank, weft_add(world, child, WEFT_VALUE(weft_parent, {grandchild})), WEFT_INVALID,
                  "");
    weft_world_destroy(world);
}

static void links_live_with_their_first_end(struct rank *rank) {
    weft_world *world = four_regions(rank);
    const weft_unit a = put(world, 5, 5, 0), b = put(world, 25, 25, 0);
    const weft_unit bond = weft_spawn(world, WEFT_VALUE(Bond, {{b, a}}), WEFT_DEFAULT(Value));
    const weft_unit placed = put(world, 6, 6, 0);
    CHECK_OK(weft_add(world, placed, WEFT_VALUE(Bond, {{b, a}})));
    CHECK_OK(weft_step(world));
    check_together(rank, world, bond, b);
    move_to(world, b, 25, 5);
    check_together(rank, world, bond, b);
    check_together(rank, world, placed, a);
    weft_world_destroy(world);
}

static void bear(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        *(weft_unit *)chunk->context = weft_cmd_spawn(chunk, WEFT_DEFAULT(Value));
}

static void others_stay_where_they_were_born(struct rank *rank) {
    weft_world *world = four_regions(rank);
    weft_unit child = WEFT_NO_UNIT;
    const weft_unit mother = put(world, 25, 25, 0);
    CHECK_OK(weft_run(world, SYSTEM(bear, &child, WEFT_READS(Position))));
    child = rank_sum(rank, child);
    move_to(world, mother, 5, 5);
    const weft_unit resident = put(world, 30, 30, 0);
    check_together(rank, world, child, resident);
    CHECK(mother == 1 && resident == 2 && child > UINT32_MAX, "the ids are not as described");
    same_everywhere(rank, child);
    weft_world_destroy(world);
}

static void count_rows(weft_chunk *chunk) {
    *(size_t *)chunk->context += chunk->count;
}

static void setting_up_costs_a_rank_its_share(struct rank *rank) {
    enum { UNITS = 40000 };
    weft_world *world = world_in(rank, square(EDGE, 6), NULL);
    CHECK(weft_spawn_many(world, UNITS, WEFT_DEFAULT(Position)), "%s", weft_last_error());
    CHECK(weft_spawn_many(world, UNITS, WEFT_DEFAULT(Value)), "%s", weft_last_error());
    size_t placed = 0, others = 0;
    CHECK_OK(weft_run(world, SYSTEM(count_rows, &placed, WEFT_READS(Position))));
    CHECK_OK(weft_run(world, SYSTEM(count_rows, &others, WEFT_READS(Value))));
    CHECK(placed <= 3 * UNITS / 2 / rank->count && others <= 3 * UNITS / 2 / rank->count,
          "a rank has %zu and %zu of %d units", placed, others, UNITS);
    CHECK(rank_sum(rank, placed + others) == UINT64_C(2) * UNITS, "units are lost");
    weft_world_destroy(world);
}

/* A third of the units jump. A command for one whose place is wrong would spoil another. */
static void jump(weft_chunk *chunk) {
    Position *positions = weft_write(chunk, Position);
    Value *values = weft_write(chunk, Value);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        if (chunk->frame == 0) values[i].number = unit;
        if (values[i].number != unit) weft_fail(chunk, "a unit has another's value");
        if (fold(unit, chunk->frame) % 3 == 0) positions[i] = place_of(unit + chunk->frame);
        weft_cmd_set(chunk, unit, WEFT_VALUE(Value, {unit}));
    }
}

static uint64_t hash_after_jumps(struct rank *rank, unsigned threads) {
    weft_world *world = rank_world(rank, &(weft_world_desc){.threads = threads});
    CHECK(world, "%s", weft_last_error());
    const weft_space space = square(EDGE, 3);
    CHECK_OK(weft_space_set(world, &space));
    CHECK(weft_spawn_many(world, 24000, WEFT_DEFAULT(Position), WEFT_DEFAULT(Value)), "%s",
          weft_last_error());
    CHECK_OK(weft_system_add(world, SYSTEM(jump, NULL, WEFT_WRITES(Position), WEFT_WRITES(Value))));
    for (int frame = 0; frame < 4; frame++) CHECK_OK(weft_step(world));
    const uint64_t hash = weft_world_hash(world);
    weft_world_destroy(world);
    return hash;
}

static void thousands_move_on_many_threads(struct rank *rank) {
    const uint64_t hash = hash_after_jumps(rank, 1);
    CHECK(hash == hash_after_jumps(rank, 3), "the threads have changed the result");
    same_everywhere(rank, hash);
}

static void read_mail(weft_chunk *chunk) {
    Total *total = weft_write(chunk, Total);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Value *mail = weft_inbox(chunk, chunk->units[i], Value, &count);
        for (size_t k = 0; k < count; k++) total[i].number = 10 * total[i].number + mail[k].number;
    }
}

static void all_of_a_unit_moves(struct rank *rank) {
    weft_world *world = four_regions(rank);
    size_t heard = 0;
    Owner owner;
    Values values = {(Value[]){{4}, {5}}, 2};
    const weft_unit unit = put(world, 5, 5, 0);
    CHECK_OK(
        weft_system_add(world, SYSTEM(read_mail, NULL, WEFT_RECEIVES(Value), WEFT_WRITES(Total))));
    CHECK_OK(weft_state_add(world, "close", WEFT_DEFAULT(Near)));
    CHECK_OK(weft_state_set(world, unit, "close"));
    CHECK_OK(weft_rename(world, unit, "traveller"));
    CHECK_OK(weft_add(world, unit, new_owner(&owner, 42)));
    CHECK_OK(weft_add(world, unit, WEFT_VALUE(Values, values)));
    CHECK_OK(weft_post_at(world, 1, unit, WEFT_VALUE(Value, {2})));
    CHECK_OK(weft_post(world, unit, WEFT_VALUE(Value, {1})));
    const weft_observer_desc observer = {
        .entered = count_rows, .left = count_rows, .context = &heard};
    CHECK(weft_observer_add(weft_family_get(world, NULL), &observer), "%s", weft_last_error());

    move_to(world, unit, 25, 25);
    move_to(world, unit, 5, 25);
    CHECK(rank_sum(rank, heard) == 1, "the observer has heard of a move");
    CHECK(weft_find(world, "traveller") == unit && strcmp(weft_state(world, unit), "close") == 0,
          "its name or state is lost");
    CHECK(fetch_number(world, unit, WEFT_TYPE(Total)) == 12, "its messages are lost");
    CHECK_OK(weft_fetch(world, unit, WEFT_TYPE(Values), &values));
    CHECK(values.count == 2 && values.items[1].number == 5, "its list is lost");
    CHECK_OK(weft_fetch(world, unit, WEFT_TYPE(Owner), &owner));
    CHECK(*owner.number == 42, "what it owns is lost");
    WEFT_TYPE(Owner)->destroy(&owner);
    weft_world_destroy(world);
}

static void members_of_pairs_linger(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(weft_pairs_add(world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Near), .range = 1}));
    const weft_unit west = put(world, 5, 5, 0), east = put(world, 30, 5, 0);
    const weft_unit first = put(world, 19, 5, 0), second = put(world, 19, 10, 0);
    Position *position = weft_get(world, first, Position);
    if (position) position->at[0] = 21;
    CHECK_OK(weft_step(world));
    check_together(rank, world, first, west);
    position = weft_get(world, second, Position);
    if (position) position->at[0] = 21.5;
    CHECK_OK(weft_step(world));
    check_together(rank, world, first, east);
    check_together(rank, world, second, east);
    weft_world_destroy(world);
}

static void adopt_the_other(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_set(chunk, chunk->units[i], WEFT_VALUE(weft_parent, {3 - chunk->units[i]}));
}

static void a_cycle_through_two_regions(struct rank *rank) {
    weft_world *world = four_regions(rank);
    const weft_unit a = put(world, 25, 25, 0), b = put(world, 5, 5, 0);
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(weft_parent)));
    CHECK_OK(weft_run(world, SYSTEM(adopt_the_other, NULL, WEFT_READS(Value))));
    CHECK_OK(weft_step(world));
    CHECK(fetch_number(world, a, WEFT_TYPE(weft_parent)) == WEFT_NO_UNIT &&
              fetch_number(world, b, WEFT_TYPE(weft_parent)) == a,
          "it is not broken at its lowest id");
    check_together(rank, world, a, b);
    check_together(rank, world, a, put(world, 30, 30, 0));
    same_everywhere(rank, weft_world_stats(world).commands_skipped);
    weft_world_destroy(world);
}

struct copier {
    weft_unit actor, original, copy;
};

/* It first gives the original the id of the actor, as its Value. */
static void mark_and_copy(weft_chunk *chunk) {
    struct copier *copier = chunk->context;
    for (size_t i = 0; i < chunk->count; i++) {
        if (chunk->units[i] != copier->actor) continue;
        weft_cmd_set(chunk, copier->original, WEFT_VALUE(Value, {copier->actor}));
        copier->copy = weft_cmd_clone(chunk, copier->original);
    }
}

/* A rehearsal tells each system the id that the one before it will get. */
static void copies_of_copies_in_one_phase(struct rank *rank) {
    static const char *const names[] = {"first", "second", "third", "fourth"};
    static const Position homes[] = {{{5, 5}}, {{25, 5}}, {{5, 25}}, {{6, 6}}};
    weft_world *world = four_regions(rank);
    const weft_unit ancestor = put(world, 25, 25, 0);
    struct copier copiers[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(copiers); i++) {
        copiers[i] = (struct copier){put(world, homes[i].at[0], homes[i].at[1], 0), ancestor, 0};
        weft_system_desc desc = *SYSTEM(mark_and_copy, &copiers[i], WEFT_READS(Position));
        desc.name = names[i];
        CHECK_OK(weft_system_add(world, &desc));
    }
    weft_snapshot *start = weft_snapshot_take(world);
    CHECK_OK(weft_step(world));
    for (size_t i = 1; i < COUNT_OF(copiers); i++)
        copiers[i].original = rank_sum(rank, copiers[i - 1].copy);
    CHECK_OK(weft_snapshot_restore(world, start));
    CHECK_OK(weft_step(world));
    for (size_t i = 0; i < COUNT_OF(copiers); i++)
        CHECK(fetch_number(world, copiers[i].original, WEFT_TYPE(Value)) == copiers[i].actor,
              "generation %zu has missed its command", i);
    CHECK(weft_world_stats(world).units == 1 + 2 * COUNT_OF(copiers), "a copy is missing");
    same_everywhere(rank, weft_world_hash(world));
    weft_snapshot_destroy(start);
    weft_world_destroy(world);
}

static void a_timed_message_for_a_later_id(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(
        weft_system_add(world, SYSTEM(read_mail, NULL, WEFT_RECEIVES(Value), WEFT_WRITES(Total))));
    CHECK_OK(weft_post_at(world, 1, 1, WEFT_VALUE(Value, {2})));
    const weft_unit unit = put(world, 25, 25, 0);
    for (int frame = 0; frame < 3; frame++) CHECK_OK(weft_step(world));
    CHECK(unit == 1 && fetch_number(world, unit, WEFT_TYPE(Total)) == 0, "it is delivered");
    weft_world_destroy(world);
}

const struct test_case places[] = {
    ON_RANKS(regions_are_shared_out),
    ON_RANKS(children_live_with_their_root),
    ON_RANKS(links_live_with_their_first_end),
    ON_RANKS(others_stay_where_they_were_born),
    ON_RANKS(setting_up_costs_a_rank_its_share),
    ON_RANKS(all_of_a_unit_moves),
    ON_RANKS(thousands_move_on_many_threads),
    ON_RANKS(members_of_pairs_linger),
    ON_RANKS(a_cycle_through_two_regions),
    ON_RANKS(copies_of_copies_in_one_phase),
    ON_RANKS(a_timed_message_for_a_later_id),
    {0},
};
