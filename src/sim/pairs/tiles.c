/* Finding each tile's border and candidates.
 *
 * A tile's border comes from a search of the tree. Its candidates come from going down its own
 * subtree with a list of the spheres that may touch the node, which shrinks at each step. Each list
 * ends with the node's own members, so those that are earlier than a member are all that come
 * before it. */
#include "sim/pairs/pairs.h"
#include "support/search.h"

enum {
    STEP_LEVELS = 2, /* of the tree, between one list and the next */
    MOST_LISTS = 5,
    STRANDS = 4,       /* see interleave */
    STRAND_LENGTH = 64 /* more than most members have candidates */
};

struct building {
    const struct pairs *pairs;
    struct pair_list *list;
    struct thread_contexts *contexts;
    double margin; /* each sphere's half of the range and the skin */
    size_t first_tile;
    uint32_t short_of_memory; /* any job sets it */
};

/* One thread's work on one tile. */
struct tiler {
    const struct building *building;
    struct heap *heap;
    struct tile *tile;
    struct sphere_arrays lists[MOST_LISTS];
    uint32_t *indices;
};

/* A search for the members before `end` whose images may touch the spheres of a box. */
struct border_search {
    const struct tree *tree;
    struct box box; /* shifted the other way, with its radius grown by both margins */
    size_t end;
    uint8_t image;
};

static bool may_touch(const struct box *searched, const struct box *box) {
    const double reach = searched->radius + box->radius;
    return box_gap2(searched, box) < reach * reach;
}

static bool search_node(const struct tiler *tiler, const struct border_search *search,
                        size_t node) {
    const struct sphere_range range = tree_range(search->tree, node);
    if (range.begin >= search->end || !may_touch(&search->box, &search->tree->boxes.items[node]))
        return true;
    if (!tree_is_leaf(search->tree, node))
        return search_node(tiler, search, 2 * node) && search_node(tiler, search, 2 * node + 1);

    struct tile *tile = tiler->tile;
    size_t count = tile->border.count;
    if (!array_reserve(tiler->heap, &tile->border, count + LEAF_SPHERES) ||
        !array_reserve(tiler->heap, &tile->images, count + LEAF_SPHERES))
        return false;
    for (size_t member = range.begin; member < min_size(range.end, search->end); member++) {
        const struct box one = box_of_sphere(&tiler->building->list->anchors.items[member]);
        tile->border.items[count] = (uint32_t)member;
        tile->images.items[count] = search->image;
        count += may_touch(&search->box, &one);
    }
    tile->border.count = tile->images.count = count;
    return true;
}

static bool image_exists(size_t image, const double period[AXES]) {
    for (size_t axis = 0, digits = image; axis < AXES; axis++, digits /= 3)
        if (digits % 3 != 1 && period[axis] == 0) return false;
    return true;
}

/* Adds the members before `own` that may touch the box. Across a seam, those of `own` may touch
 * each other too, and so they are added for one of each two opposite images. */
static bool extend_border(const struct tiler *tiler, const struct tree *tree, struct box box,
                          struct sphere_range own) {
    const double *period = tiler->building->list->terms.period;
    for (size_t image = 0; tree->count && image < IMAGES; image++) {
        if (!image_exists(image, period)) continue;
        struct border_search search = {tree, box, image > UNSHIFTED ? own.end : own.begin,
                                       (uint8_t)image};
        search.box.radius += 2 * tiler->building->margin;
        for (size_t axis = 0; axis < AXES; axis++) {
            search.box.low[axis] -= image_shift(image, axis, period);
            search.box.high[axis] -= image_shift(image, axis, period);
        }
        if (!search_node(tiler, &search, 1)) return false;
    }
    tiler->tile->crowded |= tiler->tile->own + tiler->tile->border.count > 1U << SLOT_BITS;
    return true;
}

static bool hold_lists(struct tiler *tiler, struct arena *arena, size_t count) {
    const struct building *building = tiler->building;
    const size_t length = align_up(count + MOST_LANES, 16) + 8,
                 dimensions = weft__space_of(building->pairs->world)->given.dimensions;
    for (struct sphere_arrays *list = tiler->lists; list < tiler->lists + MOST_LISTS; list++) {
        double *memory = arena_take(arena, &building->contexts->pages,
                                    (dimensions + 2) * length * sizeof(double), CACHE_LINE);
        if (!memory) return false;
        *list = (struct sphere_arrays){
            {memory, memory + length, dimensions == 3 ? memory + 2 * length : NULL},
            memory + dimensions * length,
            (uint32_t *)(void *)(memory + (dimensions + 1) * length)};
    }
    tiler->indices = tiler->lists[0].tags + length;
    return true;
}

