/* Messages between units. */
#include "support/fixture.h"

WORLD_SUITE(messages);

/* Notes the Scores in the inbox of the unit that the context points to, then a full stop. */
static void note_inbox(weft_chunk *chunk) {
    size_t count = 99;
    const Score *scores = weft_inbox(chunk, *(const weft_unit *)chunk->context, Score, &count);
    check_eq(scores != NULL, count > 0);
    for (size_t i = 0; scores && i < count; i++) note("%d", (int)scores[i]);
    note(".");
}

static weft_unit addressee;

#define add_reader(...)                                                                           \
    add_system(.node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = note_inbox, .context = &addressee, \
               .serial = true, __VA_ARGS__)

static void send_the_frame(weft_chunk *chunk) {
    weft_send(chunk, addressee, WEFT_VALUE(Score, (Score)chunk->frame));
}

static void post(Score score) {
    check_ok(weft_post(world, addressee, WEFT_VALUE(Score, score)));
}

Test(messages, they_arrive_at_the_next_sync_point_for_each_reader) {
    addressee = spawn_counted(1);
    add_system(.name = "send", .run = send_the_frame);
    add_reader(.name = "same phase");
    add_reader(.name = "next phase", .phase = 1);
    step(1);
    check_trail(". 0 .");
    step(1);
    check_trail("0 . 1 .");
}

Test(messages, a_reader_that_runs_every_third_frame_sees_each_once) {
    addressee = spawn_counted(1);
    add_reader(.name = "read", .every = 3);
    step(1);
    post(7);
    step(1);
    post(8);
    step(5);
    check_trail(". 7 8 . .");
}

Test(messages, posted_and_sent_ones_queue_oldest_first) {
    addressee = WEFT_EVERYONE;
    add_reader(.name = "read", .group = "g");
    add_system(.name = "send", .run = send_the_frame);
    post(50);
    step(2);
    post(60);
    step(1);
    for (int i = 0; i < 2; i++) check_ok(weft_run_group(world, "g", 0));
    check_trail("50 0 1 60 2 . .");
}

Test(messages, only_systems_that_are_there_and_enabled_get_them) {
    addressee = spawn_counted(1);
    post(1);
    add_reader(.name = "read");
    check_ok(weft_system_enable(world, "read", false));
    post(2);
    check_ok(weft_system_enable(world, "read", true));
    post(3);
    step(1);
    check_trail("3 .");
    post(4);
    check_ok(weft_system_remove(world, "read"));
    add_reader(.name = "read");
    step(1);
    check_trail(".");
}

Test(messages, a_reader_with_no_units_to_run_on_does_not_hoard_them) {
    addressee = WEFT_EVERYONE;
    add_system(.name = "read", .node = WEFT_NODE(WEFT_WITH(Red), WEFT_RECEIVES(Score)),
               .run = note_inbox, .context = &addressee);
    post(1);
    step(1);
    weft_spawn(world, WEFT_DEFAULT(Red));
    step(1);
    check_trail(".");
}

static void send_then_destroy(weft_chunk *chunk) {
    send_the_frame(chunk);
    weft_cmd_destroy(chunk, addressee);
}

static void spawn_then_send(weft_chunk *chunk) {
    addressee = weft_cmd_spawn(chunk, WEFT_DEFAULT(Red));
    send_the_frame(chunk);
}

Test(messages, the_newborn_get_theirs_and_the_dead_do_not) {
    add_reader(.name = "read");
    check_ok(run_once(.run = spawn_then_send, .spawns = true));
    step(1);
    check_trail("0 .");
    check_ok(run_once(.run = send_then_destroy));
    post(5);
    step(1);
    addressee = WEFT_NO_UNIT;
    check_ok(run_once(.run = send_the_frame));
    post(6);
    step(1);
    check_trail(". .");
}

static void send_and_fail(weft_chunk *chunk) {
    send_the_frame(chunk);
    fail_on_purpose(chunk);
}

Test(messages, those_of_a_failed_phase_are_discarded) {
    addressee = WEFT_EVERYONE;
    add_reader(.name = "read");
    check_eq(run_once(.run = send_and_fail), WEFT_FAILED);
    step(1);
    check_trail(".");
}

Test(messages, an_observer_may_send_them) {
    addressee = WEFT_EVERYONE;
    add_reader(.name = "read");
    observe(family_of(WEFT_WITH(Red)), .entered = send_the_frame);
    weft_spawn(world, WEFT_DEFAULT(Red));
    step(1);
    check_trail("0 .");
}

enum { SENDERS = 20000, HUBS = 50 };

static void write_to_hubs(weft_chunk *chunk) {
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++)
        for (Score copy = 0; copy < 2; copy++)
            weft_send(chunk, addressee + (weft_unit)counts[i] % HUBS * 7,
                      WEFT_VALUE(Score, *(const Score *)chunk->context + 2 * counts[i] + copy));
}

