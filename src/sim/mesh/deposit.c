/* Running a system that deposits, and sharing its rows' amounts out among the nodes. */
#include "schedule/reduce.h"
#include "sim/mesh/deposits.h"

enum {
    BATCHES_A_THREAD = 8, /* that wait at a time */
    NODES_A_ROW = 2,      /* at most, in a window */
    LISTED_BYTES = 32768  /* of nodes and amounts that are listed at once */
};

struct deposit_run {
    const struct system *system;
    const struct pass *pass;
    const struct job_context *job_context;
    size_t first_chunk, end_chunk; /* all of the system's, or those of one region */
    size_t chunks_a_batch, first_batch;
    bool at_once;
};

/* The rows of one batch that have amounts for one mesh. */
struct deposited {
    struct located located;
    char *amounts;
    size_t count;
};

struct batch {
    struct deposits deposits;
    struct chunk_context context;
    struct deposited meshes[WEFT_MAX_TERMS]; /* by use */
    uint32_t asked; /* a bit for each use that the chunk in hand has amounts for */
};

void *weft_deposit_raw(weft_chunk *chunk, const weft_module *mesh) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "deposits on mesh", mesh, WEFT_ACCESS_DEPOSIT, &use);
    if (!context) return NULL;
    if (context->callback->uses.accesses & HAS_ENDS) {
        weft__error_format(WEFT_INVALID,
                           "pairs and links have no position to deposit at: use weft_deposit_at");
        weft__chunk_fail(context);
        return NULL;
    }
    struct batch *batch =
        CONTAINER_OF(((const struct driven *)context->driven)->deposits, struct batch, deposits);
    char *amounts = batch->meshes[use].amounts + batch->meshes[use].count * mesh->size;
    if (!(batch->asked >> use & 1)) memset(amounts, 0, chunk->count * mesh->size);
    batch->asked |= 1U << use;
    return amounts;
}

static ALWAYS_INLINE void sum_in_window(struct stencil stencil, const struct window *given,
                                        const struct deposited *rows) {
    const struct window window = *given;
    const struct located located = rows->located;
    const char *amounts = rows->amounts;
    const size_t strides[AXES] = {1, window.nodes[0], window.nodes[0] * window.nodes[1]};
    for (size_t row = 0, count = rows->count; row < count; row++) {
        double weights[AXES][MOST_WIDTH];
        size_t first = 0;
        row_weights(stencil, &located, row, weights);
        for (size_t axis = 0; axis < stencil.dimensions; axis++)
            first += (size_t)(located.nodes[axis][row] - window.first[axis]) * strides[axis];
        for (size_t c = 0; c < stencil.components; c++) {
            const double amount = real_at(amounts, row * stencil.components + c, stencil.real_size);
            EACH_NODE(stencil) {
                const size_t node = first + x + y * strides[1] + z * strides[2];
                add_real(window.values, node * stencil.components + c, stencil.real_size,
                         amount * node_weight(stencil, weights, x, y, z));
            }
        }
    }
}

/* With no `nodes`, the amounts go straight to the mesh. */
static ALWAYS_INLINE void share_out(struct stencil stencil, const struct mesh *given,
                                    const struct deposited *rows, size_t begin, size_t end,
                                    size_t *nodes, void *shares) {
    const struct mesh mesh = *given;
    const struct located located = rows->located;
    const char *amounts = rows->amounts;
    for (size_t row = begin, listed = 0; row < end; row++) {
        if (!nodes) fetch_ahead(stencil, &mesh, &located, row, end);
        double weights[AXES][MOST_WIDTH];
        row_weights(stencil, &located, row, weights);
        EACH_NODE(stencil) {
            const size_t node = node_index(stencil, &mesh, &located, row, x, y, z);
            for (size_t c = 0; c < stencil.components; c++) {
                const double share =
                    real_at(amounts, row * stencil.components + c, stencil.real_size) *
                    node_weight(stencil, weights, x, y, z);
                if (nodes)
                    put_real(shares, listed * stencil.components + c, stencil.real_size, share);
                else
                    add_real(mesh.values, node * stencil.components + c, stencil.real_size, share);
            }
            if (nodes) nodes[listed++] = node;
        }
    }
}

