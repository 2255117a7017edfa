#include "schedule/system.h"

#include "schedule/driver.h"
#include "storage/marks.h"
#include <weft/unit.h>

enum {
    ALIGNED_SHIFT = 6,     /* 64 rows keep every column aligned to a cache line */
    CHUNKS_A_TABLE = 8,    /* at least, if it has the rows, so that a few heavy units are shared */
    CHUNKS_A_SYSTEM = 64,  /* at least, for as many threads, unless they would be too small */
    CHUNK_BYTES = 4096,    /* few, so that fetching the next rows overlaps with working on these */
    PLAIN_ROWS = 128,      /* with fewer, the calls show in a light system's time */
    GATHERING_ROWS = 512,  /* for a system that spawns or reduces, which pays for each chunk */
    SHARE_BYTES_A_ROW = 16 /* at most, if the block allows */
};

static weft_status check_callbacks(const weft_system_desc *desc, bool builds) {
    if (desc->exclusive && (desc->run || desc->node.terms[0].module || desc->node.terms[0].access))
        return error_set(WEFT_INVALID, "it has exclusive and also %s: give one or the other",
                         desc->run ? "run" : "a node type");
    if (desc->exclusive && desc->parents_first)
        return error_set(WEFT_INVALID,
                         "it has exclusive and parents_first: give it run in place of exclusive");
    if (!desc->run && !desc->exclusive && !builds)
        return error_set(WEFT_INVALID, "it has neither run nor exclusive: give it one of them");
    return desc->group ? weft__check_name(desc->group, "a group") : WEFT_OK;
}

static weft_status check_look_ups(const struct uses *uses) {
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if ((use->accesses & ACCESS(LOOK_UP)) && (use->accesses & WRITES_ROWS))
            return error_set(WEFT_INVALID,
                             "it writes %s and also looks it up, which is a race: write a second "
                             "module, search a grid, or make it serial",
                             use->module->name);
    return WEFT_OK;
}

static enum run_mode mode_of(const struct system *system) {
    if (system->driver && system->driver->run) return RUN_DRIVEN;
    if (system->desc.exclusive) return RUN_EXCLUSIVE;
    if (system->desc.serial) return RUN_SERIAL;
    return system->callback.uses.accesses & ACCESS(WRITE_RESOURCE) ? RUN_IN_TURN : RUN_PARALLEL;
}

/* The rows that make up for a chunk's largest share of a reduction. */
static size_t rows_for_shares(const struct uses *uses) {
    size_t rows = 0;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if (use->accesses & REDUCES) rows = max_size(rows, use->module->size / SHARE_BYTES_A_ROW);
    return rows;
}

static size_t least_rows_of(const struct callback *callback) {
    const bool gathers =
        callback->spawns || (callback->uses.accesses & (REDUCES | HAS_ENDS | ACCESS(DEPOSIT)));
    return max_size(gathers ? GATHERING_ROWS : PLAIN_ROWS, rows_for_shares(&callback->uses));
}

/* How far chunks may shrink to make enough for many threads. Cuts may not follow the clock, so only
 * the node type can tell that a system is heavy: one that searches or looks up has much to do for
 * each row. Any other may be light. */
static size_t finest_rows(const struct system *system) {
    const struct uses *uses = &system->callback.uses;
    if (uses->accesses & (HAS_ENDS | ACCESS(DEPOSIT))) return system->least_rows;
    const bool heavy = uses->accesses & (ACCESS(NEAR) | ACCESS(LOOK_UP));
    if (!(uses->accesses & REDUCES)) return heavy ? 1 : PLAIN_ROWS;
    return max_size(heavy ? 1 : 1 << ALIGNED_SHIFT, rows_for_shares(uses));
}

