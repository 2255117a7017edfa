// EnTT, at its fastest. Signals are compiled out, and pools are held rather than looked up. Systems
// run over whole pages of pools that were filled in one order, which is the layout that an owning
// group keeps, on OpenMP's threads. It has no command buffer, so changes are made on one thread.
extern "C" {
#include "contestants/team.h"
}

#define ENTT_NO_MIXIN
#include <entt/entity/registry.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

const char version_of_entt[] = ENTT_VERSION;

namespace {

// The default, of 32 bits, allows one entity fewer than 2^20.
enum class entity : uint64_t {};
struct Tag {};

constexpr size_t page_rows = ENTT_PACKED_PAGE;

struct pools {
    entt::basic_registry<entity> registry;
    template <typename T> using pool = entt::basic_registry<entity>::storage_for_type<T>;
    pool<Position> &positions = registry.storage<Position>();
    pool<Velocity> &velocities = registry.storage<Velocity>();
    pool<Life> &lives = registry.storage<Life>();

    // Calls `use` with a value of the module's type. Only the pools that a scene uses are made,
    // since destroying an entity visits every one.
    template <typename Use> static void with_type(unsigned index, Use use) {
        switch (index) {
        case POSITION: return use(Position{});
        case VELOCITY: return use(Velocity{});
        case FORCE: return use(Force{});
        case COLOUR: return use(Colour{});
        case HEALTH: return use(Health{});
        default: return use(Life{});
        }
    }

    void emplace(entity id, const body &values) {
        positions.emplace(id, values.position);
        velocities.emplace(id, values.velocity);
        lives.emplace(id, values.life);
    }

