/* Before and after systems run: links that have lost an end, and units that are in the wrong
 * region. */
#include "schedule/runner.h"

static weft_status report(const struct runner *runner) {
    return weft__log_failure(runner->contexts->log);
}

static weft_status follow_orphans(struct runner *runner) {
    *runner->in_callback = true;
    const weft_status status = weft__sync_point_run(runner->sync_point, (struct journal){0});
    *runner->in_callback = false;
    return status;
}

static weft_status place(struct runner *runner, struct placing due) {
    if (!due.by_position && !due.by_leader) return WEFT_OK;
    *runner->in_callback = true; /* for hooks */
    const weft_status status = weft__place_units(runner->contexts->world, due);
    *runner->in_callback = false;
    return status == WEFT_OK ? WEFT_OK : report(runner);
}

/* One round, when nothing is due. */
static weft_status settle_together(struct runner *runner, struct placing wanted) {
    enum { ORPHANS, BY_POSITION, BY_LEADER };
    struct links *links = runner->sync_point->links;
    for (;;) {
        if (!weft__links_notice(links)) return report(runner);
        const struct placing due = weft__placement_due(runner->contexts->world, wanted);
        struct tally all = {.sums = {links->orphans.count, due.by_position, due.by_leader}};
        if (weft__ranks_agree(runner->contexts->store->ranks, WEFT_OK, "settle", &all) != WEFT_OK)
            return report(runner);
        if (!all.sums[ORPHANS])
            return place(runner, (struct placing){all.sums[BY_POSITION], all.sums[BY_LEADER]});
        if (follow_orphans(runner) != WEFT_OK) return weft_last_status();
    }
}

weft_status weft__runner_settle(struct runner *runner, struct placing wanted) {
    struct links *links = runner->sync_point->links;
    if (runner->contexts->store->regions) return settle_together(runner, wanted);
    if (!weft__links_notice(links)) return report(runner);
    return links->orphans.count ? follow_orphans(runner) : WEFT_OK;
}