static void list_amounts(struct batch *batch, size_t use, const struct mesh *mesh) {
    const struct deposited *rows = &batch->meshes[use];
    if (batch->deposits.at_once) {
        WITH_STENCIL(mesh, share_out, mesh, rows, 0, rows->count, NULL, NULL);
        return;
    }
    const size_t touched =
        (size_t)mesh->width * mesh->width * (mesh->dimensions == 3 ? mesh->width : 1);
    const size_t step = divide_up(LISTED_BYTES, touched * (sizeof(size_t) + mesh->module->size));
    size_t *nodes = weft__hold_memory(
        &batch->context, step * touched * (sizeof *nodes + mesh->module->size), CACHE_LINE);
    if (!nodes) return;
    char *shares = (char *)(nodes + step * touched);
    for (size_t begin = 0; begin < rows->count; begin += step) {
        const size_t end = min_size(begin + step, rows->count);
        WITH_STENCIL(mesh, share_out, mesh, rows, begin, end, nodes, shares);
        weft__deposits_add(&batch->deposits, &batch->context, use, nodes, shares,
                           (end - begin) * touched);
    }
}

/* The least that holds all of the rows' nodes. False if that is too large to be worth it. */
static bool choose_window(const struct kernels *kernels, const struct mesh *mesh,
                          const struct deposited *rows, struct window *window) {
    double nodes = 1;
    *window = (struct window){.nodes = {1, 1, 1}};
    for (size_t axis = 0; axis < mesh->dimensions; axis++) {
        const struct node_range range = kernels->range_of(rows->located.nodes[axis], rows->count);
        window->first[axis] = range.low;
        window->nodes[axis] = (size_t)(range.high - range.low) + mesh->width;
        nodes *= (double)window->nodes[axis];
    }
    return nodes <= NODES_A_ROW * (double)rows->count;
}

static void finish_mesh(struct batch *batch, size_t use) {
    const struct mesh *mesh = system_memory(batch->deposits.system)->meshes[use];
    struct window window;
    if (!choose_window(batch->context.contexts->kernels, mesh, &batch->meshes[use], &window)) {
        list_amounts(batch, use, mesh);
        return;
    }
    const size_t bytes = window.nodes[0] * window.nodes[1] * window.nodes[2] * mesh->module->size;
    window.values = weft__deposits_take(&batch->deposits, &batch->context, bytes);
    if (!window.values) return;
    memset(window.values, 0, bytes);
    WITH_STENCIL(mesh, sum_in_window, &window, &batch->meshes[use]);
    if (batch->deposits.at_once)
        weft__window_apply(mesh, &window);
    else
        weft__deposits_log(&batch->deposits, use)->window = window;
}

static bool hold_rows(struct batch *batch, size_t rows) {
    const struct uses *uses = &batch->deposits.system->callback.uses;
    const size_t length = align_up(rows + MOST_LANES, 32) + 16;
    for (size_t i = 0; i < uses->count; i++) {
        if (!(uses->items[i].accesses & ACCESS(DEPOSIT))) continue;
        const struct mesh *mesh = system_memory(batch->deposits.system)->meshes[i];
        struct deposited *deposited = &batch->meshes[i];
        deposited->count = 0;
        deposited->amounts =
            weft__hold_memory(&batch->context, rows * mesh->module->size, mesh->module->align);
        for (size_t axis = 0; deposited->amounts && axis < mesh->dimensions; axis++) {
            double *memory = weft__hold_memory(
                &batch->context, length * (sizeof(double) + sizeof(int32_t)), CACHE_LINE);
            if (!memory) return false;
            deposited->located.past[axis] = memory;
            deposited->located.nodes[axis] = (int32_t *)(void *)(memory + length);
        }
        if (!deposited->amounts) return false;
    }
    return true;
}

/* While its rows are still in the cache. */
static void locate_chunk(struct batch *batch, struct slice slice) {
    const weft_module *position = weft__space_of(batch->context.contexts->world)->given.position;
    const struct position_run rows = {table_value(slice.table, position, slice.row),
                                      table_units(slice.table, slice.row), slice.count};
    for (; batch->asked; batch->asked &= batch->asked - 1) {
        const int use = __builtin_ctz(batch->asked);
        struct deposited *deposited = &batch->meshes[use];
        weft__mesh_locate(system_memory(batch->deposits.system)->meshes[use], &batch->context, rows,
                          &deposited->located, deposited->count);
        deposited->count += slice.count;
    }
}