static void put_sphere(const struct sphere_arrays *list, size_t index, struct sphere sphere,
                       size_t tag) {
    list->at[0][index] = sphere.at[0];
    list->at[1][index] = sphere.at[1];
    if (list->at[2]) list->at[2][index] = sphere.at[2];
    list->radii[index] = sphere.radius;
    list->tags[index] = (uint32_t)tag;
}

/* The loops read past the end, where there must be numbers that raise no exception. */
static void pad_list(const struct sphere_arrays *list, size_t count) {
    for (size_t i = count; i < count + MOST_LANES / 2; i++)
        put_sphere(list, i, (struct sphere){0}, 0);
}

static void fill_first_list(const struct tiler *tiler) {
    const struct tile *tile = tiler->tile;
    const struct pair_list *list = tiler->building->list;
    double shifts[IMAGES][AXES];
    list_shifts(list->terms.period, shifts);
    for (size_t i = 0; i < tile->border.count + tile->own; i++) {
        const bool is_border = i < tile->border.count;
        const size_t slot = is_border ? tile->own + i : i - tile->border.count;
        struct sphere sphere = list->anchors.items[tile_member(tile, slot)];
        for (size_t axis = 0; is_border && axis < AXES; axis++)
            sphere.at[axis] += shifts[tile->images.items[i]][axis];
        sphere.radius += tiler->building->margin;
        put_sphere(&tiler->lists[0], i, sphere, slot);
    }
    pad_list(&tiler->lists[0], tile->border.count + tile->own);
}

static void copy_spheres(struct sphere_arrays to, struct sphere_arrays from,
                         const uint32_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t index = indices[i];
        to.at[0][i] = from.at[0][index];
        to.at[1][i] = from.at[1][index];
        if (from.at[2]) to.at[2][i] = from.at[2][index];
        to.radii[i] = from.radii[index];
        to.tags[i] = from.tags[index];
    }
}

static bool find_in_leaf(const struct tiler *tiler, const struct sphere_arrays *list, size_t before,
                         struct sphere_range range) {
    struct tile *tile = tiler->tile;
    for (size_t member = range.begin; member < range.end; member++, before++) {
        if (!array_reserve(tiler->heap, &tile->candidates,
                           tile->candidates.count + before + MOST_LANES))
            return false;
        tile->candidates.count += tiler->building->contexts->kernels->near_sphere(
            list, before, (uint32_t)(member - tile->first) << SLOT_BITS,
            tile->candidates.items + tile->candidates.count);
    }
    return true;
}

/* The list has `before` spheres, and then the node's own. */
static bool find_in_node(const struct tiler *tiler, size_t node, const struct sphere_arrays *list,
                         size_t before) {
    const struct tree *tree = &tiler->building->list->trees[0];
    const struct sphere_range range = tree_range(tree, node);
    const unsigned below = tree->depth - log2_floor(node);
    if (below == 0) return find_in_leaf(tiler, list, before, range);

    const unsigned levels = (below - 1) % STEP_LEVELS + 1;
    for (size_t child = node << levels; child < (node + 1) << levels; child++) {
        const struct sphere_range own = tree_range(tree, child);
        const size_t first_own = before + (own.begin - range.begin);
        struct box box = tree->boxes.items[child];
        box.radius += tiler->building->margin;
        const size_t near =
            tiler->building->contexts->kernels->near_box(list, first_own, &box, tiler->indices);
        for (size_t i = 0; i < own.end - own.begin; i++)
            tiler->indices[near + i] = (uint32_t)(first_own + i);
        ASSERT(list + 1 < tiler->lists + MOST_LISTS);
        copy_spheres(list[1], *list, tiler->indices, near + own.end - own.begin);
        pad_list(&list[1], near + own.end - own.begin);
        if (!find_in_node(tiler, child, list + 1, near)) return false;
    }
    return true;
}

/* One member's candidates lie side by side, and a loop that adds to its sum would wait for each
 * addition to reach memory before the next. So runs of them are plaited: a1 a2 b1 b2 becomes a1 b1
 * a2 b2. */
static void interleave(uint32_t *candidates, size_t count) {
    enum { BLOCK = STRANDS * STRAND_LENGTH };
    uint32_t block[BLOCK];
    for (uint32_t *next = candidates; next + BLOCK <= candidates + count; next += BLOCK) {
        memcpy(block, next, sizeof block);
        for (size_t i = 0; i < STRAND_LENGTH; i++)
            for (size_t strand = 0; strand < STRANDS; strand++)
                next[i * STRANDS + strand] = block[strand * STRAND_LENGTH + i];
    }
}

