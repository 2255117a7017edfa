#include "sim/grid/cells.h"

/* A search reaches a little further than its radius, for rounding, and a cell is wider still. */
#define REACH (1 + 1e-5)
#define CELL_WIDTH (1 + 2e-5)
/* Up to this cell, rounding moves a point by less than half a cell, so a search spans at most 5 on
 * an axis. Beyond it, cells widen with the gaps between doubles to keep that so. */
#define FARTHEST_CELL 0x1p50

enum {
    KEYS_A_MEMBER = 4,
    MIN_KEYS = 64,
    THIN_CELLS = 4 /* to a radius along x, where keys allow: a run then overshoots less */
};

/* Cells from `low` to `high`. On an axis that wraps they may lie a little outside it. */
struct cell_range {
    int64_t low, high;
};

size_t weft__cells_most_keys(size_t members) {
    return min_size(KEYS_A_MEMBER * members + MIN_KEYS, (size_t)1 << 31);
}

static struct axis cut_axis(double period, double low, double high, double width) {
    if (period > 0) {
        const double count = fmax(floor(period / width), 1);
        return (struct axis){.origin = -period / 2,
                             .scale = count / period,
                             .slack = period * 0x1p-50,
                             .last = (int64_t)count - 1,
                             .wraps = true};
    }
    return (struct axis){.origin = low,
                         .scale = 1 / width,
                         .last = (int64_t)clamp((high - low) / width, 0, FARTHEST_CELL)};
}

static double count_cells(const struct grid_cells *cells) {
    double count = 1;
    for (size_t i = 0; i < AXES; i++) count *= (double)cells->axes[i].last + 1;
    return count;
}

struct grid_cells weft__cells_choose(const struct shape *shape, const struct bounds *bounds,
                                     size_t members) {
    const double width = shape->radius * CELL_WIDTH, most = (double)weft__cells_most_keys(members);
    struct grid_cells cells = {0};
    for (size_t i = 0; i < shape->dimensions; i++)
        cells.axes[i] = cut_axis(shape->period[i], bounds->low[i], bounds->high[i], width);

    struct grid_cells thin = cells;
    thin.axes[0] = cut_axis(shape->period[0], bounds->low[0], bounds->high[0], width / THIN_CELLS);
    if (count_cells(&thin) <= most / 2) cells = thin;
    cells.hashed = count_cells(&cells) > most;
    cells.key_count =
        cells.hashed ? (size_t)1 << log2_floor((size_t)most) : (size_t)count_cells(&cells);
    for (size_t i = 0; cells.hashed && i < shape->dimensions; i++)
        if (!cells.axes[i].wraps)
            cells.axes[i] =
                (struct axis){.scale = 1 / width, .first = INT64_MIN, .last = INT64_MAX};
    return cells;
}

/* Beyond FARTHEST_CELL, every four consecutive doubles make a cell, as they do there. The
 * difference of two doubles' bits is the number of doubles between them. */
static COLD int64_t far_cell(double position) {
    const union {
        double value;
        int64_t bits;
    } edge = {FARTHEST_CELL}, distance = {fabs(position)};
    const int64_t cell = (int64_t)FARTHEST_CELL + (distance.bits - edge.bits) / 4;
    return position < 0 ? -cell : cell;
}

/* It never falls as x rises, which is all that a search relies on. */
static int64_t cell_at(const struct axis *axis, double x) {
    const double position = (x - axis->origin) * axis->scale;
    if (UNLIKELY(fabs(position) > FARTHEST_CELL)) return far_cell(position);
    const int64_t cell = (int64_t)position;
    return cell - ((double)cell > position);
}

static int64_t within(const struct axis *axis, int64_t cell) {
    return cell < axis->first ? axis->first : cell > axis->last ? axis->last : cell;
}

static uint32_t key_of(const struct grid_cells *cells, int64_t x, int64_t y, int64_t z) {
    if (cells->hashed)
        return (uint32_t)((mix64(mix64((uint64_t)z) + (uint64_t)y) + (uint64_t)x) &
                          (cells->key_count - 1));
    return (uint32_t)((z * (cells->axes[1].last + 1) + y) * (cells->axes[0].last + 1) + x);
}

uint32_t weft__cells_key(const struct grid_cells *cells, const double *point) {
    int64_t cell[AXES];
    for (size_t i = 0; i < AXES; i++)
        cell[i] = within(&cells->axes[i], cell_at(&cells->axes[i], point[i]));
    return key_of(cells, cell[0], cell[1], cell[2]);
}

static struct cell_range range_near(const struct axis *axis, double x, double reach,
                                    bool *crosses_seam) {
    if (!axis->wraps && axis->first == axis->last) return (struct cell_range){0, 0};
    const struct cell_range range = {cell_at(axis, x - reach), cell_at(axis, x + reach)};
    if (!axis->wraps) return (struct cell_range){within(axis, range.low), within(axis, range.high)};
    *crosses_seam |= range.low < 0 || range.high > axis->last;
    return range.high - range.low >= axis->last ? (struct cell_range){0, axis->last} : range;
}

static int64_t wrapped(const struct axis *axis, int64_t cell) {
    return cell < axis->first  ? cell + axis->last + 1
           : cell > axis->last ? cell - axis->last - 1
                               : cell;
}

static void add_cells(const struct grid_cells *cells, struct key_runs *runs, struct cell_range x,
                      int64_t y, int64_t z) {
    const size_t begin = key_of(cells, x.low, y, z), end = begin + (size_t)(x.high - x.low) + 1;
    runs->items[runs->count++] =
        (struct key_run){(uint32_t)begin, (uint32_t)min_size(end, cells->key_count)};
    if (end > cells->key_count)
        runs->items[runs->count++] = (struct key_run){0, (uint32_t)(end - cells->key_count)};
}

/* Hashed rows may share keys. Sorts the runs, and cuts from each what those before it cover. */
static void remove_overlaps(struct key_runs *runs) {
    for (size_t i = 1; i < runs->count; i++) {
        const struct key_run run = runs->items[i];
        size_t at = i;
        for (; at && runs->items[at - 1].begin > run.begin; at--)
            runs->items[at] = runs->items[at - 1];
        runs->items[at] = run;
    }
    uint32_t covered = 0;
    for (struct key_run *run = runs->items; run < runs->items + runs->count; run++) {
        run->begin = (uint32_t)max_size(run->begin, covered);
        run->end = (uint32_t)max_size(run->end, covered);
        covered = run->end;
    }
}

void weft__cells_near(const struct grid_cells *cells, const double *point, double radius,
                      struct key_runs *runs) {
    const struct axis *axes = cells->axes;
    struct cell_range ranges[AXES];
    runs->count = 0;
    runs->crosses_seam = false;
    for (size_t i = 0; i < AXES; i++)
        ranges[i] =
            range_near(&axes[i], point[i], radius * REACH + axes[i].slack, &runs->crosses_seam);

    const int64_t low = wrapped(&axes[0], ranges[0].low), high = wrapped(&axes[0], ranges[0].high);
    for (int64_t z = ranges[2].low; z <= ranges[2].high; z++)
        for (int64_t y = ranges[1].low; y <= ranges[1].high; y++) {
            const int64_t row = wrapped(&axes[1], y), layer = wrapped(&axes[2], z);
            add_cells(cells, runs, (struct cell_range){low, low <= high ? high : axes[0].last}, row,
                      layer);
            if (low > high) add_cells(cells, runs, (struct cell_range){0, high}, row, layer);
        }
    if (cells->hashed) remove_overlaps(runs);
}
