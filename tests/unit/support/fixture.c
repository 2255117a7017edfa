#include "fixture.h"

#include "files.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORLDS = 64 };

weft_world *world;
struct ledger ledger = {.limit = (size_t)1 << 30};
struct heard heard;

static weft_world *worlds[MOST_WORLDS];
static weft_pool *pools[MOST_WORLDS];
static size_t worlds_opened;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of `heard` and `trail` */
static char trail[4096];

/* The filling shows up memory that is used before it is written. */
static void *allocate(void *context, size_t size, size_t align) {
    struct ledger *book = context;
    check(size > 0 && align > 0 && (align & (align - 1)) == 0);
    if (size > book->largest) book->largest = size;
    if (size > book->limit || book->bytes > book->limit - size) return NULL;
    void *memory;
    check_eq(posix_memalign(&memory, align < sizeof memory ? sizeof memory : align, size), 0);
    book->allocations++;
    const size_t bytes = atomic_fetch_add(&book->bytes, size) + size;
    if (bytes > book->peak) book->peak = bytes;
    return memset(memory, 0xA5, size < 65536 ? size : 65536);
}

static void release(void *context, void *memory, size_t size, size_t align) {
    struct ledger *book = context;
    check(memory && (uintptr_t)memory % align == 0);
    book->bytes -= size;
    free(memory);
}

const weft_allocator counting_allocator = {allocate, release, &ledger};

static void hear(weft_status status, const char *message, void *context) {
    (void)context;
    pthread_mutex_lock(&lock);
    const size_t kept = status == WEFT_OK ? strlen(heard.text) : 0;
    snprintf(heard.text + kept, sizeof heard.text - kept, "%s", message);
    heard.status = status;
    heard.count++;
    pthread_mutex_unlock(&lock);
}

void open_world_from(weft_world_desc desc) {
    if (!desc.threads && !desc.pool) desc.threads = 3;
    desc.allocator = counting_allocator;
    if (!desc.log) desc.log = hear;
    check(worlds_opened < MOST_WORLDS);
    world = worlds[worlds_opened++] = weft_world_create(&desc);
    present_at(HERE, world);
}

void open_chaotic_world(unsigned threads, uint64_t chaos) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads, .chaos = chaos});
    present_at(HERE, pool);
    open_world(.pool = pool);
    pools[worlds_opened - 1] = pool;
}

void close_world(void) {
    for (size_t i = 0; i < worlds_opened; i++) {
        if (!world || worlds[i] != world) continue;
        check_ok(weft_world_validate(world));
        weft_world_destroy(world);
        weft_pool_destroy(pools[i]);
        world = worlds[i] = NULL;
    }
}

void begin_test(void) {
    open_world(.name = "test");
}

void end_test(void) {
    begin_teardown();
    remove_test_files();
    for (size_t i = worlds_opened; i--;) {
        world = worlds[i];
        close_world();
    }
    check_eq(ledger.bytes, 0);
    check_eq(boxes_alive, 0);
}

static struct {
    uint64_t hash;
    size_t heard, resources;
} before;

void before_refusal(void) {
    before.hash = weft_world_hash(world);
    before.resources = weft_resources(world, NULL, 0);
    before.heard = heard.count;
}

void after_refusal(const char *place) {
    if (heard.count != before.heard + 1)
        fail_at(place, "logged %zu times: %s", heard.count - before.heard, weft_last_error());
    text_at(place, heard.text, weft_last_error());
    equal_at(place, heard.status, weft_last_status());
    if (weft_world_hash(world) != before.hash || weft_resources(world, NULL, 0) != before.resources)
        fail_at(place, "the world has changed");
    ok_at(place, weft_world_validate(world));
}

void notice_at(const char *place, const char *const *words) {
    if (heard.count != (words != NULL))
        fail_at(place, "logged %zu times: %s", heard.count, heard.text);
    if (!words) return;
    equal_at(place, heard.status, WEFT_OK);
    mentions_at(place, heard.text, words);
    heard = (struct heard){0};
}

const void *present_at(const char *place, const void *value) {
    if (!value) fail_at(place, "got NULL: %s", weft_last_error());
    return value;
}

void step(unsigned frames) {
    while (frames--) check_ok(weft_step(world));
}

weft_stats stats(void) {
    return weft_world_stats(world);
}

weft_unit spawn_counted(size_t count) {
    const weft_unit first = weft_spawn_many(world, count, WEFT_DEFAULT(Count));
    check(first != WEFT_NO_UNIT);
    for (size_t i = 0; i < count; i++) *weft_get(world, first + i, Count) = (Count)i;
    return first;
}

const char *printed_schedule(void) {
    const char *path = test_path("schedule");
    FILE *out = fopen(path, "w");
    check_ok(weft_schedule_print(world, out));
    fclose(out);
    return read_file(path).data;
}

const char *id_text(weft_unit unit) {
    static char text[24];
    snprintf(text, sizeof text, "%" PRIu64, unit);
    return text;
}

const char *name_of_length(size_t length) {
    static char name[4096];
    check(length < sizeof name);
    name[length] = '\0';
    return memset(name, 'n', length);
}

void note(const char *format, ...) {
    pthread_mutex_lock(&lock);
    size_t length = strlen(trail);
    if (length && length + 1 < sizeof trail) trail[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trail + length, sizeof trail - length, format, arguments);
    va_end(arguments);
    pthread_mutex_unlock(&lock);
}

void trail_at(const char *place, const char *expected) {
    text_at(place, trail, expected);
    trail[0] = '\0';
}

void do_nothing(weft_chunk *chunk) {
    (void)chunk;
}

void note_context(weft_chunk *chunk) {
    note_release(chunk->context);
}

void note_exclusive(weft_world *own, void *context) {
    check(own == world);
    note_release(context);
}

void note_release(void *context) {
    note("%s", (const char *)context);
}

void increment_counts(weft_chunk *chunk) {
    Count *counts = weft_write(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) counts[i]++;
}

void destroy_rows(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_destroy(chunk, chunk->units[i]);
}

void fail_on_purpose(weft_chunk *chunk) {
    weft_fail(chunk, "on purpose");
}
