/* The directory against a plain array, under many patterns of survivors. */
#include "world/world.h" /* first, since the fixture has a global named `world` */

#include "support/files.h"
#include "support/fixture.h"

#include "harness/dice.h"

WORLD_SUITE(directory);

enum { MOST_IDS = 1 << 18, LARGEST_BATCH = 6000 };

/* Each living unit's Count is its id, so a wrong place shows. */
static struct plain {
    bool alive[MOST_IDS];
    weft_unit end;
    size_t living;
} plain, kept;

static const struct directory *directory(void) {
    return &world->store.directory;
}

static void note_birth(weft_unit unit) {
    check(unit >= plain.end && unit < MOST_IDS);
    *weft_get(world, unit, Count) = (Count)unit;
    plain.alive[unit] = true;
    plain.end = unit + 1;
    plain.living++;
}

static void note_death(weft_unit unit) {
    plain.alive[unit] = false;
    plain.living--;
}

static void compare(void) {
    for (weft_unit unit = 0; unit < plain.end + PAGE_IDS; unit++) {
        const Count *count = store_value(&world->store, unit, WEFT_TYPE(Count));
        check(plain.alive[unit] ? count && *count == (Count)unit : !count);
    }
    check_eq(weft__directory_count(directory()), plain.living);
    const struct id_hash *hash = &directory()->hashed;
    size_t with_an_id = 0;
    for (size_t i = 0; i < hash->capacity; i++) with_an_id += hash->entries[i].unit != 0;
    check(with_an_id <= hash->used && 4 * hash->used <= 3 * hash->capacity);
}

struct batch {
    size_t count;
    weft_unit units[LARGEST_BATCH];
};

/* Only the first chunk spawns, so the more chunks there are, the sparser the ids. */
static void spawn_batch(weft_chunk *chunk) {
    struct batch *batch = chunk->context;
    for (size_t i = 0; chunk->first == 0 && i < batch->count; i++)
        batch->units[i] = weft_cmd_spawn(chunk, WEFT_DEFAULT(Count));
}

static void spawn_somehow(struct dice *dice) {
    static struct batch batch;
    batch.count = 1 + roll_below(dice, one_in(dice, 3) ? 40 : LARGEST_BATCH);
    const unsigned way = roll_below(dice, 4);
    if (way == 0) {
        const weft_unit first = weft_spawn_many(world, batch.count, WEFT_DEFAULT(Count));
        for (size_t i = 0; i < batch.count; i++) note_birth(first + i);
    } else if (way == 1) {
        for (size_t i = 0; i < batch.count; i++) note_birth(weft_spawn(world, WEFT_DEFAULT(Count)));
    } else {
        if (way == 2) batch.count = divide_up(batch.count, 16);
        check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = spawn_batch, .context = &batch,
                          .grain = way == 2 ? 1 : 0, .spawns = true));
        for (size_t i = 0; i < batch.count; i++) note_birth(batch.units[i]);
    }
}

enum { SPAWNERS = 16, PATTERNS = 7 };

static bool survives(unsigned pattern, uint64_t salt, weft_unit unit) {
    switch (pattern) {
    case 0: return false;
    case 1: return unit % PAGE_IDS == salt % PAGE_IDS;
    case 2: return unit % 16 == 0; /* just too few for a page */
    case 3: return unit % 15 == 0;
    case 4: return fold(salt, unit / 700) % 4 == 0;
    case 5: return fold(salt, unit) % 40 == 0;
    default: return fold(salt, unit) % 8 != 0;
    }
}

static void destroy_the_dead(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        if (!plain.alive[chunk->units[i]]) weft_cmd_destroy(chunk, chunk->units[i]);
}

static void thin_out(struct dice *dice) {
    const unsigned pattern = roll_below(dice, PATTERNS);
    const uint64_t salt = roll(dice);
    const bool by_command = one_in(dice, 2);
    const weft_unit spared = one_in(dice, 4) ? 0 : plain.end - min_size(plain.end, LARGEST_BATCH);
    for (weft_unit unit = max_size(spared, SPAWNERS + 1); unit < plain.end; unit++) {
        if (!plain.alive[unit] || survives(pattern, salt, unit)) continue;
        note_death(unit);
        if (!by_command) check_ok(weft_destroy(world, unit));
    }
    if (by_command)
        check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = destroy_the_dead));
}

