/* The directory's pages: which ids get one, and when it is taken back. */
#include "storage/directory.h"

#include "jobs/os/memory.h"

#include <string.h>

enum {
    PAGE_BYTES = PAGE_IDS * sizeof(struct slot),
    SPARSE_PAGE = PAGE_IDS / 16, /* a page with no more units than this is not worth its memory */
    SWEPT_A_PAGE = 4,            /* old pages that are checked for each new one */
    PAGES_A_JOB = 32,
    SAMPLED_IDS = 16 /* a build looks at one id in so many to choose its pages */
};

#define NO_PAGE UINT64_MAX

/* Pages that were allocated as one. */
struct page_slab {
    struct slot *slots;
    size_t pages;
};

static size_t spare_pages(const struct directory *directory) {
    return directory->all_pages.count - directory->pages.count;
}

static struct id_page *shortcut_of(const struct directory *directory, uint64_t number) {
    return &directory->shortcuts[number & (directory->shortcut_count - 1)];
}

static void reset_shortcuts(struct directory *directory) {
    for (size_t i = 0; i < directory->shortcut_count; i++) directory->shortcuts[i].number = NO_PAGE;
    for (size_t i = 0; i < directory->pages.count; i++)
        *shortcut_of(directory, directory->all_pages.items[i].number) =
            directory->all_pages.items[i];
}

static bool reserve_index(struct heap *heap, struct directory *directory, size_t pages) {
    if (!array_reserve(heap, &directory->all_pages, pages) ||
        !weft__map_reserve(heap, &directory->pages, pages - directory->pages.count))
        return false;
    const size_t count = (size_t)2 << log2_ceil(pages);
    if (count <= directory->shortcut_count) return true;
    struct id_page *shortcuts = weft__heap_allocate(heap, count * sizeof *shortcuts);
    if (!shortcuts) return false;
    weft__heap_release(heap, directory->shortcuts, directory->shortcut_count * sizeof *shortcuts);
    directory->shortcuts = shortcuts;
    directory->shortcut_count = count;
    reset_shortcuts(directory);
    return true;
}

/* Slabs grow with the directory until they are huge pages. */
static bool add_slab(struct heap *heap, struct directory *directory, size_t wanted) {
    const size_t pages =
        min_size(max_size(wanted, directory->all_pages.count), HUGE_PAGE / PAGE_BYTES);
    if (!array_make_room(heap, &directory->slabs) ||
        !reserve_index(heap, directory, directory->all_pages.count + pages))
        return false;
    struct slot *slots = weft__heap_allocate_aligned(heap, pages * PAGE_BYTES, CACHE_LINE);
    if (!slots) return false;
    array_push(&directory->slabs, ((struct page_slab){slots, pages}));
    for (size_t i = 0; i < pages; i++)
        array_push(&directory->all_pages, (struct id_page){.slots = slots + i * PAGE_IDS});
    return true;
}

static void drop_last_slab(struct heap *heap, struct directory *directory) {
    const struct page_slab slab = directory->slabs.items[--directory->slabs.count];
    directory->all_pages.count -= slab.pages;
    weft__heap_release(heap, slab.slots, slab.pages * PAGE_BYTES);
}

/* All or none, so that a request that is too large keeps no memory. */
static bool reserve_pages(struct heap *heap, struct directory *directory, size_t count) {
    const size_t slabs = directory->slabs.count;
    while (spare_pages(directory) < count) {
        if (add_slab(heap, directory, count - spare_pages(directory))) continue;
        while (directory->slabs.count > slabs) drop_last_slab(heap, directory);
        return false;
    }
    return true;
}

/* Its slots are undefined until clear_pages_from. */
static void take_page(struct directory *directory, uint64_t number) {
    ASSERT(spare_pages(directory) > 0);
    struct id_page *page = &directory->all_pages.items[directory->pages.count];
    page->number = number;
    *shortcut_of(directory, number) = *page;
    weft__map_insert(&directory->pages, number, (uintptr_t)page->slots);
}

static void clear_pages(void *context, size_t begin, size_t end) {
    const struct id_page *pages = context;
    for (size_t i = begin; i < end; i++) memset(pages[i].slots, 0xff, PAGE_BYTES);
}

static void clear_pages_from(const struct workers *workers, struct directory *directory,
                             size_t first) {
    if (first == directory->pages.count) return;
    weft__workers_split(workers, "clear directory pages", directory->pages.count - first,
                        PAGES_A_JOB, clear_pages, directory->all_pages.items + first);
}

/* It stops counting once there are more than `enough`. */
static size_t count_living(const struct id_page *page, size_t enough) {
    size_t count = 0;
    for (size_t first = 0; first < PAGE_IDS && count <= enough; first += 64)
        for (size_t i = 0; i < 64; i++) count += page->slots[first + i].place.table != UINT32_MAX;
    return count;
}

