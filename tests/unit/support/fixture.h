/* The world that a test works on, and shorthand for it. Each test runs in a process of its own. */
#ifndef WEFT_UNIT_FIXTURE_H
#define WEFT_UNIT_FIXTURE_H

#include "check.h"
#include "modules.h"

#include <criterion/criterion.h>

/* Each test starts with an empty `world`. It ends by validating and destroying all its worlds, and
 * fails if they leave a byte or a Box behind. */
#define WORLD_SUITE(name) TestSuite(name, .init = begin_test, .fini = end_test)
void begin_test(void);
void end_test(void);

extern weft_world *world;

/* Makes a new `world`, with three threads unless told otherwise. Earlier ones stay open. */
#define open_world(...) open_world_from((weft_world_desc){__VA_ARGS__})
void open_world_from(weft_world_desc desc);
/* The same, on a pool of its own. */
void open_chaotic_world(unsigned threads, uint64_t chaos);
void close_world(void);

/* What the worlds have asked of their allocator, which refuses to hold more than `limit`. */
extern struct ledger {
    atomic_size_t allocations, bytes, largest;
    atomic_size_t peak; /* of `bytes`, which a test may set back */
    size_t limit;
} ledger;
extern const weft_allocator counting_allocator;

/* What the worlds have logged. */
extern struct heard {
    size_t count;
    weft_status status; /* of the latest */
    char text[8192];    /* the latest, or all since a test emptied it, if they are notices */
} heard;

/* check_fails, and also: the failure is logged once, and the world is as it was. */
#define check_refused(call, status, ...) \
    (before_refusal(), check_fails(call, status, __VA_ARGS__), after_refusal(HERE))
void before_refusal(void);
void after_refusal(const char *place);

/* The log has heard just one line since the last such check: a notice that holds these words. */
#define check_notice(...) notice_at(HERE, WORDS(__VA_ARGS__))
#define check_no_notice() notice_at(HERE, NULL)
void notice_at(const char *place, const char *const *words);

#define SYSTEM(...) (&(weft_system_desc){__VA_ARGS__})
#define NODE(...) (&(weft_node)WEFT_NODE(__VA_ARGS__))
#define add_system(...) check_ok(weft_system_add(world, SYSTEM(__VA_ARGS__)))
#define run_once(...) weft_run(world, SYSTEM(.name = "once", __VA_ARGS__))
#define family_of(...) weft_family_get(world, NODE(__VA_ARGS__))
#define count_of(...) weft_family_count(family_of(__VA_ARGS__))
#define observe(family, ...) weft_observer_add(family, &(weft_observer_desc){__VA_ARGS__})
#define value_of(unit, T) (*(const T *)present_at(HERE, weft_peek(world, unit, T)))
#define resource_of(T) (*(const T *)present_at(HERE, weft_resource(world, T)))
const void *present_at(const char *place, const void *value);

void step(unsigned frames);
weft_stats stats(void);
/* Units with a Count of 0, 1, 2... and consecutive ids. Returns the first. */
weft_unit spawn_counted(size_t count);
/* What weft_schedule_print gives. */
const char *printed_schedule(void);
/* A unit's id as a message shows it. Good until the next call. */
const char *id_text(weft_unit unit);
/* A name of this many bytes. Good until the next call. */
const char *name_of_length(size_t length);

/* Callbacks leave words on a trail, from any thread. Checking it also wipes it. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define check_trail(expected) trail_at(HERE, expected)
void trail_at(const char *place, const char *expected);

/* Callbacks. Those that note something note their context, which is a string. */
void do_nothing(weft_chunk *chunk);
void note_context(weft_chunk *chunk);
void note_exclusive(weft_world *own, void *context);
void note_release(void *context);
void increment_counts(weft_chunk *chunk);
void destroy_rows(weft_chunk *chunk);
void fail_on_purpose(weft_chunk *chunk);

#endif
