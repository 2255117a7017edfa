/* Finding the units that are in the wrong region, and moving them. Whether any must move depends on
 * the world's state alone, and not on when it last looked. */
#include "sim/regions/cutting.h"
#include <float.h>

enum {
    ROWS_A_JOB = 4096,
    BATCH = 256,
    /* A region sends so many at a time, or an eighth of its units if that is more. */
    LEAST_WAVE = 1024,
    MOST_WAVES = 8
};

struct survey {
    const struct space *space;
    struct lattice lattice;
    struct table_list *tables;
    struct placing placing;
    double slack;
    uint32_t *targets;
    uint32_t strayed, unresolved; /* any job sets them. The second: some target is no region. */
};

/* At most BATCH rows side by side in a block, which begin at `index` in the NodeList. */
struct rows {
    const struct table *table;
    size_t row, count, index;
};

static struct rows rows_from(const struct table_list *tables, size_t index, size_t end) {
    const struct listed_table *listed = weft__table_list_at(tables, index);
    const size_t row = index - listed->first;
    end = min_size(min_size(end, index + BATCH) - listed->first, listed->table->count);
    return (struct rows){listed->table, row, table_run(listed->table, row, end), index};
}

/* WEFT_NO_UNIT if it has none. */
static weft_unit leader_of(const struct table *table, size_t row, const weft_module *position) {
    weft_unit first_end = WEFT_NO_UNIT;
    for (const struct column *column = table->columns;
         table->has_links && column < table_ids(table); column++) {
        const weft_unit end =
            column->module->ends ? link_end(table_cell(table, column, row), 0) : WEFT_NO_UNIT;
        if (end && module_is_parent(column->module)) return end;
        if (!first_end) first_end = end;
    }
    return first_end && table_column(table, position) ? WEFT_NO_UNIT : first_end;
}

/* A region, widened. An axis that it fills has no bounds. */
struct bounds {
    double centre[AXES], below[AXES], above[AXES], period[AXES], inverse[AXES];
};

static struct bounds bounds_of(const struct survey *survey, uint32_t region, double slack) {
    const struct lattice *lattice = &survey->lattice;
    struct bounds bounds;
    for (size_t axis = 0; axis < AXES; axis++) {
        const double cell = lattice->cutting->cell_of_region[region].at[axis],
                     half = (0.5 + slack) * lattice->width[axis];
        const bool wraps = lattice->wraps[axis] && lattice->count[axis] > 1;
        bounds.centre[axis] = lattice->low[axis] + (cell + 0.5) * lattice->width[axis];
        bounds.below[axis] = wraps || cell > 0 ? -half : -DBL_MAX;
        bounds.above[axis] = wraps || cell + 1 < lattice->count[axis] ? half : DBL_MAX;
        bounds.period[axis] = survey->space->period[axis];
        bounds.inverse[axis] = wraps ? inverse_period(bounds.period[axis]) : 0;
    }
    return bounds;
}

/* Lists the rows that are outside as they stand, though an image may be within. It does not branch,
 * since units that have strayed come at random. */
static ALWAYS_INLINE size_t list_suspects(struct point_form form, const struct bounds *bounds,
                                          const char *positions, size_t size, size_t count,
                                          uint16_t suspects[BATCH]) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        bool within = true;
        for (size_t axis = 0; axis < form.dimensions; axis++) {
            const double offset =
                read_number_at(positions + i * size, axis, form.real_size) - bounds->centre[axis];
            within &= isgreaterequal(offset, bounds->below[axis]) &
                      islessequal(offset, bounds->above[axis]);
        }
        suspects[found] = (uint16_t)i;
        found += !within;
    }
    return found;
}

/* False for NaN, and so far from the box that rounding would matter. */
static ALWAYS_INLINE bool is_within(struct point_form form, const struct bounds *bounds,
                                    const char *position) {
    bool within = true;
    for (size_t axis = 0; axis < form.dimensions; axis++) {
        double offset = read_number_at(position, axis, form.real_size) - bounds->centre[axis];
        if (form.wraps) within &= islessequal(fabs(offset * bounds->inverse[axis]), 0x1p20);
        if (form.wraps)
            offset = image_near_quickly(offset, 0, bounds->period[axis], bounds->inverse[axis]);
        within &=
            isgreaterequal(offset, bounds->below[axis]) & islessequal(offset, bounds->above[axis]);
    }
    return within;
}

static uint32_t target_of(const struct survey *survey, const char *position) {
    double at[AXES];
    space_read(survey->space, position, at);
    return is_finite_point(at) ? lattice_region(&survey->lattice, at) : NOT_FINITE;
}