static weft_status check_for_regions(const struct uses *uses) {
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        const weft_module *module = use->module;
        if ((uses->accesses & (SELECTS | HAS_ENDS)) && (use->accesses & CHANGES_RESOURCE) &&
            module->size)
            return error_set(WEFT_INVALID,
                             "it writes resource %s from its chunks, which with regions would "
                             "change on one rank alone: use WEFT_REDUCES, or a mesh",
                             module->name);
        if ((use->accesses & ACCESS(READ_ENDS)) && module_owns(module))
            return error_set(WEFT_INVALID,
                             "it reads its ends' %s, which %s, and with regions an end may be on "
                             "another rank: copy what it needs into a plain module",
                             module->name, how_module_owns(module));
    }
    return WEFT_OK;
}

weft_status weft__system_check_regions(const struct system *system) {
    if (check_for_regions(&system->callback.uses) == WEFT_OK) return WEFT_OK;
    weft__error_explain("system " NAME, system->desc.name);
    return WEFT_INVALID;
}

static weft_status read_node(struct system *system, struct families *families,
                             const weft_world *world) {
    struct uses *uses = &system->callback.uses;
    weft_status status = weft__drivers_complete_node(world, &system->desc.node);
    if (status == WEFT_OK)
        status = weft__uses_read(uses, &system->desc.node, &families->store->types);
    if (status == WEFT_OK && !system->driver)
        status = weft__drivers_choose(&system->desc, uses, &system->driver);
    if (status == WEFT_OK && !system->desc.serial) status = check_look_ups(uses);
    if (system->desc.parents_first) uses->accesses |= ACCESS(LINKS); /* every row has an end */
    if (status == WEFT_OK && families->store->regions) status = check_for_regions(uses);
    system->family = NULL;
    if (status != WEFT_OK || !(uses->accesses & SELECTS)) return status;
    system->family = weft__families_get(families, uses);
    return system->family ? WEFT_OK : WEFT_NO_MEMORY;
}

weft_status weft__system_describe(struct system *system, const weft_system_desc *desc,
                                  struct families *families, const weft_world *world) {
    weft_status status = weft__check_name(desc->name, "a system");
    if (status != WEFT_OK) return status;
    system->desc = *desc;
    status = check_callbacks(desc, system->driver != NULL);
    if (status == WEFT_OK) status = read_node(system, families, world);
    if (status != WEFT_OK) {
        weft__error_explain("system " NAME, desc->name);
        return status;
    }
    system->callback.name = desc->name;
    system->callback.context = desc->context;
    system->callback.spawns = desc->spawns;
    system->callback.regions.count = 0;
    system->callback.find_end = NULL;
    system->name_key = weft__map_text_key(desc->name);
    system->mode = mode_of(system);
    system->least_rows = least_rows_of(&system->callback);
    return WEFT_OK;
}

