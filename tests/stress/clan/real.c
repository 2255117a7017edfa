/* A clan in the library. */
#include "clan.h"

#include <inttypes.h>
#include <string.h>

typedef uint64_t Level, Word, Picked;
typedef weft_unit Friend;
typedef struct Diary {
    uint64_t heard, echoes[WATCHERS];
} Diary;

static void add_up(void *total, const void *part) {
    *(Picked *)total += *(const Picked *)part;
}

WEFT_STATIC_MODULE(Level);
WEFT_STATIC_MODULE(Word);
WEFT_STATIC_MODULE(Diary);
WEFT_STATIC_MODULE(Picked, .combine = add_up);
WEFT_STATIC_MODULE(Friend, .ends = 1);
WEFT_LIST(Bag, uint64_t);

static const weft_module *const modules[] = {WEFT_TYPE(Friend), WEFT_TYPE(weft_parent),
                                             WEFT_TYPE(weft_disabled)};
const weft_load_desc clan_modules = {modules, COUNT_OF(modules)};

static void listen(weft_chunk *chunk) {
    Diary *diaries = weft_write(chunk, Diary);
    Bag *bags = weft_write(chunk, Bag);
    for (size_t i = 0, count; i < chunk->count; i++) {
        const Word *words = weft_inbox(chunk, chunk->units[i], Word, &count);
        CHECK(count > 0, "unit %" PRIu64 " is picked with no mail", chunk->units[i]);
        for (size_t k = 0; k < count; k++) {
            diaries[i].heard = fold(diaries[i].heard, words[k]);
            if (bags &&
                weft_list_resize(chunk, WEFT_TYPE(Bag), &bags[i], bags[i].count % MOST_ITEMS + 1))
                bags[i].items[bags[i].count - 1] = words[k];
            if (is_passed_on(words[k]))
                weft_send_at(chunk, chunk->frame + 2, chunk->units[i],
                             WEFT_VALUE(Word, words[k] / 3));
        }
    }
}

static void inherit(weft_chunk *chunk) {
    const Level *above = weft_read_ends(chunk, Level);
    const uint32_t *parents = weft_end(chunk, 0);
    for (size_t i = 0; above && parents && i < chunk->count; i++) {
        if (!inherits_now(chunk->units[i], chunk->frame)) continue;
        Level *level = weft_write_row(chunk, i, Level);
        *level = fold(*level, above[parents[i]]);
    }
}

static void echo(weft_chunk *chunk, size_t watcher) {
    const Level *levels = weft_read(chunk, Level);
    Diary *diaries = weft_write(chunk, Diary);
    for (size_t i = 0; i < chunk->count; i++)
        diaries[i].echoes[watcher] = fold(diaries[i].echoes[watcher], levels[i]);
}

static void watch_first(weft_chunk *chunk) {
    echo(chunk, 0);
    *weft_partial(chunk, Picked) += chunk->count;
}

static void watch_second(weft_chunk *chunk) {
    echo(chunk, 1);
}

static const weft_system_desc second_watcher = {
    "second watcher", WEFT_NODE(WEFT_WHEN_CHANGED(Level), WEFT_WRITES(Diary)), watch_second,
    .phase = 2, .every = 3};

/* What a deed sets or removes. */
struct gift {
    weft_value value;
    bool removes;
    Bag bag;
    uint64_t items[MOST_ITEMS];
};

static void wrap(struct gift *gift, const struct deed *deed) {
    const enum deed_kind kind = deed->kind;
    gift->bag = (Bag){gift->items, items_for(deed->number)};
    for (size_t i = 0; i < MOST_ITEMS; i++) gift->items[i] = deed->number + i;
    gift->removes = kind == DISOWN || kind == ENABLE || kind == DROP_LEVEL || kind == DROP_BAG;
    switch (kind) {
    case DISABLE:
    case ENABLE: gift->value = WEFT_DEFAULT(weft_disabled); break;
    case SET_LEVEL:
    case DROP_LEVEL: gift->value = (weft_value){WEFT_TYPE(Level), &deed->number}; break;
    case SET_BAG:
    case DROP_BAG: gift->value = (weft_value){WEFT_TYPE(Bag), &gift->bag}; break;
    case BEFRIEND: gift->value = (weft_value){WEFT_TYPE(Friend), &deed->other}; break;
    default: gift->value = (weft_value){WEFT_TYPE(weft_parent), &deed->other};
    }
}

#define NEWBORN(parent) parent, WEFT_DEFAULT(Level), WEFT_DEFAULT(Bag), WEFT_DEFAULT(Diary)

static void command(weft_chunk *chunk) {
    const struct clan_turn *turn = ((const struct clan *)chunk->context)->turn;
    for (size_t i = 0; !turn->immediate && i < turn->count; i++) {
        const struct deed *deed = &turn->deeds[i];
        struct gift gift;
        wrap(&gift, deed);
        if (deed->kind == BEAR)
            weft_cmd_spawn(chunk, NEWBORN(gift.value));
        else if (deed->kind == KILL)
            weft_cmd_destroy(chunk, deed->unit);
        else if (deed->kind == COPY)
            weft_cmd_clone(chunk, deed->unit);
        else if (deed->kind == MAIL)
            weft_send_at(chunk, deed->frame, deed->unit, WEFT_VALUE(Word, deed->number));
        else if (gift.removes)
            weft_cmd_remove(chunk, deed->unit, gift.value.module);
        else
            weft_cmd_set(chunk, deed->unit, gift.value);
    }
}