static bool build_anchored(struct tiler *tiler, size_t index, struct arena *arena) {
    const struct pair_list *list = tiler->building->list;
    const size_t node = list->anchored_tiles + index;
    const struct sphere_range own = tree_range(&list->trees[0], node);
    struct tile *tile = tiler->tile;
    tile->first = own.begin;
    tile->own = own.end - own.begin;
    /* The borrowed members are shifted already. */
    struct border_search borrowed = {&list->trees[1], list->trees[0].boxes.items[node], SIZE_MAX,
                                     UNSHIFTED};
    borrowed.box.radius += 2 * tiler->building->margin;
    if (list->borrowed && !search_node(tiler, &borrowed, 1)) return false;
    if (!extend_border(tiler, &list->trees[0], list->trees[0].boxes.items[node], own)) return false;
    if (tile->crowded) return true;
    if (!hold_lists(tiler, arena, tile->own + tile->border.count)) return false;
    fill_first_list(tiler);
    if (!find_in_node(tiler, node, tiler->lists, tile->border.count)) return false;
    interleave(tile->candidates.items, tile->candidates.count);
    return true;
}

/* Late members lie anywhere, so each searches for itself, and each of its candidates has a slot. */
static bool build_late(const struct tiler *tiler, size_t index) {
    const struct pair_list *list = tiler->building->list;
    const size_t tiles = list->tile_count - list->anchored_tiles;
    struct tile *tile = tiler->tile;
    tile->first = list->anchored + share_begin(list->late.count, tiles, index);
    tile->own = list->anchored + share_begin(list->late.count, tiles, index + 1) - tile->first;
    for (size_t member = tile->first; member < tile->first + tile->own; member++) {
        const struct box box = box_of_sphere(&list->anchors.items[member]);
        const struct sphere_range none = {member, member};
        if (!extend_border(tiler, &list->trees[0], box, none) ||
            !extend_border(tiler, &list->trees[1], box, none) ||
            !array_reserve(tiler->heap, &tile->candidates, tile->border.count))
            return false;
        for (size_t slot = tile->own + tile->candidates.count;
             slot < tile->own + tile->border.count; slot++)
            array_push(&tile->candidates, (uint32_t)((member - tile->first) << SLOT_BITS | slot));
    }
    return true;
}

static bool pad_candidates(struct heap *heap, struct tile *tile) {
    if (!array_reserve(heap, &tile->candidates, tile->candidates.count + MOST_LANES)) return false;
    memset(tile->candidates.items + tile->candidates.count, 0, MOST_LANES * sizeof(uint32_t));
    return true;
}

static void build_tile(void *context, size_t job, unsigned thread) {
    struct building *building = context;
    struct pair_list *list = building->list;
    struct arena *arena = &building->contexts->items[thread].held;
    contexts_note_use(building->contexts, &building->contexts->items[thread]);
    struct tiler tiler = {building, building->pairs->store->heap,
                          .tile = &list->tiles.items[building->first_tile + job]};
    struct tile *tile = tiler.tile;
    tile->border.count = tile->images.count = tile->candidates.count = 0;
    tile->crowded = false;
    const bool built =
        (building->first_tile ? build_late(&tiler, job) : build_anchored(&tiler, job, arena)) &&
        pad_candidates(tiler.heap, tile) &&
        (tile->crowded || weft__history_give(building->pairs, list, tile));
    if (!built) atomic_store_32(&building->short_of_memory, 1);
    weft__arena_rewind(arena);
}

/* Those from `first` up to the list's `tile_count`. */
static weft_status build_tiles(const struct pairs *pairs, struct pair_list *list, size_t first) {
    struct store *store = pairs->store;
    if (!array_reserve(store->heap, &list->tiles, list->tile_count) ||
        !weft__history_index(pairs, &list->history))
        return WEFT_NO_MEMORY;
    while (list->tiles.count < list->tile_count) array_push(&list->tiles, (struct tile){0});
    struct building building = {
        pairs, list, &pairs->world->contexts, (pairs->range + list->terms.skin) / 2 * (1 + 1e-12),
        first, 0};
    weft__workers_run(
        store->workers, "find candidates",
        &(struct loop){.jobs = list->tile_count - first, .run = build_tile, .context = &building},
        true);
    if (building.short_of_memory)
        return error_set(WEFT_NO_MEMORY, "out of memory for the lists of pairs %s",
                         pairs_module(pairs)->name);
    for (struct tile *tile = list->tiles.items + first; tile < list->tiles.items + list->tile_count;
         tile++) {
        tile->first_border =
            tile == list->tiles.items ? 0 : tile[-1].first_border + tile[-1].border.count;
        if (tile->crowded || tile->first_border + tile->border.count > UINT32_MAX)
            return error_set(
                WEFT_LIMIT,
                "the members of pairs %s near " UNIT " have too many neighbours: the limit is "
                "about %u. Shorten the range",
                pairs_module(pairs)->name, list->units.items[tile->first], 1U << SLOT_BITS);
    }
    return WEFT_OK;
}