static void read_at_hubs(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit index = chunk->units[i] - addressee;
        size_t count;
        const Score *scores = weft_inbox(chunk, chunk->units[i], Score, &count);
        check_eq(count, index % 7 == 0 && index / 7 < HUBS ? 4 * SENDERS / HUBS : 0);
        for (size_t k = 0; k < count; k++)
            check_eq(scores[k], 2 * (k / 2 * HUBS + index / 7) + k % 2);
        *weft_partial(chunk, Count) += (Count)count;
    }
}

Test(messages, an_inbox_is_in_order_of_system_then_chunk_then_recording) {
    addressee = spawn_counted(SENDERS);
    const weft_node sender = WEFT_NODE(WEFT_READS(Count));
    add_system(.name = "first", .node = sender, .run = write_to_hubs, .context = &(Score){0});
    add_system(.name = "second", .node = sender, .run = write_to_hubs,
               .context = &(Score){(Score)2 * SENDERS}, .grain = 16);
    add_system(.name = "read", .run = read_at_hubs, .phase = 1,
               .node = WEFT_NODE(WEFT_WITH(Count), WEFT_RECEIVES(Score), WEFT_REDUCES(Count)));
    step(2);
    check_eq(resource_of(Count), 4 * SENDERS);
}

typedef struct Parcel {
    _Alignas(256) char bytes[70144];
} Parcel;
WEFT_STATIC_MODULE(Parcel, .initial = &(const Parcel){{[70143] = 7}});

static void send_one_of_each(weft_chunk *chunk) {
    for (int i = 0; i < 2; i++) {
        weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Red));
        weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Health));
        weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Parcel));
        weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Blue)); /* which nothing receives */
    }
}

static void read_one_of_each(weft_chunk *chunk) {
    size_t healths, parcels;
    const size_t reds = weft_inbox_count(chunk, WEFT_EVERYONE, Red);
    const Health *health = weft_inbox(chunk, WEFT_EVERYONE, Health, &healths);
    const Parcel *parcel = weft_inbox(chunk, WEFT_EVERYONE, Parcel, &parcels);
    check_eq((uintptr_t)parcel % 256, 0);
    note("%zu %zu:%d %zu:%d", reds, healths, (int)health[1], parcels, parcel[1].bytes[70143]);
}

Test(messages, tags_defaults_and_large_values_each_have_their_own_inbox) {
    add_system(.name = "send", .run = send_one_of_each);
    add_system(.name = "read", .run = read_one_of_each, .phase = 1,
               .node = WEFT_NODE(WEFT_RECEIVES(Red), WEFT_RECEIVES(Health), WEFT_RECEIVES(Parcel)));
    step(1);
    check_trail("2 2:100 2:7");
}

static void send_a_box(weft_chunk *chunk) {
    weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Box));
}

Test(messages, one_that_owns_memory_or_has_no_type_is_refused) {
    check_refused(weft_post(world, WEFT_EVERYONE, WEFT_DEFAULT(Box)), WEFT_INVALID, "Box");
    check_refused(weft_post(world, WEFT_EVERYONE, (weft_value){0}), WEFT_INVALID, "NULL");
    check_refused(run_once(.run = send_a_box), WEFT_INVALID, "once", "Box");
    check_refused(run_once(.node = WEFT_NODE(WEFT_RECEIVES(Box)), .run = do_nothing), WEFT_INVALID,
                  "Box");
}

static void send_to_all_and_sundry(weft_chunk *chunk) {
    const weft_unit recipients[] = {1, 2, 2, 3, WEFT_NO_UNIT, WEFT_EVERYONE};
    for (size_t i = 0; i < LENGTH(recipients); i++)
        weft_send(chunk, recipients[i], WEFT_DEFAULT(Score));
}

Test(messages, those_to_living_units_that_no_receiver_selects_are_counted) {
    const weft_unit red = weft_spawn(world, WEFT_DEFAULT(Red));
    const weft_unit blue = weft_spawn(world, WEFT_DEFAULT(Blue));
    check_ok(run_once(.run = send_to_all_and_sundry));
    check_eq(stats().messages_unmatched, 4);

    add_system(.name = "reds", .node = WEFT_NODE(WEFT_WITH(Red), WEFT_RECEIVES(Score)),
               .run = do_nothing);
    check_ok(run_once(.run = send_to_all_and_sundry));
    check_eq(stats().messages_unmatched, 6);
    check_ok(weft_post(world, red, WEFT_DEFAULT(Score)));
    check_ok(weft_post(world, blue, WEFT_DEFAULT(Score)));
    check_eq(stats().messages_unmatched, 7);

    add_system(.name = "any", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing);
    check_ok(run_once(.run = send_to_all_and_sundry));
    check_eq(stats().messages_unmatched, 7);
    check_ok(weft_system_enable(world, "any", false));
    check_ok(weft_post(world, blue, WEFT_DEFAULT(Score)));
    check_eq(stats().messages_unmatched, 8);
    check_no_notice();
}