weft_status weft__system_reserve_resources(struct system *system, struct resources *resources) {
    struct uses *uses = &system->callback.uses;
    for (struct use *use = uses->items; use < uses->items + uses->count; use++) {
        if (!(use->accesses & HOLDS_RESOURCE)) continue;
        use->resource = weft__resources_reserve(resources, use->type);
        if (!use->resource) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

void weft__system_hold_resources(const struct system *system, bool for_good) {
    const struct uses *uses = &system->callback.uses;
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++) {
        if (!(use->accesses & HOLDS_RESOURCE) || use->module == system->callback.measured) continue;
        weft__resource_hold(use->resource);
        use->resource->declared |= for_good;
    }
}

weft_status weft__system_start_listening(struct system *system, struct mail *mail) {
    struct callback *callback = &system->callback;
    for (size_t i = 0; i < callback->uses.count; i++) {
        if (callback->uses.items[i].accesses & ACCESS(WHEN_CHANGED)) {
            callback->watches[i] = weft__watch_open(mail->store, callback->uses.items[i].module);
            if (!callback->watches[i]) return WEFT_NO_MEMORY;
        }
        if (!(callback->uses.items[i].accesses & ACCESS(RECEIVE))) continue;
        struct mailbox *mailbox = weft__heap_allocate(mail->store->heap, sizeof *mailbox);
        if (mailbox)
            *mailbox = (struct mailbox){.type = callback->uses.items[i].module,
                                        .open = &system->enabled,
                                        .readers = system->family};
        if (!mailbox || !weft__mail_add_mailbox(mail, mailbox)) {
            weft__heap_release(mail->store->heap, mailbox, sizeof *mailbox);
            return WEFT_NO_MEMORY;
        }
        callback->mailboxes[i] = mailbox;
    }
    return WEFT_OK;
}

void weft__system_stop_listening(struct system *system, struct mail *mail) {
    for (size_t i = 0; i < WEFT_MAX_TERMS; i++) {
        if (system->callback.watches[i])
            weft__watch_close(mail->store, system->callback.uses.items[i].module,
                              system->callback.watches[i]);
        struct mailbox *mailbox = system->callback.mailboxes[i];
        if (!mailbox) continue;
        weft__mail_remove_mailbox(mail, mailbox);
        weft__mailbox_free(mail->store->heap, mailbox);
        weft__heap_release(mail->store->heap, mailbox, sizeof *mailbox);
    }
}

void weft__system_trim(struct system *system, struct heap *heap) {
    if (system->driver_memory) system->driver_memory->release(system->driver_memory, heap);
    system->driver_memory = NULL;
    array_free(heap, &system->callback.regions);
    weft__value_array_free(heap, &system->callback.totals);
    for (size_t i = 0; i < WEFT_MAX_TERMS; i++) {
        struct mailbox *mailbox = system->callback.mailboxes[i];
        if (mailbox) weft__mailbox_free_index(heap, mailbox);
        if (mailbox && !mailbox->recipients.count) weft__mailbox_free(heap, mailbox);
        weft__value_array_free(heap, &system->callback.shares[i]);
    }
}

int weft__system_compare(const struct system *a, const struct system *b) {
    if (a->desc.phase != b->desc.phase) return COMPARE(a->desc.phase, b->desc.phase);
    if (a->desc.priority != b->desc.priority) return COMPARE(a->desc.priority, b->desc.priority);
    if (!a->start_of != !b->start_of) return a->start_of ? -1 : 1;
    const int by_name = a->start_of ? strcmp(a->desc.name, b->desc.name) : 0;
    return by_name ? by_name : COMPARE(a->number, b->number);
}

bool weft__system_is_unmet(const struct system *system) {
    if (!system->starters || system->unmet_at != system->starters->list.version + 1) return false;
    const struct store *store = system->starters->families->store;
    return !types_find(&store->types, system->start_of)->by_program &&
           !weft__resources_value(&store->resources, system->start_of);
}

/* Automatic chunks differ in size, but even the largest cut a table into CHUNKS_A_TABLE. So with
 * no more threads than that, they all count as one cut. */
size_t weft__system_cut(const struct system *system, unsigned threads) {
    if (system->desc.grain) return 1 + log2_floor(system->desc.grain);
    if (threads <= CHUNKS_A_TABLE) return 0;
    return 64 * (log2_ceil(system->least_rows) + 64 * (size_t)log2_ceil(finest_rows(system)));
}

/* The shift, or the next above it that keeps every column aligned to a cache line. */
static size_t keeping_alignment(size_t shift, const struct table *table) {
    for (size_t i = 0; shift < ALIGNED_SHIFT && i <= table->column_count; i++)
        while ((table->columns[i].size << shift) % CACHE_LINE) shift++;
    return shift;
}

unsigned weft__system_chunk_shift(const struct system *system, const struct table *table) {
    const size_t wanted = log2_ceil(max_size(CHUNK_BYTES / table->row_bytes, system->least_rows));
    const size_t for_table =
        max_size(min_size(wanted, log2_floor(table->count / CHUNKS_A_TABLE)), ALIGNED_SHIFT);
    /* How many rows other regions have here depends on the ranks. */
    const size_t rows = table->region == NO_REGION
                            ? system->family->list.rows
                            : table->count * system->family->families->store->regions->count;
    const size_t for_threads =
        max_size(log2_floor(rows / CHUNKS_A_SYSTEM), log2_ceil(finest_rows(system)));
    const size_t automatic = keeping_alignment(min_size(for_table, for_threads), table);
    return (unsigned)min_size(system->desc.grain ? log2_floor(system->desc.grain) : automatic,
                              table->shift);
}
