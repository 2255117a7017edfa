#include "io/data/targets.h"

#include <stdio.h>
#include <stdlib.h>

/* How closely a heading is compared. Each seeds the hash, and the closest that matches decides. */
enum closeness {
    IN_FULL = 1, /* Module.field.0 */
    AS_WRITTEN,  /* field.0 */
    LOOSELY      /* either, or "X field", apart from case, punctuation and a unit of measure */
};

weft_status weft__targets_add(struct heap *heap, struct targets *targets, const weft_field *field,
                              struct target like) {
    like.field = field->name;
    like.kind = field->kind;
    like.size = field->kind == WEFT_KIND_TEXT ? field->size : weft_kind_size(field->kind);
    like.items = field->size / like.size;
    like.offset += field->offset;
    if (like.items > WEFT_MAX_DATA_COLUMNS - targets->all.count)
        return error_set(WEFT_LIMIT, "with field " NAME ", a row has more than %d columns",
                         field->name, WEFT_MAX_DATA_COLUMNS);
    if (!array_reserve(heap, &targets->all, targets->all.count + like.items)) return WEFT_NO_MEMORY;
    for (; like.item < like.items; like.item++, like.offset += like.size)
        array_push(&targets->all, like);
    targets->row_size = max_size(targets->row_size, like.offset);
    targets->required += like.required ? like.items : 0;
    targets->positional += like.positional ? like.items : 0;
    return WEFT_OK;
}

void weft__targets_free(struct heap *heap, struct targets *targets) {
    array_free(heap, &targets->all);
    array_free(heap, &targets->keys);
    *targets = (struct targets){0};
}

/* As in "x [m]", "x (m)", "x/m" and "x Å", but not "position[0]". */
static bool begins_unit(struct span text) {
    size_t digits = 1;
    while (digits < text.size && is_digit(text.bytes[digits])) digits++;
    if (*text.bytes == '[') return digits == 1 || !span_begins(span_from(text, digits), "]");
    if (*text.bytes == ' ') return text.size > 1 && (uint8_t)text.bytes[1] > '~';
    return *text.bytes == '(' || *text.bytes == '/';
}

static uint64_t hash_name(struct span name, enum closeness closeness, bool is_own) {
    uint64_t hash = mix64(closeness);
    while (name.size) {
        const bool loosely = closeness == LOOSELY;
        const char c = *name.bytes;
        if (loosely && !is_own && begins_unit(name)) break;
        if (!loosely || is_letter(c) || is_digit(c) || ((uint8_t)c > '~' && !blank_size(name)))
            hash = mix64(hash + (uint8_t)(loosely ? to_lower(c) : c));
        name = span_from(name, loosely ? max_size(blank_size(name), 1) : 1);
    }
    return hash;
}

static PRINTF_LIKE(5, 6) bool add_key(struct heap *heap, struct targets *targets, size_t target,
                                      enum closeness closeness, const char *format, ...) {
    struct target_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    const uint64_t hash = hash_name(span_of(name.text), closeness, true);
    if (hash == mix64(closeness)) return true; /* nothing is left of it */
    if (!array_make_room(heap, &targets->keys)) return false;
    array_push(&targets->keys, ((struct target_key){hash, target}));
    return true;
}

static bool add_keys(struct heap *heap, struct targets *targets, size_t index, struct span field) {
    const struct target *target = &targets->all.items[index];
    const char *module = target->module;
    const int size = (int)min_size(field.size, WEFT_MAX_NAME);
    char item[24] = "";
    if (target->items > 1) snprintf(item, sizeof item, ".%zu", target->item);

    bool added = add_key(heap, targets, index, AS_WRITTEN, "%.*s%s", size, field.bytes, item) &&
                 add_key(heap, targets, index, LOOSELY, "%.*s%s", size, field.bytes, item);
    if (added && module)
        added = add_key(heap, targets, index, IN_FULL, "%s.%s%s", module, field.bytes, item) &&
                add_key(heap, targets, index, LOOSELY, "%s.%s%s", module, field.bytes, item);
    if (!added || target->items < 2 || target->items > 3) return added;
    const char axis = "xyz"[target->item];
    return add_key(heap, targets, index, LOOSELY, "%.*s%c", size, field.bytes, axis) &&
           add_key(heap, targets, index, LOOSELY, "%c%.*s", axis, size, field.bytes);
}

/* The first of the names that a weft_rows_desc gives it. A module's field has one. */
static struct span first_name(const struct target *target, const char *names) {
    return (struct span){names, strcspn(names, target->module ? "" : "|")};
}

static int compare_keys(const void *a, const void *b) {
    const struct target_key *first = a, *second = b;
    return first->hash != second->hash ? COMPARE(first->hash, second->hash)
                                       : COMPARE(first->target, second->target);
}

bool weft__targets_index(struct heap *heap, struct targets *targets) {
    for (size_t i = 0; i < targets->all.count; i++)
        for (const char *names = targets->all.items[i].field; *names;) {
            const struct span name = first_name(&targets->all.items[i], names);
            if (!add_keys(heap, targets, i, name)) return false;
            names += name.size + (names[name.size] == '|');
        }
    if (targets->keys.count)
        qsort(targets->keys.items, targets->keys.count, sizeof *targets->keys.items, compare_keys);
    return true;
}

