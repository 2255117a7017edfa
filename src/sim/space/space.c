/* Setting the space, and the section that holds it. */
#include "sim/space/space.h"
#include "types/combine.h"

#include "section/difference.h"
#include "section/section.h"
#include "sim/regions/cutting.h"

#include <float.h>

static void release_nothing(weft_world *world, void *state) {
    (void)world, (void)state;
}

static const struct attachment_kind kind = {"space", sizeof(struct space),
                                            .release = release_nothing};

const struct space *weft__space_of(const weft_world *world) {
    const struct space *space = world_attachment(world, &kind);
    return space && space->given.position ? space : NULL;
}

weft_status weft__space_missing(const char *what) {
    return error_set(WEFT_NOT_FOUND, "the world has no space for %s: call weft_space_set first",
                     what);
}

weft_status weft__space_not_finite(const weft_world *world, weft_unit unit) {
    return error_set(WEFT_INVALID,
                     "in frame %" PRIu64 ", the %s of " UNIT
                     " is NaN or infinite: find the system that wrote it",
                     world->runner.now.frame, weft__space_of(world)->given.position->name, unit);
}

weft_status weft__check_coordinates(const weft_module *position, weft_kind real,
                                    unsigned dimensions) {
    if (real != WEFT_KIND_F32 && real != WEFT_KIND_F64)
        return error_set(WEFT_INVALID,
                         "its kind is not a float's: give WEFT_KIND_F32 or WEFT_KIND_F64");
    if (dimensions != 2 && dimensions != 3)
        return error_set(WEFT_INVALID, "it has %u dimensions: give 2 or 3", dimensions);
    if (!position)
        return error_set(WEFT_INVALID,
                         "its position is NULL: name the module that holds the coordinates");
    if (position->size < dimensions * weft_kind_size(real))
        return error_set(WEFT_INVALID,
                         "its position, %.255s, is too small for %u coordinates of its kind",
                         weft__module_name(position), dimensions);
    return WEFT_OK;
}

static weft_status check_box(const weft_space *given) {
    const double largest = given->kind == WEFT_KIND_F32 ? FLT_MAX : DBL_MAX;
    for (unsigned i = 0; i < given->dimensions; i++) {
        const double low = given->low[i], high = given->high[i];
        if (!isfinite(low) || !isfinite(high) || high < low || high / 2 - low / 2 > largest / 2 ||
            (given->wraps[i] && high == low))
            return error_set(WEFT_INVALID,
                             "axis %u goes from %g to %g: give finite ends, with low below high", i,
                             low, high);
    }
    return weft__regions_check(given);
}

/* The first field says what the coordinates are, if it is a float or a double. */
static weft_status check_fields(const weft_space *given) {
    if (!given->position->fields && !weft__module_may_begin_with(given->position, given->kind, 0))
        return error_set(WEFT_INVALID,
                         "its position, %s, is aligned like numbers of another kind: give that "
                         "kind, or list its fields",
                         given->position->name);
    for (const weft_field *field = given->position->fields; field && field->name; field++)
        if (field->offset == 0 && field->kind != given->kind && field->kind != WEFT_KIND_U8)
            return error_set(
                WEFT_INVALID,
                "its position, %s, begins with field %s, which is of another kind: give that kind",
                given->position->name, field->name);
    return WEFT_OK;
}

static weft_status check_change(const weft_space *old, const weft_space *given) {
    bool same = old->position == given->position && old->kind == given->kind &&
                old->dimensions == given->dimensions;
    for (unsigned i = 0; same && i < old->dimensions; i++) same = old->wraps[i] == given->wraps[i];
    if (same) return WEFT_OK;
    return error_set(WEFT_INVALID, "the world's has another position, kind, number of dimensions "
                                   "or wrapping: change only low and high");
}

