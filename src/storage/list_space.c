#include "storage/list_space.h"

#include "jobs/ck/atomics.h"

enum { SLACK_A_THREAD = 128 << 10, LISTS_A_JOB = 1024 };

struct collection {
    struct lists *lists;
    bool moves;                /* false: it only counts */
    const struct table *table; /* with `column`, what the jobs work on */
    const struct column *column;
    uint64_t living; /* bytes. Any job adds to it. */
    uint32_t failed;
};

/* Gives its bytes, with those of its value for the work of visiting it. */
static size_t visit(struct collection *collection, size_t thread, const weft_module *module,
                    struct list *list) {
    const size_t capacity = min_size(list_capacity(list), 2 * list->count);
    if (collection->moves && !weft__list_move(collection->lists, thread, module, list, capacity))
        atomic_store_32(&collection->failed, 1);
    return sizeof *list + capacity * module->item->size;
}

static void visit_rows(void *context, size_t job, unsigned thread) {
    struct collection *collection = context;
    const struct table *table = collection->table;
    size_t living = 0;
    for (size_t row = job * LISTS_A_JOB; row < min_size((job + 1) * LISTS_A_JOB, table->count);
         row++)
        living += visit(collection, thread, collection->column->module,
                        table_cell(table, collection->column, row));
    atomic_add_64(&collection->living, living);
}

static struct collection visit_all(struct store *store, bool moves) {
    struct collection collection = {.lists = &store->lists, .moves = moves};
    const struct table_list *tables = store_occupied(store);
    for (size_t i = 0; i < tables->occupied.count; i++) {
        const struct table *table = collection.table = tables->occupied.items[i].table;
        const struct loop loop = {.jobs = divide_up(table->count, LISTS_A_JOB),
                                  .run = visit_rows,
                                  .context = &collection};
        for (size_t column = 0; table->has_lists && column < table->column_count; column++) {
            collection.column = &table->columns[column];
            if (collection.column->module->item)
                weft__workers_run(store->workers, "collect lists", &loop, true);
        }
    }
    const struct resource *resource;
    for (size_t position = 0; (resource = weft__resources_next(&store->resources, &position));)
        if (resource->type->item)
            collection.living += visit(&collection, 0, resource->type->module, resource->value);
    return collection;
}

static void compact(struct store *store) {
    struct lists *lists = &store->lists;
    const uint64_t old_bytes = lists->bytes;
    weft__lists_close_pages(lists);
    if (visit_all(store, true).failed) return;
    weft__arena_give_back(&lists->full, &lists->pages);
    lists->bytes -= old_bytes;
}

/* It copies only if half is dead, and counts again only after as much has been taken as is alive.
 * So the work is a constant for each byte that is taken. */
void weft__store_collect_lists(struct store *store) {
    struct lists *lists = &store->lists;
    const size_t slack = (size_t)lists->thread_count * SLACK_A_THREAD;
    const uint64_t living = visit_all(store, false).living;
    if (lists->bytes > 2 * living + slack) {
        compact(store);
        weft__page_pool_top_up(&lists->pages, lists->thread_count);
    }
    lists->check_at = lists->bytes + living + slack;
}

void weft__store_trim_lists(struct store *store) {
    if (store->lists.bytes) compact(store);
    store->lists.check_at = 0;
    weft__page_pool_free_spare(&store->lists.pages);
}