static void run_batch(void *context, size_t job, unsigned thread) {
    const struct deposit_run *run = context;
    const struct uses *uses = &run->system->callback.uses;
    const size_t begin = run->first_chunk + (run->first_batch + job) * run->chunks_a_batch;
    const size_t end = min_size(begin + run->chunks_a_batch, run->end_chunk);
    const struct slice first = weft__pass_slice(run->pass, begin),
                       last = weft__pass_slice(run->pass, end - 1);
    struct batch batch = {weft__deposits_of_chunks(run->system, job),
                          .context = context_at(run->system, run->job_context, thread, begin)};
    batch.deposits.arena = &batch.context.thread->waiting;
    batch.deposits.at_once = run->at_once;
    struct job_context job_context = *run->job_context;
    job_context.thread = thread;
    job_context.driven = &(struct driven){.deposits = &batch.deposits};

    const bool held = hold_rows(&batch, last.first + last.count - first.first);
    for (size_t chunk = begin; chunk < end; chunk++) {
        batch.context.ordinal = chunk;
        if (held)
            weft__pass_run(run->pass, &job_context, chunk, chunk + 1);
        else
            weft__reduce_begin_chunk(&run->system->callback, chunk);
        locate_chunk(&batch, weft__pass_slice(run->pass, chunk));
    }
    for (size_t i = 0; i < uses->count; i++)
        if (batch.meshes[i].count) finish_mesh(&batch, i);
    weft__arena_rewind(&batch.context.thread->held);
    if (run->at_once) weft__arena_rewind(batch.deposits.arena);
}

static bool samples_what_it_deposits(const struct uses *uses) {
    for (const struct use *use = uses->items; use < uses->items + uses->count; use++)
        if ((use->accesses & USES_MESH) == USES_MESH) return true;
    return false;
}

/* Enough for a small mesh's window to be a trifle, and few enough to share among the threads. */
static size_t chunks_a_batch(size_t rows, size_t chunks, size_t regions) {
    const size_t most_rows = 16384;
    return max_size(min_size(chunks / divide_up(64, regions), most_rows / divide_up(rows, chunks)),
                    1);
}

static void run_chunks(struct deposit_run run) {
    const struct system *system = run.system;
    struct thread_contexts *contexts = run.job_context->contexts;
    const struct workers *workers = contexts->store->workers;
    const struct regions *regions = contexts->store->regions;
    if (run.first_chunk == run.end_chunk) return;
    const struct slice last = weft__pass_slice(run.pass, run.end_chunk - 1);
    const size_t rows = last.first + last.count - weft__pass_slice(run.pass, run.first_chunk).first;

    const bool all_wait = samples_what_it_deposits(&system->callback.uses) && !regions;
    const bool large = rows >= 2048 || system->desc.grain || workers->chaotic;
    run.chunks_a_batch = chunks_a_batch(rows, run.end_chunk - run.first_chunk,
                                        regions ? min_size(regions->count, 8) : 1);
    run.at_once = (workers->threads == 1 || !large) && !all_wait && !regions;
    const size_t batches = divide_up(run.end_chunk - run.first_chunk, run.chunks_a_batch);
    const size_t at_a_time =
        all_wait || run.at_once ? batches : (size_t)BATCHES_A_THREAD * workers->threads;
    for (; run.first_batch < batches; run.first_batch += at_a_time) {
        const size_t count = min_size(at_a_time, batches - run.first_batch);
        weft__run_chunks_loop(system, workers,
                              &(struct loop){.jobs = count, .run = run_batch, .context = &run},
                              large);
        if (!run.at_once) weft__deposits_apply(system, workers, 0, count);
        for (size_t i = 0; i < contexts->count; i++)
            weft__arena_give_back(&contexts->items[i].waiting, &contexts->pages);
    }
}

weft_status weft__deposits_run(struct system *system, const struct pass *pass,
                               const struct job_context *job_context) {
    const struct store *store = job_context->contexts->store;
    const struct region_chunks *regions = system->callback.regions.items;
    if (!store->regions) {
        run_chunks((struct deposit_run){system, pass, job_context, .end_chunk = pass->slice_count});
        return WEFT_OK;
    }
    for (size_t i = 0; i + 1 < system->callback.regions.count; i++) {
        run_chunks((struct deposit_run){system, pass, job_context, regions[i].first,
                                        .end_chunk = regions[i + 1].first});
        weft__deposits_end_region(system, store->ranks);
    }
    return weft__deposits_share(system, store->ranks);
}