/* Checks it, makes room, and puts it in `*space`. The world's own is not changed. */
static weft_status prepare_space(weft_world *world, const weft_space *given, struct space *space) {
    const struct space *old = weft__space_of(world);
    weft_status status = weft__check_coordinates(given->position, given->kind, given->dimensions);
    if (status == WEFT_OK) status = check_box(given);
    if (status == WEFT_OK && old) status = check_change(&old->given, given);
    if (status == WEFT_OK && !weft__types_declare(&world->store.types, given->position))
        status = weft_last_status();
    if (status == WEFT_OK) status = check_fields(given);
    if (status == WEFT_OK && !weft__world_attach(world, &kind)) status = WEFT_NO_MEMORY;
    if (status != WEFT_OK) {
        weft__error_explain("the space");
        return status;
    }
    *space = (struct space){{given->position, given->kind, .dimensions = given->dimensions},
                            .real_size = weft_kind_size(given->kind)};
    for (unsigned i = 0; i < given->dimensions; i++) {
        space->given.low[i] =
            given->low[i] + 0.0; /* -0 becomes 0, so that it hashes as it compares */
        space->given.high[i] = given->high[i] + 0.0;
        space->given.wraps[i] = given->wraps[i];
        space->given.regions[i] = has_regions(given) ? (unsigned)max_size(given->regions[i], 1) : 0;
        space->period[i] = given->wraps[i] ? given->high[i] - given->low[i] : 0;
    }
    return WEFT_OK;
}

static void commit(weft_world *world, void *staged) {
    const struct space *space = staged;
    if (space->given.position) *(struct space *)world_attachment(world, &kind) = *space;
    store_note_write(&world->store, space->given.position);
}

weft_status weft_space_set(weft_world *world, const weft_space *space) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!space) return world_null(world, "the space");
    struct space prepared = {0};
    weft_status own = prepare_space(world, space, &prepared);
    const bool had_regions = world->store.regions;
    if (own == WEFT_OK) own = weft__regions_prepare(world, &prepared.given);
    uint64_t digest = 0;
    for (size_t i = 0; i < AXES; i++)
        digest = mix64(mix64(digest + bits_of_real(prepared.given.low[i])) +
                       bits_of_real(prepared.given.high[i])) +
                 prepared.given.regions[i];

    const weft_status agreed = world_agree(world, own, __func__, digest);
    if (agreed == WEFT_OK)
        commit(world, &prepared);
    else if (!had_regions)
        weft__regions_abandon(world);
    return agreed;
}

weft_space weft_world_space(const weft_world *world) {
    if (!world) weft__world_refuse(world, __func__);
    const struct space *space = world ? weft__space_of(world) : NULL;
    return space ? space->given : (weft_space){0};
}

static void write_all(const weft_world *world, struct writer *writer) {
    const struct space *space = weft__space_of(world);
    if (!space) return;
    write_module(writer, space->given.position);
    write_number(writer, space->given.kind);
    write_number(writer, space->given.dimensions);
    for (size_t i = 0; i < AXES; i++) {
        write_real(writer, space->given.low[i]);
        write_real(writer, space->given.high[i]);
        write_number(writer, space->given.wraps[i]);
    }
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    const weft_space first = weft_world_space(a), second = weft_world_space(b);
    if (!first.position != !second.position)
        return weft__say_text(out, "only the %s world has a space\n",
                              first.position ? "first" : "second");
    if (!first.position || !second.position) return false;
    if (weft__texts_differ(first.position->name, second.position->name) ||
        first.kind != second.kind || first.dimensions != second.dimensions ||
        memcmp(first.wraps, second.wraps, sizeof first.wraps) != 0)
        return weft__say_text(out,
                              "the spaces have other positions, kinds, dimensions or wrapping\n");
    for (size_t i = 0; i < AXES; i++)
        if (first.low[i] != second.low[i] || first.high[i] != second.high[i])
            return weft__say_text(
                out, "the space's box, axis %zu: %.17g to %.17g against %.17g to %.17g\n", i,
                first.low[i], first.high[i], second.low[i], second.high[i]);
    return false;
}

/* If none was saved, the world keeps its own. */
static void prepare(weft_world *world, struct reader *reader, void *staged) {
    if (!reader_has_more(reader)) return;
    weft_space saved = {.position = weft__read_module(reader).module};
    saved.kind = (weft_kind)min_size(weft__read_number(reader), WEFT_KIND_TEXT);
    saved.dimensions = (unsigned)min_size(weft__read_number(reader), AXES + 1);
    for (size_t i = 0; i < AXES; i++) {
        saved.low[i] = weft__read_real(reader);
        saved.high[i] = weft__read_real(reader);
        saved.wraps[i] = weft__read_number(reader);
        saved.regions[i] =
            weft_world_space(world).regions[i]; /* which have a section of their own */
    }
    if (reader_ok(reader)) weft__reader_check(reader, prepare_space(world, &saved, staged));
}

const struct section weft__space_section = {
    "space", write_all, write_all, differs, sizeof(struct space), prepare, .commit = commit};
