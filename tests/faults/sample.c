#include "faults/sample.h"

#include "harness/check.h"
#include "harness/ledger.h"

#include <stdlib.h>
#include <string.h>

static atomic_size_t notes;
bool (*note_may_allocate)(void);

static char *copy_text(const char *text, size_t size) {
    count_up(&notes, 1);
    return memcpy(checked_calloc(size + 1, 1), text, size);
}

Note note_make(const char *text) {
    return (Note){.stars = 3, .text = copy_text(text, strlen(text))};
}

size_t notes_alive(void) {
    return count_of(&notes);
}

static void note_destroy(void *value) {
    Note *note = value;
    count_down(&notes, note->text != NULL);
    free(note->text);
}

static bool note_load(void *value, const void *bytes, size_t size) {
    if (size && memchr(bytes, 0, size)) return false;
    if (size && note_may_allocate && !note_may_allocate()) return false;
    ((Note *)value)->text = size ? copy_text(bytes, size) : NULL;
    return true;
}

static bool note_copy(void *to, const void *from) {
    const Note *note = from;
    *(Note *)to = (Note){.stars = note->stars};
    return note_load(to, note->text, note->text ? strlen(note->text) : 0);
}

static void note_save(const void *value, weft_sink *sink) {
    const Note *note = value;
    if (note->text) sink->write(sink, note->text, strlen(note->text));
}

static void grow_older(weft_chunk *chunk) {
    Age *age = weft_write(chunk, Age);
    for (size_t i = 0; i < chunk->count; i++) age[i]++;
}

static void add_scores(void *total, const void *part) {
    *(Score *)total += *(const Score *)part;
}

WEFT_MODULE(Place, .fields = WEFT_FIELDS(WEFT_FIELD(Place, at)));
WEFT_MODULE(Badge, .initial = &(const Badge){.text = "new", .rank = -1},
            .fields = WEFT_FIELDS(WEFT_FIELD(Badge, text), WEFT_FIELD(Badge, shown),
                                  WEFT_FIELD(Badge, rank),
                                  WEFT_FIELD_AS(Badge, boss, WEFT_KIND_UNIT)));
WEFT_MODULE(Note, .fields = WEFT_FIELDS(WEFT_FIELD(Note, stars)), .destroy = note_destroy,
            .copy = note_copy, .save = note_save, .load = note_load);
WEFT_MODULE(Age, .start = grow_older);
WEFT_MODULE(Score, .combine = add_scores);
WEFT_TAG(Asleep);
WEFT_TAG(Crowd);

const weft_module *const sample_modules[] = {WEFT_TYPE(Place), WEFT_TYPE(Badge), WEFT_TYPE(Note),
                                             WEFT_TYPE(Age),   WEFT_TYPE(Score), WEFT_TYPE(Asleep),
                                             WEFT_TYPE(Crowd)};

const weft_grid_desc sample_grid = {.grid = WEFT_TYPE(Crowd),
                                    .position = WEFT_TYPE(Place),
                                    .kind = WEFT_KIND_F32,
                                    .dimensions = 2,
                                    .carry = WEFT_TYPE(Age),
                                    .radius = 2,
                                    .period = {40},
                                    .every = 2};

static void drift(weft_chunk *chunk) {
    Place *place = weft_write(chunk, Place);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        for (int axis = 0; axis < 2; axis++)
            place[i].at[axis] += (float)weft_rng_below(&rng, 16) - 7.5F;
    }
}

static void greet(weft_chunk *chunk) {
    const Place *place = weft_read(chunk, Place);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Crowd), place[i].at, 2, chunk->units[i]);
        for (size_t k = 0; k < near.count && k < 2; k++)
            weft_send(chunk, near.units[k], WEFT_VALUE(Score, ((const Age *)near.carried)[k]));
    }
    weft_send(chunk, WEFT_EVERYONE, WEFT_VALUE(Score, chunk->count));
}

static void keep_score(weft_chunk *chunk) {
    Score *scores = weft_scratch(chunk, chunk->count * sizeof *scores);
    for (size_t i = 0; scores && i < chunk->count; i++) {
        size_t count;
        const Score *messages = weft_inbox(chunk, chunk->units[i], Score, &count);
        scores[i] = count ? messages[count - 1] : 0;
        *weft_partial(chunk, Score) += scores[i];
    }
}

static void churn(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        switch ((chunk->first + i + chunk->frame) % 12) {
        case 0:
            weft_cmd_spawn(chunk, WEFT_DEFAULT(Place), WEFT_DEFAULT(Age),
                           WEFT_VALUE(Note, note_make("born")));
            break;
        case 1: weft_cmd_destroy(chunk, unit); break;
        case 2: weft_cmd_set(chunk, unit, WEFT_VALUE(Note, note_make("set"))); break;
        case 3: weft_cmd_add(chunk, unit, WEFT_DEFAULT(Asleep)); break;
        case 4: weft_cmd_remove(chunk, unit, WEFT_TYPE(Note)); break;
        case 5:
            weft_cmd_rename(chunk, unit, (const char *[]){"ann", "bo", "cy", NULL}[unit % 4]);
            break;
        case 6: weft_cmd_state(chunk, unit, unit % 2 ? "resting" : "working"); break;
        case 7:
            if (i < 12) weft_cmd_spawn_rows(chunk, 20, &WEFT_DEFAULT(Badge), 1, NULL);
            break;
        default: break;
        }
    }
}

static void substep(weft_world *world, void *context) {
    (void)context;
    if (weft_run_group(world, "substep", 0.5) != WEFT_OK) weft_world_fail(world, weft_last_error());
}

const weft_system_desc sample_systems[] = {
    {.name = "drift", .node = WEFT_NODE(WEFT_WRITES(Place)), .run = drift, .group = "substep"},
    {.name = "substeps", .exclusive = substep, .phase = -1},
    {.name = "greet", .node = WEFT_NODE(WEFT_READS(Place), WEFT_NEAR(Crowd)), .run = greet},
    {.name = "score",
     .node = WEFT_NODE(WEFT_WITH(Place), WEFT_RECEIVES(Score), WEFT_REDUCES(Score)),
     .run = keep_score},
    {.name = "churn",
     .node = WEFT_NODE(WEFT_WITH(Age), WEFT_LOOKS_UP(Badge)),
     .run = churn,
     .spawns = true,
     .phase = 1},
    {.name = "jostle",
     .node = WEFT_NODE(WEFT_WRITES(Place), WEFT_WITH(Asleep)),
     .run = drift,
     .serial = true}};

static void give_badges(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Badge));
}

static void say_goodbye(weft_chunk *chunk) {
    weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Score));
}

const weft_observer_desc sample_observer = {
    .name = "sleepers", .entered = give_badges, .left = say_goodbye};