/* Moves the page's units to the hash table, and makes it spare. */
static void retire_page(struct directory *directory, struct id_page *page, size_t living) {
    for (size_t i = 0; living; i++) {
        if (page->slots[i].word == FREE_SLOT) continue;
        struct slot *slot = weft__id_hash_claim(&directory->hashed, page->number * PAGE_IDS + i);
        ASSERT(slot->word == FREE_SLOT);
        *slot = page->slots[i];
        living--;
    }
    struct id_page *shortcut = shortcut_of(directory, page->number);
    if (shortcut->number == page->number) shortcut->number = NO_PAGE;
    weft__map_remove(&directory->pages, page->number, (uintptr_t)page->slots);
    SWAP(struct id_page, *page, directory->all_pages.items[directory->pages.count]);
}

/* Checks the next `count` pages in use, and retires the sparse ones. Pages from number `filling`
 * on are still getting new ids, and are kept. */
static bool sweep(struct heap *heap, struct directory *directory, size_t count, uint64_t filling) {
    for (count = min_size(count, directory->pages.count); count; count--) {
        if (directory->sweep_at >= directory->pages.count) directory->sweep_at = 0;
        struct id_page *page = &directory->all_pages.items[directory->sweep_at];
        const size_t living = page->number < filling ? count_living(page, SPARSE_PAGE) : PAGE_IDS;
        if (living > SPARSE_PAGE) {
            directory->sweep_at++;
            continue;
        }
        if (!weft__id_hash_reserve(heap, &directory->hashed, living)) return false;
        retire_page(directory, page, living);
    }
    return true;
}

bool weft__directory_reserve(struct heap *heap, const struct workers *workers,
                             struct directory *directory, struct new_ids ids) {
    ASSERT(ids.count <= ids.end - ids.first && !directory_find(directory, ids.first));
    if (ids.end <= directory->paged_until) return true;
    const bool dense = (ids.end - ids.first) / 8 <= ids.count;
    if (!dense || ids.living + ids.count <= SPARSE_PAGE)
        return weft__id_hash_reserve(heap, &directory->hashed, ids.count);

    const uint64_t first = ids.first / PAGE_IDS, end = divide_up(ids.end, PAGE_IDS);
    if (!sweep(heap, directory, SWEPT_A_PAGE * (end - first), first)) return false;
    size_t missing = 0;
    for (uint64_t number = first; number < end; number++)
        missing += !map_get(&directory->pages, number);
    if (!reserve_pages(heap, directory, missing)) return false;

    const size_t before = directory->pages.count;
    for (uint64_t number = first; number < end; number++)
        if (!map_get(&directory->pages, number)) take_page(directory, number);
    clear_pages_from(workers, directory, before);
    directory->paged_until = end * PAGE_IDS;
    return true;
}

/* The latest ids get a page if they are enough for one. */
static bool settle_expected(struct heap *heap, struct directory *directory,
                            struct expected_ids *expected) {
    const size_t count = expected->in_page;
    expected->in_page = 0;
    if (!count || map_get(&directory->pages, expected->page)) return true;
    if (count <= (size_t)4 * SPARSE_PAGE) {
        expected->hashed += count;
        return true;
    }
    if (!reserve_pages(heap, directory, 1)) return false;
    take_page(directory, expected->page);
    clear_pages(directory->all_pages.items, directory->pages.count - 1, directory->pages.count);
    directory->unswept++;
    return true;
}

bool weft__directory_expect(struct heap *heap, struct directory *directory,
                            struct expected_ids *expected, weft_unit unit) {
    /* Only now, since a later sweep could retire a page that is being counted on. */
    if (!expected->swept && !sweep(heap, directory, SWEPT_A_PAGE * directory->unswept, NO_PAGE))
        return false;
    if (!expected->swept) directory->unswept = 0;
    expected->swept = true;
    if (unit / PAGE_IDS != expected->page && !settle_expected(heap, directory, expected))
        return false;
    expected->page = unit / PAGE_IDS;
    expected->in_page++;
    return true;
}

bool weft__directory_reserve_expected(struct heap *heap, struct directory *directory,
                                      struct expected_ids *expected) {
    return settle_expected(heap, directory, expected) &&
           weft__id_hash_reserve(heap, &directory->hashed, expected->hashed);
}

/* Counts a sample of the ids by their pages. The steps vary, so that rows that repeat in a
 * pattern are sampled fairly. */
static bool sample_pages(struct heap *heap, struct map *counts, const struct id_run *runs,
                         size_t run_count) {
    uint64_t samples = 0;
    size_t i = 0;
    for (const struct id_run *run = runs; run < runs + run_count; run++) {
        for (; i < run->count; i += 1 + mix64(++samples) % (2 * SAMPLED_IDS - 1)) {
            if (!weft__map_reserve(heap, counts, 1)) return false;
            weft__map_count_up(counts, run->units[i] / PAGE_IDS);
        }
        i -= run->count;
    }
    return true;
}

