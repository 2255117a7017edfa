/* Choosing the list that a system runs on, and whether the run leaves its mark on the kept one. */
#include "schedule/reduce.h"
#include "sim/mesh/deposits.h"
#include "sim/pairs/pairs.h"
#include "sim/pairs/regions/lists.h"

static const weft_module *module_of(const struct system *system) {
    const struct use *use = system->callback.uses.items;
    while (!(use->accesses & ACCESS(PAIRS))) use++;
    return use->module;
}

/* Its chunks are counted now, before any tile is known, since the ids of spawned units follow from
 * their number. Each is some of the tiles, and has a second share of each reduction for its calls.
 */
weft_status weft__pairs_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts) {
    struct heap *heap = contexts->store->heap;
    struct pairs *pairs = weft__pairs_find(contexts->world, module_of(system));
    if (!pairs)
        return error_set(WEFT_NOT_FOUND, "there are no pairs %s: add them with weft_pairs_add",
                         module_of(system)->name);
    system->chunk_count = pairs->regional
                              ? weft__regional_pairs_count_chunks(pairs, &system->callback)
                              : (size_t)1 << tile_depth(pairs->members->list.rows, 0);
    system->callback.find_end = weft__ends_find;
    if (weft__meshes_prepare(system, pass, contexts) != WEFT_OK) return weft_last_status();
    return weft__reduce_reserve(heap, &system->callback, 2 * system->chunk_count) ? WEFT_OK
                                                                                  : WEFT_NO_MEMORY;
}

/* Values and commands need no declaration, so a system counts as writing them once it has. */
static enum list_role role_of(const struct pairs *pairs, const struct system *system) {
    if (system->callback.uses.accesses & (ACCESS(ADD_TO_ENDS) | ACCESS(DEPOSIT))) return WRITER;
    if (!system->callback.measured && map_get(&pairs->writers, system->name_key)) return WRITER;
    const bool unanchored =
        pairs->regional ? pairs->kept->terms.wanted_skin == 0 : pairs->kept->anchored == 0;
    const bool unwritten = unanchored || pairs->kept->terms.provisional;
    return unwritten && system != &pairs->world->runner.once ? PROVISIONAL_KEEPER : VISITOR;
}

/* NULL on failure. */
static struct pair_list *make_ready(struct pairs *pairs, enum list_role role) {
    struct pair_list *list = pairs->kept;
    const bool ignored = role == WRITER && list->terms.provisional;
    const struct list_terms old = ignored ? (struct list_terms){0} : list->terms;
    enum list_verdict verdict = LIST_OUTDATED;
    weft__table_list_update(&pairs->members->list);
    if (!ignored && !weft__pair_list_measure(pairs, list, &verdict)) return NULL;
    if (verdict != LIST_HOLDS) {
        list = role == VISITOR ? pairs->trial : pairs->kept;
        const bool outrun = verdict == LIST_OUTRUN;
        bool refitted = false;
        if (!weft__history_collect(pairs, pairs->kept, list) ||
            (outrun && !weft__pair_list_refit(pairs, pairs->kept, list, &refitted)) ||
            (!refitted && weft__pair_list_anchor(pairs, list, old, outrun) != WEFT_OK))
            return NULL;
        list->terms.provisional = role == PROVISIONAL_KEEPER;
    }
    if (!list->built && weft__pair_list_build(pairs, list) != WEFT_OK) return NULL;
    return weft__pair_list_build_late(pairs, list) == WEFT_OK ? list : NULL;
}

static void keep(struct pairs *pairs, struct pair_list *list) {
    if (list == pairs->trial) {
        pairs->trial = pairs->kept;
        pairs->kept = list;
    }
    weft__history_take_late(pairs, list);
    list->terms.runs++;
    list->terms.scattered |= ++list->terms.age == SETTLED_AGE && list->anchored > FEW_MEMBERS;
    list->terms.debt += weft__pair_list_upkeep(list);
}

/* Sets `*writes` as weft__pairs_run_tiles does. */
static weft_status run_on_one_list(struct list_run run, struct pairs *pairs, enum list_role role,
                                   bool *writes) {
    struct pair_list *list =
        role == WRITER || weft__map_reserve(pairs->store->heap, &pairs->writers, 1)
            ? make_ready(pairs, role)
            : NULL;
    run.lists = &list;
    run.count = 1;
    if (!list || !weft__pairs_run_tiles(&run, writes)) {
        for (size_t i = 0; i < run.system->chunk_count; i++)
            weft__reduce_begin_chunk(&run.system->callback, i);
        return weft_last_status();
    }
    if (*writes && role != WRITER) weft__pairs_forget_parted(&run);
    if (*writes) list->terms.provisional = false;
    if (*writes || role == PROVISIONAL_KEEPER) keep(pairs, list);
    return WEFT_OK;
}

weft_status weft__pairs_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context) {
    (void)pass;
    struct pairs *pairs = weft__pairs_find(job_context->contexts->world, module_of(system));
    const struct list_run run = {system, job_context, .pairs = pairs};
    const enum list_role role = role_of(pairs, system);
    bool writes = role == WRITER;
    const weft_status status =
        (pairs->regional ? weft__regional_pairs_run : run_on_one_list)(run, pairs, role, &writes);
    if (status != WEFT_OK) return status;
    if (writes && role != WRITER) weft__map_replace(&pairs->writers, system->name_key, 1);
    return weft__deposits_finish(system, pairs->store);
}