/* The first key with this hash or a greater one. */
static size_t search_keys(const struct targets *targets, uint64_t hash) {
    size_t low = 0;
    for (size_t high = targets->keys.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (targets->keys.items[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first and the last of the targets that the heading names. Gives how closely, or 0. */
static enum closeness look_up(struct targets *targets, struct span heading,
                              struct target *found[2]) {
    for (enum closeness closeness = IN_FULL; closeness <= LOOSELY; closeness++) {
        const struct span name =
            closeness == LOOSELY ? weft__text_bare(heading) : weft__text_unguarded(heading);
        const uint64_t hash = hash_name(name, closeness, false);
        const size_t first = search_keys(targets, hash), end = search_keys(targets, hash + 1);
        if (first >= end) continue;
        found[0] = &targets->all.items[targets->keys.items[first].target];
        found[1] = &targets->all.items[targets->keys.items[end - 1].target];
        return closeness;
    }
    return 0;
}

/* A heading in full beats one that is not, so the `id` of an export leaves a field `id` alone. */
static void claim(struct targets *targets, struct span heading, size_t column, struct match *match,
                  bindings *bound) {
    struct target *found[2];
    const enum closeness closeness = look_up(targets, heading, found);
    if (!closeness) return;
    struct target *target = found[0];
    const bool in_full = closeness == IN_FULL;
    const bool is_id = column == 0 && weft__text_is_one_of(heading, "id");
    if (target != found[1]) {
        if (is_id) return;
        memcpy(match->ambiguous, found, sizeof found);
        match->faulty_column = column;
    } else if (target->claim && in_full == target->claimed_in_full) {
        match->repeated = target;
        if (!match->ambiguous[0]) match->faulty_column = column;
    } else if (!target->claim || in_full) {
        if (!target->claim) array_push(bound, ((struct binding){.target = target}));
        target->claim = column + 1;
        target->claimed_in_full = in_full;
    }
}

static int compare_bindings(const void *a, const void *b) {
    return COMPARE(((const struct binding *)a)->column, ((const struct binding *)b)->column);
}

struct match weft__targets_match(struct targets *targets, const struct span *headings, size_t count,
                                 bindings *bound) {
    struct match match = {0};
    bound->count = 0;
    for (size_t i = 0; i < count; i++) claim(targets, headings[i], i, &match, bound);
    for (size_t i = 0; i < targets->required && !match.missing; i++)
        if (!targets->all.items[i].claim) match.missing = &targets->all.items[i];
    for (struct binding *binding = bound->items; binding < array_end(bound); binding++) {
        binding->column = binding->target->claim - 1;
        binding->target->claim = 0;
        match.positional += binding->target->positional;
        match.required += binding->target->required;
    }
    match.named = bound->count + (match.ambiguous[0] != NULL);
    if (bound->count) qsort(bound->items, bound->count, sizeof *bound->items, compare_bindings);
    return match;
}

void weft__targets_in_order(struct targets *targets, bindings *bound) {
    bound->count = 0;
    for (size_t i = 0; i < targets->all.count; i++) {
        const struct binding next = {bound->count, &targets->all.items[i]};
        if (next.target->positional) array_push(bound, next);
    }
}

weft_status weft__match_check(const struct match *match) {
    struct target_name name, other;
    if (match->ambiguous[0])
        return error_set(WEFT_INVALID, "column %zu could be %s or %s: name it in full",
                         match->faulty_column + 1, weft__target_name(match->ambiguous[0], &name),
                         weft__target_name(match->ambiguous[1], &other));
    if (match->missing)
        return error_set(WEFT_NOT_FOUND, "the header has no column \"%s\"",
                         weft__target_name(match->missing, &name));
    if (match->repeated)
        return error_set(WEFT_INVALID, "the header has two columns for %s: rename column %zu",
                         weft__target_name(match->repeated, &name), match->faulty_column + 1);
    return WEFT_OK;
}

const char *weft__target_name(const struct target *target, struct target_name *name) {
    const struct span field = first_name(target, target->field);
    char item[24] = "";
    if (target->items > 1) snprintf(item, sizeof item, ".%zu", target->item);
    snprintf(name->text, sizeof name->text, "%s%s%.*s%s", target->module ? target->module : "",
             target->module ? "." : "", (int)min_size(field.size, WEFT_MAX_NAME), field.bytes,
             item);
    return name->text;
}

const char *weft__targets_list(const struct targets *targets, struct target_name *list) {
    enum { LONGEST = 240 };
    struct target_name name;
    size_t size = 0;
    *list->text = '\0';
    for (size_t i = 0; i < targets->all.count && size < LONGEST; i++)
        if (targets->all.items[i].positional)
            size +=
                (size_t)snprintf(list->text + size, sizeof list->text - size, "%s%.200s",
                                 size ? " " : "", weft__target_name(&targets->all.items[i], &name));
    if (size >= LONGEST) memcpy(list->text + LONGEST - 3, "...", sizeof "...");
    return list->text;
}

const char *weft__target_store_text(const struct target *target, struct span text, char *row) {
    if (text.size >= target->size) return "is too long for its field";
    memcpy(row + target->offset, text.bytes, text.size);
    memset(row + target->offset + text.size, 0, target->size - text.size);
    return NULL;
}