/* With no `targets` it only looks for one that has strayed. Most rows are well inside their region,
 * which is quicker to see than which region they are in. */
static ALWAYS_INLINE void survey_positions(struct point_form form, struct survey *survey,
                                           struct rows rows) {
    const weft_module *module = survey->space->given.position;
    const uint32_t region = rows.table->region;
    const struct bounds bounds = bounds_of(survey, region, survey->slack - 1e-6);
    const char *positions = table_value(rows.table, module, rows.row);
    const size_t size = module->size;
    uint16_t suspects[BATCH];
    const size_t count = list_suspects(form, &bounds, positions, size, rows.count, suspects);
    for (const uint16_t *suspect = suspects; suspect < suspects + count; suspect++) {
        const size_t i = *suspect;
        if (is_within(form, &bounds, positions + i * size)) continue;
        const uint32_t target = target_of(survey, positions + i * size);
        if (target == region || leader_of(rows.table, rows.row + i, module)) continue;
        if (!survey->targets) {
            atomic_store_32(&survey->strayed, 1);
            return;
        }
        survey->targets[rows.index + i] = target;
        if (target == NOT_FINITE) atomic_store_32(&survey->unresolved, 1);
    }
}

static void find_strays(void *context, size_t begin, size_t end) {
    struct survey *survey = context;
    for (struct rows rows; begin < end && !atomic_load_32(&survey->strayed); begin += rows.count) {
        rows = rows_from(survey->tables, begin, end);
        WITH_POINT_FORM(survey->space, survey_positions, survey, rows);
    }
}

static void find_targets(void *context, size_t begin, size_t end) {
    struct survey *survey = context;
    const weft_module *position = survey->space->given.position;
    for (struct rows rows; begin < end; begin += rows.count) {
        rows = rows_from(survey->tables, begin, end);
        for (size_t i = 0; i < rows.count; i++) survey->targets[begin + i] = rows.table->region;
        if (survey->placing.by_position && table_column(rows.table, position))
            WITH_POINT_FORM(survey->space, survey_positions, survey, rows);
        if (!rows.table->has_links) continue;
        atomic_store_32(&survey->unresolved, 1);
        for (size_t i = 0; i < rows.count; i++)
            if (leader_of(rows.table, rows.row + i, position))
                survey->targets[begin + i] = FIRST_FOLLOWER;
    }
}

static struct survey survey_of(const weft_world *world, struct table_list *tables) {
    weft__table_list_update(tables);
    return (struct survey){weft__space_of(world), weft__lattice_of(world), .tables = tables};
}

static uint64_t links_version(const weft_world *world) {
    uint64_t version = 1;
    for (size_t i = 0; i < world->links.types.count; i++)
        version += world->links.types.items[i]->version +
                   world->links.types.items[i]->family->list.version;
    return version;
}

struct placing weft__placement_due(weft_world *world, struct placing wanted) {
    struct cutting *cutting = cutting_of(world);
    struct table_list *positioned = &cutting->positioned->list;
    const bool links_changed =
        world->links.types.count && cutting->followed_version != links_version(world);
    struct placing due = {.by_leader = wanted.by_leader && links_changed};
    if (cutting->placed_version != positioned->version + 1 || links_changed)
        cutting->regions.moved = true;
    if (!wanted.by_position || !cutting->regions.moved) return due;

    struct survey survey = survey_of(world, positioned);
    survey.slack = weft__regions_slack(world);
    weft__workers_split(&world->workers, "find strays", positioned->rows, ROWS_A_JOB, find_strays,
                        &survey);
    due.by_position = cutting->regions.moved = survey.strayed;
    cutting->placed_version = positioned->version + 1;
    return due;
}

/* Fails for the first position that is not finite. */
static weft_status list_followers(weft_world *world, struct cutting *cutting) {
    const struct table_list *tables = world->store.everything;
    for (size_t index = 0; index < tables->rows; index++) {
        if (cutting->targets.items[index] < NOT_FINITE) continue;
        const struct rows rows = rows_from(tables, index, index + 1);
        const weft_unit unit = *table_units(rows.table, rows.row);
        if (cutting->targets.items[index] == NOT_FINITE) return weft__space_not_finite(world, unit);
        if (!array_make_room(&world->heap, &cutting->followers)) return WEFT_NO_MEMORY;
        cutting->targets.items[index] = FIRST_FOLLOWER + (uint32_t)cutting->followers.count;
        array_push(&cutting->followers,
                   ((struct follower){
                       index, leader_of(rows.table, rows.row, cutting->regions.position), unit}));
    }
    return WEFT_OK;
}

