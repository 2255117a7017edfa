/* Linux puts a page on the NUMA node of the thread that first touches it. So the workers, and not
 * the stepping thread, are the first to write to a table's new blocks. */
#include "storage/first_touch.h"

#include "jobs/os/memory.h"

enum { SMALLEST_PAGE = 4096 };

/* The jobs share out the blocks from `shared` on, and prepare those from `first` on. */
struct touching {
    const struct table *table;
    size_t shared, first, jobs;
};

static void touch_blocks(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct touching *touching = context;
    const struct table *table = touching->table;
    const size_t count = table->blocks.count - touching->shared;
    const size_t begin = touching->shared + share_begin(count, touching->jobs, job);
    const size_t end = touching->shared + share_begin(count, touching->jobs, job + 1);
    for (size_t i = max_size(begin, touching->first); i < end; i++) {
        char *memory = table->blocks.items[i].memory;
        for (size_t at = 0; at < table->block_bytes; at += SMALLEST_PAGE) memory[at] = 0;
        weft__block_prepare(table, memory);
    }
}

void weft__table_touch_blocks(const struct workers *workers, const struct table *table,
                              size_t first) {
    const size_t count = table->blocks.count, bytes = (count - first) * table->block_bytes;
    const size_t threads = workers->threads > 1 ? weft__pool_lasting_threads(workers->pool) : 1;
    if (threads == 1 || bytes < HUGE_PAGE) {
        for (size_t i = first; i < count; i++)
            weft__block_prepare(table, table->blocks.items[i].memory);
        return;
    }
    /* Thread j starts a system on the j-th share of the rows. The shares of a table that grows
     * little by little keep moving, so its pages only go to each thread in turn. */
    struct touching touching = {table, 0, first, threads};
    size_t first_thread = 0;
    if (count <= 2 * first) {
        touching = (struct touching){table, first, first, min_size(bytes / HUGE_PAGE, threads)};
        first_thread = (table->index + first / divide_up(HUGE_PAGE, table->block_bytes)) % threads;
    }
    const struct loop loop = {.jobs = touching.jobs, .run = touch_blocks, .context = &touching};
    weft__workers_run_bound(workers, "touch blocks", &loop, (unsigned)first_thread);
}