static void key_borders(void *context, size_t begin, size_t end) {
    const struct pair_list *list = context;
    for (const struct tile *tile = list->tiles.items + begin; tile < list->tiles.items + end;
         tile++)
        for (size_t i = 0; i < tile->border.count; i++)
            list->by_owner.keys.items[tile->first_border + i] =
                tile->border.items[i] / MEMBERS_A_KEY;
}

/* The sort is stable, so the slots of one key are in order of tile. */
static void name_owners(void *context, size_t begin, size_t end) {
    const struct pair_list *list = context;
    const struct bucket_sort *sort = &list->by_owner;
    for (size_t key = begin; key < end; key++) {
        const struct tile *tile = list->tiles.items;
        for (size_t i = sort->starts.items[key]; i < sort->starts.items[key + 1]; i++) {
            const size_t slot = sort->order.items[i];
            if (slot >= tile->first_border + tile->border.count)
                tile = list->tiles.items + search_firsts(&list->tiles.items->first_border,
                                                         list->anchored_tiles,
                                                         sizeof *tile / sizeof(size_t), slot);
            list->owners.items[i] = tile->border.items[slot - tile->first_border];
        }
    }
}

static bool sort_borders(const struct store *store, struct pair_list *list) {
    const struct tile *last = &list->tiles.items[list->anchored_tiles - 1];
    const size_t count = last->first_border + last->border.count,
                 keys = divide_up(list->anchored + list->borrowed, MEMBERS_A_KEY);
    if (!weft__bucket_sort_reserve(store->heap, &list->by_owner, count, keys) ||
        !array_renew(store->heap, &list->owners, count))
        return false;
    weft__workers_split(store->workers, "key borders", list->anchored_tiles, 4, key_borders, list);
    weft__bucket_sort_run(store->workers, &list->by_owner);
    weft__workers_split(store->workers, "name owners", keys, 4, name_owners, list);
    return true;
}

weft_status weft__pair_list_build(const struct pairs *pairs, struct pair_list *list) {
    struct store *store = pairs->store;
    ASSERT(!list->built);
    list->anchored_tiles = list->tile_count =
        list->anchored ? (size_t)1 << tile_depth(list->anchored, list->peers) : 0;
    if (!weft__tree_build(store->heap, store->workers, &list->trees[0], list->anchors.items, 0,
                          list->anchored) ||
        !weft__tree_build(store->heap, store->workers, &list->trees[1], list->anchors.items,
                          list->anchored, list->borrowed))
        return WEFT_NO_MEMORY;
    if (list->anchored) {
        const weft_status status = build_tiles(pairs, list, 0);
        if (status != WEFT_OK) return status;
        if (!sort_borders(store, list)) return WEFT_NO_MEMORY;
        weft__history_drop_taken(pairs, &list->history);
    }
    list->terms.candidates = 0;
    for (size_t i = 0; i < list->anchored_tiles; i++)
        list->terms.candidates += list->tiles.items[i].candidates.count;
    list->built = true;
    return WEFT_OK;
}

weft_status weft__pair_list_build_late(const struct pairs *pairs, struct pair_list *list) {
    struct store *store = pairs->store;
    list->tile_count = list->anchored_tiles + divide_up(list->late.count, TILE_MEMBERS / 16);
    if (list->late.count == 0) return WEFT_OK;
    if (!weft__tree_build(store->heap, store->workers, &list->trees[1], list->anchors.items,
                          list->anchored, list->late.count))
        return WEFT_NO_MEMORY;
    const weft_status status = build_tiles(pairs, list, list->anchored_tiles);
    size_t candidates = 0;
    for (size_t i = list->anchored_tiles; status == WEFT_OK && i < list->tile_count; i++)
        candidates += list->tiles.items[i].candidates.count;
    if (status != WEFT_OK || !pairs_module(pairs)->size) return status;
    return weft__history_reserve(pairs, &list->history, candidates) ? WEFT_OK : WEFT_NO_MEMORY;
}