static weft_status write_in_place(weft_world *world, weft_unit unit, const weft_module *module,
                                  uint64_t number) {
    uint64_t *value = weft_get_raw(world, unit, module);
    if (value) *value = number;
    return WEFT_OK;
}

static weft_status shuffle(weft_family *family) {
    return family ? weft_family_shuffle(family) : weft_last_status();
}

static weft_status call(struct clan *clan, const struct deed *deed) {
    weft_world *world = clan->world;
    struct gift gift;
    wrap(&gift, deed);
    if (deed->other && !weft_alive(world, deed->other)) return WEFT_OK;
    switch (deed->kind) {
    case BEAR: return weft_spawn(world, NEWBORN(gift.value)) ? WEFT_OK : weft_last_status();
    case KILL: return weft_destroy(world, deed->unit);
    case COPY: return weft_clone(world, deed->unit, 1) ? WEFT_OK : weft_last_status();
    case MAIL: return weft_post_at(world, deed->frame, deed->unit, WEFT_VALUE(Word, deed->number));
    case POKE: return write_in_place(world, deed->unit, WEFT_TYPE(Level), deed->number);
    case REAIM: return write_in_place(world, deed->unit, WEFT_TYPE(weft_parent), deed->other);
    case SHUFFLE: return shuffle(weft_family_get(world, NULL));
    case TOGGLE_WATCHER:
        clan->second_watcher = !clan->second_watcher;
        return clan->second_watcher ? weft_system_add(world, &second_watcher)
                                    : weft_system_remove(world, second_watcher.name);
    default:
        return gift.removes ? weft_remove(world, deed->unit, gift.value.module)
                            : weft_set(world, deed->unit, gift.value);
    }
}

weft_status clan_turn(struct clan *clan, const struct clan_turn *turn) {
    clan->turn = turn;
    for (size_t i = 0; turn->immediate && i < turn->count; i++) {
        const weft_status status = call(clan, &turn->deeds[i]);
        if (status != WEFT_OK && status != WEFT_NOT_FOUND &&
            !(status == WEFT_INVALID && turn->deeds[i].kind == ADOPT))
            return status;
    }
    return weft_step(clan->world);
}

static void keep_quiet(weft_status status, const char *message, void *context) {
    (void)status, (void)message, (void)context;
}

void clan_open(struct clan *clan) {
    const weft_system_desc systems[] = {
        {"command", .run = command, .context = clan, .spawns = true},
        {"listen", WEFT_NODE(WEFT_WHEN_RECEIVES(Word), WEFT_WRITES(Diary), WEFT_MAY_WRITE(Bag)),
         listen, .phase = 1, .grain = clan->grain},
        {"inherit", WEFT_NODE(WEFT_WRITES(Level), WEFT_READS_ENDS(Level)), inherit, .phase = 1,
         .grain = clan->grain, .parents_first = true},
        {"first watcher",
         WEFT_NODE(WEFT_WHEN_CHANGED(Level), WEFT_WRITES(Diary), WEFT_REDUCES(Picked)), watch_first,
         .phase = 1, .grain = clan->grain}};
    clan->world = weft_world_create(&(weft_world_desc){
        .pool = clan->pool, .allocator = ledger_allocator(&clan->ledger), .log = keep_quiet});
    CHECK(clan->world, "%s", weft_last_error());
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        CHECK_OK(weft_system_add(clan->world, &systems[i]));
    if (clan->second_watcher) CHECK_OK(weft_system_add(clan->world, &second_watcher));
}

/* The name of what differs, or NULL. */
static const char *difference(const weft_world *world, weft_unit unit,
                              const struct member *member) {
    if (weft_alive(world, unit) != member->alive) return "life";
    if (!member->alive) return NULL;
    const weft_parent *parent = weft_peek(world, unit, weft_parent);
    const Friend *friend = weft_peek(world, unit, Friend);
    const Level *level = weft_peek(world, unit, Level);
    const Diary *diary = weft_peek(world, unit, Diary);
    const Bag *bag = weft_peek(world, unit, Bag);
    if (!parent == member->has_parent || (parent && parent->unit != member->parent))
        return "parent";
    if ((friend ? *friend : WEFT_NO_UNIT) != member->friend) return "friend";
    if (weft_has(world, unit, WEFT_TYPE(weft_disabled)) != member->disabled) return "weft_disabled";
    if (!level == member->has_level || (level && *level != member->level)) return "level";
    if (diary->heard != member->heard) return "mail";
    if (memcmp(diary->echoes, member->echoes, sizeof diary->echoes) != 0) return "changes";
    if (!bag == member->has_bag || (bag && bag->count != member->item_count)) return "list";
    for (size_t i = 0; bag && i < bag->count; i++)
        if (bag->items[i] != member->items[i]) return "items";
    return NULL;
}

void clan_compare(const struct clan *clan, const struct clan_model *model) {
    for (weft_unit unit = 1; unit < model->next && unit < model->capacity; unit++) {
        const char *what = difference(clan->world, unit, &model->members[unit]);
        CHECK(!what, "unit %" PRIu64 " differs from the model in its %s", unit, what);
    }
    CHECK(weft_world_stats(clan->world).units == model->population, "there are too many units");
    CHECK(*weft_resource(clan->world, Picked) == model->picked, "the count of changes is wrong");
}
