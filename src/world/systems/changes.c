/* The section of the rows that each system with WEFT_WHEN_CHANGED has seen: a byte for each unit
 * that has the module, in NodeList order. A system that was not saved has seen none. */
#include "storage/marks.h"
#include "world/sections.h"
#include "world/world.h"

struct staged_marks {
    const weft_module *watch;
    ARRAY(char) marks;
};

typedef ARRAY(struct staged_marks) staged_changes;

static size_t count_rows(const struct table_list *tables, const weft_module *watch) {
    size_t rows = 0;
    for (size_t i = 0; i < tables->occupied.count; i++)
        if (table_column(tables->occupied.items[i].table, watch))
            rows += tables->occupied.items[i].table->count;
    return rows;
}

/* The cursor is the index of a table among the occupied ones:32 | a row:32. */
static struct run next_marks(const struct sequence *sequence, size_t *cursor) {
    const struct table_list *tables = sequence->source;
    for (; *cursor >> 32 < tables->occupied.count; *cursor = ((*cursor >> 32) + 1) << 32) {
        const struct table *table = tables->occupied.items[*cursor >> 32].table;
        const struct column *column = table_column(table, (const weft_module *)sequence->column);
        const size_t row = (uint32_t)*cursor;
        if (!column || row == table->count) continue;
        const size_t count = table_run(table, row, table->count);
        *cursor += count;
        return (struct run){table_cell(table, column, row), count};
    }
    return (struct run){0};
}

static struct sequence marks_of(const struct table_list *tables, const weft_module *watch) {
    return (struct sequence){&weft__byte_module, count_rows(tables, watch), next_marks, tables,
                             .column = (uintptr_t)watch};
}

static bool has_unseen(const struct sequence *marks) {
    EACH_RUN(run, marks) {
        if (memchr(run.bytes, UNSEEN, run.count)) return true;
    }
    return false;
}

static void write_watches(const weft_world *world, struct writer *writer, bool only_unseen) {
    if (!world->store.watched) return;
    const struct table_list tables = tables_to_write(writer, &world->store);
    for (size_t i = 0; i < world->systems.all.count; i++) {
        const struct callback *callback = &world->systems.all.items[i]->callback;
        for (size_t use = 0; use < callback->uses.count; use++) {
            if (!callback->watches[use]) continue;
            const struct sequence marks = marks_of(&tables, callback->watches[use]);
            if (only_unseen && !has_unseen(&marks)) continue;
            write_text(writer, callback->name);
            write_text(writer, callback->uses.items[use].module->name);
            write_number(writer, marks.count);
            write_values(writer, marks);
        }
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    write_watches(world, writer, false);
}

static void hash(const weft_world *world, struct writer *writer) {
    write_watches(world, writer, true);
}

/* NULL if the world has no such watch. */
static const weft_module *find_watch(const weft_world *world, const char *name,
                                     const char *module) {
    const struct system *system = weft__systems_find(&world->systems, name);
    for (size_t use = 0; system && use < system->callback.uses.count; use++)
        if (strcmp(system->callback.uses.items[use].module->name, module) == 0)
            return system->callback.watches[use];
    return NULL;
}

/* With regions, a watch's marks come in several parts. NULL: no memory. */
static struct staged_marks *staged_for(struct heap *heap, staged_changes *staged,
                                       const weft_module *watch) {
    for (size_t i = 0; i < staged->count; i++)
        if (staged->items[i].watch == watch) return &staged->items[i];
    if (!array_make_room(heap, staged)) return NULL;
    array_push(staged, (struct staged_marks){.watch = watch});
    return array_end(staged) - 1;
}

static void read_one(weft_world *world, struct reader *reader, staged_changes *all) {
    struct text system, module;
    weft__read_name(reader, &system);
    weft__read_name(reader, &module);
    struct staged_marks *staged =
        staged_for(&world->heap, all, find_watch(world, system.bytes, module.bytes));
    const size_t count = weft__read_count(reader, 1);
    if (!weft__reader_need(reader, staged && array_reserve(&world->heap, &staged->marks,
                                                           staged->marks.count + count + 1)) ||
        !staged)
        return;
    char *marks = staged->marks.items + staged->marks.count;
    if (!weft__read_raw_values(reader, sequence_of(&weft__byte_module, marks, count))) return;
    staged->marks.count += count;
    int bits = 0;
    for (size_t i = 0; i < count; i++) bits |= (unsigned char)marks[i];
    weft__reader_expect(reader, !(bits & ~SEEN), "a mark of change is out of range");
}

static void prepare(weft_world *world, struct reader *reader, void *staged) {
    while (reader_has_more(reader)) read_one(world, reader, staged);
}

static void commit(weft_world *world, void *context) {
    const staged_changes *staged = context;
    for (const struct staged_marks *one = staged->items; one < array_end(staged); one++) {
        if (!one->watch) continue;
        const struct sequence marks = marks_of(store_occupied(&world->store), one->watch);
        const char *from = one->marks.items;
        if (marks.count != one->marks.count) continue;
        EACH_RUN(run, &marks) {
            memcpy(run.bytes, from, run.count);
            from += run.count;
        }
    }
}

static void release(weft_world *world, void *context) {
    staged_changes *staged = context;
    for (size_t i = 0; i < staged->count; i++) array_free(&world->heap, &staged->items[i].marks);
    array_free(&world->heap, staged);
}

const struct section weft__changes_section = {"unseen changes",       write_all, hash,   NULL,
                                              sizeof(staged_changes), prepare,   commit, release,
                                              .regional = true};