static bool take_dense_pages(struct heap *heap, struct directory *directory,
                             const struct map *counts) {
    size_t dense = 0;
    for (size_t i = 0; i < counts->capacity; i++)
        dense += counts->entries[i].value * SAMPLED_IDS > SPARSE_PAGE;
    if (!reserve_pages(heap, directory, dense)) return false;
    for (size_t i = 0; i < counts->capacity; i++)
        if (counts->entries[i].value * SAMPLED_IDS > SPARSE_PAGE)
            take_page(directory, counts->entries[i].key);
    return true;
}

struct directory_build {
    const struct directory *directory;
    const struct id_run *runs;
    bool hashing;     /* this round inserts the ids that have no page, and not the others */
    uint64_t unpaged; /* any job adds to it */
};

/* Rows whose ids count up within one page need only one search. Gives how many there were. */
static size_t insert_sequence(struct slot *slot, const weft_unit *units, size_t count,
                              struct slot filled) {
    const weft_unit first = units[0];
    const size_t most = min_size(count, PAGE_IDS - first % PAGE_IDS);
    const uint64_t next_row = (struct slot){.place = {0, 1}}.word;
    size_t i = 0;
    for (; i < most && units[i] == first + i; i++)
        atomic_store_64(&slot[i].word, filled.word + i * next_row);
    return i;
}

void weft__directory_insert_run(const struct directory *directory, struct id_run run) {
    for (size_t i = 0; i < run.count;) {
        const struct slot filled = {.place = {run.first.table, run.first.row + (uint32_t)i}};
        struct slot *slot = directory_paged(directory, run.units[i]);
        if (slot)
            i += insert_sequence(slot, run.units + i, run.count - i, filled);
        else
            directory_insert(directory, run.units[i++], filled.place);
    }
}

static void insert_runs(void *context, size_t begin, size_t end) {
    struct directory_build *build = context;
    const struct directory directory = *build->directory;
    const bool hashing = build->hashing;
    size_t unpaged = 0;
    for (const struct id_run *run = build->runs + begin; run < build->runs + end; run++) {
        const struct place first = run->first;
        for (size_t i = 0; i < run->count;) {
            const struct slot filled = {.place = {first.table, first.row + (uint32_t)i}};
            struct slot *slot = directory_paged(&directory, run->units[i]);
            if (slot) {
                i += insert_sequence(slot, run->units + i, run->count - i, filled);
                continue;
            }
            if (hashing) slot = weft__id_hash_claim(&directory.hashed, run->units[i]);
            if (slot) atomic_store_64(&slot->word, filled.word);
            unpaged++;
            i++;
        }
    }
    atomic_add_64(&build->unpaged, unpaged);
}

bool weft__directory_build(struct heap *heap, const struct workers *workers,
                           struct directory *directory, const struct id_run *runs, size_t count) {
    ASSERT(!directory->pages.count && !directory->hashed.used);
    if (count == 0) return true;
    struct map counts = {0};
    const bool paged =
        sample_pages(heap, &counts, runs, count) && take_dense_pages(heap, directory, &counts);
    weft__map_free(heap, &counts);
    if (!paged) return false;
    clear_pages_from(workers, directory, 0);

    size_t rows = 1;
    for (size_t i = 0; i < count; i++) rows += runs[i].count;
    const size_t grain = divide_up(count, divide_up(rows, (size_t)8 * PAGE_IDS));
    struct directory_build build = {.directory = directory, .runs = runs};
    weft__workers_split(workers, "index rows", count, grain, insert_runs, &build);
    if (!build.unpaged) return true;
    if (!weft__id_hash_reserve(heap, &directory->hashed, build.unpaged)) return false;
    build.hashing = true;
    weft__workers_split(workers, "index sparse rows", count, grain, insert_runs, &build);
    return true;
}

void weft__directory_clear(struct directory *directory) {
    weft__map_clear(&directory->pages);
    reset_shortcuts(directory);
    directory->paged_until = 0;
    for (size_t i = 0; i < directory->hashed.capacity; i++)
        slot_free(&directory->hashed.entries[i].slot);
}

void weft__directory_free(struct heap *heap, struct directory *directory) {
    while (directory->slabs.count) drop_last_slab(heap, directory);
    array_free(heap, &directory->slabs);
    array_free(heap, &directory->all_pages);
    weft__map_free(heap, &directory->pages);
    weft__heap_release(heap, directory->shortcuts,
                       directory->shortcut_count * sizeof *directory->shortcuts);
    weft__id_hash_free(heap, &directory->hashed);
    *directory = (struct directory){0};
}

size_t weft__directory_count(const struct directory *directory) {
    size_t count = 0;
    for (size_t i = 0; i < directory->pages.count; i++)
        count += count_living(&directory->all_pages.items[i], PAGE_IDS);
    for (size_t i = 0; i < directory->hashed.capacity; i++)
        count += directory->hashed.entries[i].slot.word != FREE_SLOT;
    return count;
}