static void take_detour(struct dice *dice, weft_snapshot **snapshot) {
    switch (roll_below(dice, 16)) {
    case 0: check_ok(weft_world_trim(world)); break;
    case 1:
        check_ok(weft_save(world, test_path("units")));
        check_ok(weft_load(world, test_path("units"), NULL));
        break;
    case 2:
        weft_snapshot_destroy(*snapshot);
        *snapshot = weft_snapshot_take(world);
        kept = plain;
        break;
    case 3:
        if (!*snapshot) break;
        check_ok(weft_snapshot_restore(world, *snapshot));
        plain = kept;
        break;
    default: break;
    }
}

static void begin_with_spawners(void) {
    memset(&plain, 0, sizeof plain);
    for (int i = 0; i < SPAWNERS; i++)
        note_birth(weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red)));
}

Test(directory, it_agrees_with_a_plain_array) {
    size_t most_pages = 0, most_hashed = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct dice dice = {seed};
        weft_snapshot *snapshot = NULL;
        open_chaotic_world(seed % 2 ? 1 : 3, seed);
        begin_with_spawners();
        for (int turn = 0; turn < 35; turn++) {
            spawn_somehow(&dice);
            thin_out(&dice);
            if (seed > 1) take_detour(&dice, &snapshot);
            compare();
            most_pages = max_size(most_pages, directory()->pages.count);
            most_hashed = max_size(most_hashed, directory()->hashed.used);
        }
        weft_snapshot_destroy(snapshot);
    }
    check(most_pages > 8 && most_hashed > 500);
}

static size_t directory_bytes(void) {
    return directory()->all_pages.count * PAGE_IDS * sizeof(struct slot) +
           directory()->hashed.capacity * sizeof(struct hashed_slot);
}

/* Of the ids that are not there, since those search furthest. */
static double mean_probes(void) {
    const struct id_hash *hash = &directory()->hashed;
    size_t probes = 0, run = 0;
    for (size_t i = 0; i < hash->capacity; i++) {
        run = hash->entries[i].unit ? run + 1 : 0;
        probes += run + 1;
    }
    return (double)probes / (double)max_size(hash->capacity, 1);
}

Test(directory, its_memory_and_its_searches_follow_the_living_units) {
    enum { BATCH = 2000, ROUNDS = 100 };
    for (unsigned pattern = 0; pattern < PATTERNS - 1; pattern++) {
        open_world(.threads = 1);
        for (int round = 0; round < ROUNDS; round++) {
            const weft_unit first = weft_spawn_many(world, BATCH, WEFT_DEFAULT(Count));
            /* New ids go straight to their slots, whichever old ones are alive. */
            check(directory_paged(directory(), first) &&
                  directory_paged(directory(), first + BATCH - 1));
            for (weft_unit unit = first; unit < first + BATCH; unit++)
                if (!survives(pattern, 1, unit)) check_ok(weft_destroy(world, unit));
        }
        /* A page may keep 128 bytes for each of its units, and slabs double. */
        check_at_most(directory_bytes(), 256 * stats().units + 65536);
        check_at_most(mean_probes(), 10);
        close_world();
    }
}

/* Old units die in the hash table, where only purging makes room again. */
Test(directory, survivors_that_die_later_leave_nothing_behind) {
    enum { BATCH = 1024, STRIDE = 32, LIFE = 20 };
    size_t settled = 0;
    for (weft_unit round = 0; round < 300; round++) {
        const weft_unit first = weft_spawn_many(world, BATCH, WEFT_DEFAULT(Count));
        for (weft_unit i = 0; i < BATCH; i++)
            if (i % STRIDE || round >= LIFE)
                check_ok(weft_destroy(world, first + i - (i % STRIDE ? 0 : LIFE * BATCH)));
        if (round == 60) settled = directory_bytes();
    }
    check(directory()->hashed.used > 0);
    check_eq(directory_bytes(), settled);

    check_ok(weft_destroy_all(world));
    check_eq(weft__directory_count(directory()), 0);
    check_ok(weft_world_trim(world));
    check_eq(directory_bytes(), 0);
}