/* It does not branch either. */
static bool list_moves_of(struct heap *heap, struct cutting *cutting, struct rows rows) {
    if (!array_reserve(heap, &cutting->moves, cutting->moves.count + rows.count)) return false;
    const weft_unit *units = table_units(rows.table, rows.row);
    const uint32_t *targets = cutting->targets.items + rows.index, region = rows.table->region;
    uint32_t differences = 0;
    for (size_t i = 0; i < rows.count; i++) differences |= targets[i] ^ region;
    struct move *next = cutting->moves.items + cutting->moves.count;
    for (size_t i = 0; differences && i < rows.count; i++) {
        *next = (struct move){units[i], region, targets[i]};
        next += targets[i] != region;
    }
    cutting->moves.count = (size_t)(next - cutting->moves.items);
    return true;
}

/* Gives how many waves they need. */
static weft_status list_moves(weft_world *world, struct cutting *cutting, uint64_t *waves) {
    cutting->moves.count = 0;
    for (uint32_t region = cutting->regions.first; region < cutting->regions.end; region++) {
        const struct table_list tables =
            weft__table_list_of_region(world->store.everything, region);
        size_t index = tables.rows ? tables.occupied.items->first : 0;
        const size_t before = cutting->moves.count, end = index + tables.rows;
        for (struct rows rows; index < end; index += rows.count) {
            rows = rows_from(world->store.everything, index, end);
            if (!list_moves_of(&world->heap, cutting, rows)) return WEFT_NO_MEMORY;
        }
        *waves =
            max_size(*waves, divide_up(cutting->moves.count - before,
                                       max_size(LEAST_WAVE, divide_up(tables.rows, MOST_WAVES))));
    }
    return WEFT_OK;
}

/* When most units move at once, as after set-up, a rank would otherwise hold them three times over.
 */
static weft_status move_in_waves(weft_world *world, struct cutting *cutting, size_t waves) {
    const struct move *moves = cutting->moves.items;
    if (waves == 1) return weft__migrate(world, moves, cutting->moves.count, cutting->regions.cuts);

    array_free(&world->heap, &cutting->targets);
    ARRAY(struct move) wave = {0};
    weft_status status =
        array_reserve(&world->heap, &wave,
                      cutting->moves.count / waves + cutting->regions.end - cutting->regions.first)
            ? WEFT_OK
            : WEFT_NO_MEMORY;
    for (size_t number = 0; status == WEFT_OK && number < waves; number++) {
        wave.count = 0;
        for (size_t i = 0, in_region = 0; i < cutting->moves.count; i++, in_region++) {
            if (i && moves[i].from != moves[i - 1].from) in_region = 0;
            if (in_region % waves == number) array_push(&wave, moves[i]);
        }
        status = weft__migrate(world, wave.items, wave.count, cutting->regions.cuts);
    }
    array_free(&world->heap, &wave);
    weft__cutting_trim(&world->heap, cutting);
    weft__ranks_trim(&world->ranks);
    return status;
}

weft_status weft__place_units(weft_world *world, struct placing due) {
    struct cutting *cutting = cutting_of(world);
    struct survey survey = survey_of(world, world->store.everything);
    if (!array_renew(&world->heap, &cutting->targets, survey.tables->rows)) return WEFT_NO_MEMORY;
    survey.placing = due;
    survey.targets = cutting->targets.items;
    weft__workers_split(&world->workers, "find regions", survey.tables->rows, ROWS_A_JOB,
                        find_targets, &survey);

    struct tally all = {{0}, {0}};
    cutting->followers.count = 0;
    weft_status status = survey.unresolved ? list_followers(world, cutting) : WEFT_OK;
    if (status == WEFT_OK && world->links.types.count) status = weft__find_leaders(world);
    if (status == WEFT_OK) status = list_moves(world, cutting, &all.maxima[0]);
    status = weft__ranks_agree(&world->ranks, status, "count moves", &all);
    if (status == WEFT_OK && all.maxima[0]) status = move_in_waves(world, cutting, all.maxima[0]);
    if (status == WEFT_OK && due.by_position && weft__regions_slack(world) > 0)
        status = weft__sort_in_space(world, &cutting->positioned->list);
    const uint64_t skipped = world->sync.skipped;
    if (status == WEFT_OK && !weft__links_notice(&world->links)) status = WEFT_NO_MEMORY;
    if (status != WEFT_OK) return status;

    /* A cycle that is broken only now leaves a new root, which has yet to find its place. */
    const bool broke_cycle = world->sync.skipped != skipped;
    cutting->followed_version = broke_cycle ? 0 : links_version(world);
    if (due.by_position) cutting->placed_version = cutting->positioned->list.version + 1;
    cutting->regions.moved = broke_cycle || (cutting->regions.moved && !due.by_position);
    return WEFT_OK;
}
