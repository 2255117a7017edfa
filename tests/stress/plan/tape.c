#include "plan/tape.h"

#include "harness/check.h"
#include "harness/ledger.h"

#include <stdlib.h>
#include <string.h>

enum { STEPPING_THREAD = MAX_SYSTEMS };

static const char *const event_names[] = {"a row of", "an entry seen by", "an exit seen by",
                                          "a call by"};

static unsigned channel_of(const struct tape *tape, enum event event, unsigned actor) {
    return event == EVENT_ROW && !tape->plan->actors[actor].serial ? actor : STEPPING_THREAD;
}

static const char *name_of(const struct tape *tape, unsigned actor) {
    return actor < ACTORS ? tape->plan->actors[actor].name : "the program";
}

void tape_init(struct tape *tape, const struct plan *plan) {
    /* Far more than a turn needs. The pages that are not reached cost nothing. */
    *tape = (struct tape){.plan = plan, .capacity = 50000 + plan->capacity * 400};
    tape->records = checked_realloc(NULL, tape->capacity * sizeof *tape->records);
}

void tape_free(struct tape *tape) {
    free(tape->records);
}

void tape_clear(struct tape *tape) {
    atomic_store_explicit(&tape->count, 0, memory_order_relaxed);
    memset(tape->read, 0, sizeof tape->read);
}

struct record *tape_write(struct tape *tape, enum event event, unsigned actor) {
    const size_t at = count_up(&tape->count, 1);
    CHECK(at < tape->capacity, "the tape is full");
    tape->records[at] = (struct record){.event = event, .actor = actor};
    return &tape->records[at];
}

static const struct record *next_on(struct tape *tape, unsigned channel) {
    const size_t count = count_of(&tape->count);
    while (tape->read[channel] < count) {
        const struct record *record = &tape->records[tape->read[channel]++];
        if (channel_of(tape, record->event, record->actor) == channel) return record;
    }
    return NULL;
}

const struct record *tape_read(struct tape *tape, enum event event, unsigned actor) {
    const struct record *record = next_on(tape, channel_of(tape, event, actor));
    CHECK(record, "the library left out %s %s", event_names[event], name_of(tape, actor));
    CHECK(record->event == event && record->actor == actor,
          "the model expects %s %s, but the library made %s %s", event_names[event],
          name_of(tape, actor), event_names[record->event], name_of(tape, record->actor));
    return record;
}

uint64_t tape_finish(struct tape *tape) {
    for (unsigned channel = 0; channel <= STEPPING_THREAD; channel++) {
        const struct record *extra = next_on(tape, channel);
        CHECK(!extra, "the model does not expect %s %s", event_names[extra->event],
              name_of(tape, extra->actor));
    }
    uint64_t in_any_order = 0, in_order = 0;
    for (size_t i = 0; i < count_of(&tape->count); i++) {
        const struct record *record = &tape->records[i];
        const uint64_t digest = fold(fold(record->seen, record->unit), record->detail);
        if (channel_of(tape, record->event, record->actor) == STEPPING_THREAD)
            in_order = fold(in_order, digest);
        else
            in_any_order += digest;
    }
    return fold(in_order, in_any_order);
}