    // Calls `visit` with each entity that is due in the frame.
    template <typename Visit> void each_due(uint64_t frame, Visit visit) {
        for (size_t first = 0; first < lives.size(); first += page_rows) {
            scan due;
            scan_start(&due, lives.raw()[first / page_rows],
                       std::min(page_rows, lives.size() - first), frame);
            for (size_t row; scan_next(&due, &row);) visit(lives.data()[first + row]);
        }
    }
};

struct game {
    setup wanted;
    void *threads;
    std::unique_ptr<pools> world = {};
    std::array<std::vector<char *>, MODULE_COUNT> pages = {};
    const stage *running = nullptr;
    std::vector<uint64_t> ids = {};
    std::vector<entity> dying = {};
    std::vector<body> born = {};
    uint64_t frame = 0, looked_up = 0;
};

game &game_of(void *state) {
    return *static_cast<game *>(state);
}

void renew_world(void *state) {
    game_of(state).world.reset();
    game_of(state).world = std::make_unique<pools>();
}

void populate(void *state) {
    renew_world(state);
    game &g = game_of(state);
    auto &registry = g.world->registry;
    for (size_t index = 0; index < g.wanted.units; index++) {
        unit values;
        scene_unit(g.wanted.scene, index, g.wanted.units, &values);
        const entity id = registry.create();
        for (unsigned held = 0; held < MODULE_COUNT; held++)
            if (values.modules & BIT(held))
                pools::with_type(held, [&](auto value) {
                    std::memcpy(&value, &values.values[held], sizeof value);
                    registry.emplace<decltype(value)>(id, value);
                });
        for (unsigned tag = 0; tag < g.wanted.scene->tags; tag++)
            if (index & BIT(tag)) registry.storage<Tag>(tag).emplace(id);
        if (!g.ids.empty()) g.ids[index] = entt::to_integral(id);
    }
}

void find_pages(game &g) {
    for (unsigned held = 0; held < MODULE_COUNT; held++)
        pools::with_type(held, [&](auto value) {
            auto &pool = g.world->registry.storage<decltype(value)>();
            for (size_t first = 0; first < pool.size(); first += page_rows)
                g.pages[held].push_back(reinterpret_cast<char *>(pool.raw()[first / page_rows]));
        });
}

void *create(const setup *wanted) {
    auto *g = new game{*wanted, team_openmp.start(wanted->threads)};
    const scene_kind kind = wanted->scene->kind;
    if (kind == SCENE_LOOK_UP || kind == SCENE_DESTROY) g->ids.resize(wanted->units);
    populate(g);
    if (kind == SCENE_LOOK_UP) scene_shuffle(g->ids.data(), g->ids.size());
    if (kind == SCENE_SYSTEMS) find_pages(*g);
    return g;
}

void destroy(void *state) {
    team_openmp.stop(game_of(state).threads);
    delete &game_of(state);
}

uint64_t checksum(void *state) {
    const auto &registry = game_of(state).world->registry;
    uint64_t sum = game_of(state).looked_up;
    for (const entity id : registry.view<Position>()) {
        const void *values[MODULE_COUNT] = {};
        for (unsigned held = 0; held < MODULE_COUNT; held++)
            pools::with_type(
                held, [&](auto value) { values[held] = registry.try_get<decltype(value)>(id); });
        sum += checksum_rows(values, 1);
    }
    return sum;
}

void *value_at(const game &g, unsigned held, size_t row) {
    if (held == MODULE_COUNT) return nullptr;
    return g.pages[held][row / page_rows] + row % page_rows * module_sizes[held];
}

void stage_range(size_t begin, size_t end, void *context) {
    const game &g = game_of(context);
    while (begin < end) {
        const size_t count = std::min(end - begin, page_rows - begin % page_rows);
        g.running->run(value_at(g, g.running->writes, begin), value_at(g, g.running->reads, begin),
                       count);
        begin += count;
    }
}

void systems_frame(void *state) {
    game &g = game_of(state);
    const ranges all = team_ranges(&g.wanted, stage_range, state);
    for (size_t system = 0; system < g.wanted.scene->systems; system++) {
        const stage *next = scene_stage(g.wanted.scene, system);
        if (g.running != next) g.running = next; // a store would evict it from the other threads
        team_openmp.run(g.threads, &all);
    }
}

// The pool that is scanned does not change, so nothing need be collected first.
void toggle_frame(void *state) {
    game &g = game_of(state);
    auto &forces = g.world->registry.storage<Force>();
    Force gained;
    force_gain(&gained, g.frame);
    g.world->each_due(g.frame++, [&](entity id) {
        if (!forces.remove(id)) forces.emplace(id, gained);
    });
}

void apply_deaths_and_births(game &g) {
    g.world->registry.destroy(g.dying.begin(), g.dying.end());
    for (const body &values : g.born) g.world->emplace(g.world->registry.create(), values);
    g.dying.clear();
    g.born.clear();
    g.frame++;
}

void churn_frame(void *state) {
    game &g = game_of(state);
    g.world->each_due(g.frame, [&](entity id) {
        g.dying.push_back(id);
        body_succeed(&g.born.emplace_back(), &g.world->positions.get(id),
                     &g.world->velocities.get(id), g.frame);
    });
    apply_deaths_and_births(g);
}

void emitter_frame(void *state) {
    game &g = game_of(state);
    g.world->each_due(g.frame, [&](entity id) { g.dying.push_back(id); });
    for (size_t i = 0; i < g.wanted.units / CYCLE; i++)
        body_emit(&g.born.emplace_back(), i, g.frame);
    apply_deaths_and_births(g);
}

void emitter_rows_frame(void *state) {
    game &g = game_of(state);
    pools &world = *g.world;
    world.each_due(g.frame, [&](entity id) { g.dying.push_back(id); });
    world.registry.destroy(g.dying.begin(), g.dying.end());
    g.dying.clear();
    bodies born;
    entity ids[EMITTED_AT_ONCE];
    for (size_t i = 0; i < g.wanted.units / CYCLE; i += born.count) {
        bodies_emit(&born, i, g.wanted.units / CYCLE, g.frame);
        world.registry.create(ids, ids + born.count);
        world.positions.insert(ids, ids + born.count, born.positions);
        world.velocities.insert(ids, ids + born.count, born.velocities);
        world.lives.insert(ids, ids + born.count, born.lives);
    }
    g.frame++;
}
void create_frame(void *state) {
    game &g = game_of(state);
    for (size_t i = 0; i < g.wanted.units; i++) {
        body values;
        body_emit(&values, i, 0);
        g.world->emplace(g.world->registry.create(), values);
    }
}

void look_up_frame(void *state) {
    game &g = game_of(state);
    const auto &positions = g.world->positions;
    uint64_t sum = 0;
    for (size_t i = 0; i < g.ids.size(); i++)
        sum += look_up_term(&positions.get(entity{g.ids[i]}), i);
    g.looked_up += sum;
}

// It has no call for this, but finding a batch of values before reading them overlaps more misses.
void look_up_many_frame(void *state) {
    game &g = game_of(state);
    const auto &positions = g.world->positions;
    const Position *found[LOOKED_UP_AT_ONCE];
    uint64_t sum = 0;
    for (size_t first = 0; first < g.ids.size(); first += LOOKED_UP_AT_ONCE) {
        const size_t count = std::min<size_t>(LOOKED_UP_AT_ONCE, g.ids.size() - first);
        for (size_t i = 0; i < count; i++) {
            found[i] = &positions.get(entity{g.ids[first + i]});
            __builtin_prefetch(found[i], 0, 2);
        }
        for (size_t i = 0; i < count; i++) sum += look_up_term(found[i], first + i);
    }
    g.looked_up += sum;
}
void destroy_frame(void *state) {
    game &g = game_of(state);
    for (const uint64_t id : g.ids) g.world->registry.destroy(entity{id});
}

entry entry_with(void (*prepare)(void *), void (*frame)(void *)) {
    return {create, prepare, frame, checksum, nullptr, destroy, nullptr, frame != systems_frame};
}

} // namespace

entry enter_entt(const scene *played) {
    switch (played->kind) {
    case SCENE_TOGGLE: return entry_with(nullptr, toggle_frame);
    case SCENE_CHURN: return entry_with(nullptr, churn_frame);
    case SCENE_EMITTER:
        return entry_with(nullptr, played->batched ? emitter_rows_frame : emitter_frame);
    case SCENE_CREATE: return entry_with(renew_world, create_frame);
    case SCENE_LOOK_UP:
        return entry_with(nullptr, played->batched ? look_up_many_frame : look_up_frame);
    case SCENE_DESTROY: return entry_with(populate, destroy_frame);
    default: return entry_with(nullptr, systems_frame);
    }
}
