/* Systems from lambdas: each kind of parameter, and exceptions. */
#ifndef WEFT_TESTS_CPP_SYSTEMS_HPP
#define WEFT_TESTS_CPP_SYSTEMS_HPP

#include "types.hpp"

#include <vector>

namespace systems {

struct Count {
    int64_t n;
    static void describe(weft_module &type) {
        type.reduction = WEFT_SUM;
    }
};
struct Depth {
    int n;
};
struct Ping {
    int n;
};
struct Knock {};

inline void speed_up(Velocity &velocity) noexcept {
    velocity.x += 1;
}

inline void test_rows_and_spans(weft::world_ref world) {
    const weft_unit moving = world.spawn_many(1000, Position{}, Velocity{1, 2});
    const weft_unit parked = world.spawn(Position{}, Velocity{1, 2}, Parked{}, Fuel{5});
    const std::vector<float> scale{10};
    world.each("speed up", speed_up);
    world.each("move", [scale](Position &p, const Velocity &v, weft::without<Parked>) {
        p.x += scale[0] * v.x;
    });
    world.each("lift", [](std::span<Position> p, std::span<const Velocity> v,
                          std::span<const weft_unit> units, const weft::chunk &chunk) {
        CHECK(p.size() == chunk.count && v.size() == chunk.count && units.size() == chunk.count);
        for (size_t i = 0; i < p.size(); i++) p[i].y = v[i].y + static_cast<float>(units[i]);
    });
    world.each("optional",
               [parked](weft_unit unit, weft::with<Position>, Fuel *fuel, const Depth *depth) {
                   CHECK((unit == parked) == (fuel != nullptr) && !depth);
                   if (fuel) fuel->litres--;
               });
    world.step();
    CHECK(world.peek<Position>(moving + 999)->x == 20 && world.peek<Position>(parked)->x == 0);
    CHECK(world.peek<Position>(parked)->y == 2 + static_cast<float>(parked));
    CHECK(world.peek<Fuel>(parked)->litres == 4);
}

inline void test_resources_and_descriptions(weft::world_ref world) {
    const weft_unit first = world.spawn_many(3000, Fuel{2});
    world.spawn(Fuel{7}, Parked{});
    const auto rows = [](weft::with<Fuel>, weft::partial<Count> sum) { sum->n++; };
    CHECK(world.measure<Count>("rows", rows).n == 3001);
    CHECK(world.measure<Count>({.name = "parked", .node = WEFT_NODE(WEFT_WITH(Parked))}, rows).n ==
          1);

    world.each({.name = "add", .node = {{weft::term<Count>(WEFT_ACCESS_ADD_TO_RESOURCE)}}}, rows);
    world.each({.name = "once", .phase = 1, .every = 2},
               [first](weft::resource<Depth> depth, weft::resource<const Count> count,
                       weft::look_up<Fuel> fuel_of, weft_chunk *raw) {
                   CHECK(raw->count == 0 && !fuel_of(first + 5000));
                   depth->n += static_cast<int>(count->n) * fuel_of(first)->litres;
               });
    world.each({.name = "terms",
                .node = WEFT_NODE(WEFT_WRITES(Fuel), WEFT_MAY_READ(Velocity)),
                .phase = 2},
               [](weft::chunk chunk) {
                   CHECK(chunk.read<Velocity>().empty() && chunk.has<Fuel>() && chunk.dt == 0.016);
                   for (Fuel &fuel : chunk.write<Fuel>()) fuel.litres++;
               });
    for (int frame = 0; frame < 3; frame++) world.step();
    CHECK(world.resource<Depth>()->n == 3001 * 2 + 9003 * 4);
}

inline void test_events(weft::world_ref world) {
    const weft_unit first = world.spawn_many(500, Count{}, Depth{});
    world.each("hear", [](Count &count, weft_unit unit, weft::when_receives<Ping> pings,
                          weft::inbox<Knock> knocks, weft::chunk chunk) {
        CHECK(!pings.empty());
        for (const Ping &ping : pings) count.n += ping.n;
        count.n += 100 * static_cast<int64_t>(knocks.size());
        if (pings[0].n == 1) chunk.send_at(chunk.frame + 2, unit + 1, Ping{20});
        if (pings[0].n == 20) chunk.set(unit, Depth{9});
    });
    world.each({.name = "notice", .phase = 1},
               [](weft::when_changed<Depth> depth, weft::resource<Count> seen) {
                   seen->n += 1 + 1000 * int64_t{depth->n};
               });
    world.post(first + 7, Ping{1});
    world.post(first + 7, Ping{2});
    world.post(first + 7, Knock{});
    world.post_at(1, first + 3, Ping{5});
    for (int frame = 0; frame < 4; frame++) world.step();
    CHECK(world.peek<Count>(first + 7)->n == 103 && world.peek<Count>(first + 8)->n == 20);
    CHECK(world.peek<Count>(first + 3)->n == 5);
    const int64_t again = world.resource<Count>()->n - 500 - 9000;
    CHECK(again >= 1 && again <= 64);
}

inline void test_hierarchy_and_states(weft::world_ref world) {
    world.add_state("parked", Parked{}, Fuel{3});
    const weft_unit prefab = world.spawn(weft_disabled{}, Depth{});
    world.spawn(weft_disabled{}, Depth{},
                weft_parent{world.spawn(weft_disabled{}, Depth{}, weft_parent{prefab})});
    world.spawn_many(700, Ping{});
    world.each({.name = "clone", .spawns = true},
               [prefab](weft_unit unit, weft::with<Ping>, weft::chunk chunk) {
                   const weft_unit copy = chunk.clone(prefab);
                   chunk.set_state(copy, "parked");
                   chunk.add(copy, Knock{});
                   chunk.remove<Ping>(unit);
               });
    world.each({.name = "descend", .phase = 1, .parents_first = true},
               [](Depth &depth, weft::parent<Depth> above) { depth.n = above->n + 1; });
    world.step();
    const auto add_up = [](const Depth &depth, weft::partial<Count> sum) { sum->n += depth.n; };
    CHECK(world.measure<Count>("depths", add_up).n == int64_t{700} * (1 + 2 + 3));
    world.run("scrap", [](weft_unit unit, weft::with<Parked>, weft::with<Knock>,
                          weft::chunk chunk) { chunk.destroy(unit); });
    CHECK(weft_world_stats(world).units == 703);
}

inline void test_lists(weft::world_ref world) {
    const weft_unit first = world.spawn_many(300, types::Stops{}, Route{});
    world.each("grow", [](types::Stops &stops, Route &route, weft::chunk chunk) {
        chunk.push(stops, {static_cast<float>(chunk.frame), 0});
        chunk.push(route, stops.items[0]);
        chunk.push(route, route.items[0]);
    });
    for (int frame = 0; frame < 20; frame++) world.step();
    float sum = 0;
    for (const Position &stop : weft::items(*world.peek<types::Stops>(first + 299))) sum += stop.x;
    CHECK(sum == 190 && weft::items(*world.peek<Route>(first)).size() == 40);
}

inline void test_pairs(weft::world_ref world) {
    const weft_space space{WEFT_TYPE(Position), WEFT_KIND_F32, 2, {0, 0}, {10, 10}};
    const weft_pairs_desc pairs{.pairs = weft::type<Depth>(), .range = 2};
    weft::check(weft_space_set(world, &space));
    weft::check(weft_pairs_add(world, &pairs));
    for (const float x : {1.0F, 2.0F, 8.0F}) world.spawn(Position{x, 1});
    const weft_system_desc on_pairs{.name = "age",
                                    .node = {{weft::term<Depth>(WEFT_ACCESS_PAIRS)}}};
    world.each(on_pairs, [](Depth &age, weft::partial<Count> sum) { sum->n += ++age.n; });
    world.step();
    world.step();
    CHECK(world.resource<Count>()->n == 2);
    CHECK_THROWS(WEFT_FAILED, "weft_end_units", world.run(on_pairs, [](weft_unit) {}));
}

inline void test_exceptions(weft::world_ref world) {
    const weft_unit first = world.spawn_many(5000, Depth{});
    world.each("check", [](weft_unit unit, const Depth &depth, weft::chunk chunk) {
        if (depth.n == 1) throw std::runtime_error("100%s deep at " + std::to_string(unit));
        if (depth.n == 2) throw 2;
        if (depth.n == 3) chunk.destroy(unit);
    });
    world.set(first, Depth{3});
    world.set(first + 99, Depth{1});
    world.set(first + 4000, Depth{2});
    const std::string earliest = "100%s deep at " + std::to_string(first + 99);
    CHECK_THROWS(WEFT_FAILED, earliest.c_str(), world.step());
    world.destroy(first + 99);
    CHECK(weft_step(world) == WEFT_FAILED && std::strstr(weft_last_error(), "no std::exception"));
    CHECK(weft_alive(world, first));
    world.destroy(first + 4000);

    world.exclusive("alone", [first](weft::world_ref same) { same.destroy(first + 1); });
    world.step();
    CHECK(!weft_alive(world, first) && !weft_alive(world, first + 1));
    CHECK_THROWS(WEFT_FAILED, "alone", world.step());
}

inline void test_mistakes(weft::world_ref world) {
    world.spawn(Depth{});
    const auto idle = [](Depth &) {};
    world.each("twice", idle);
    CHECK_THROWS(WEFT_DUPLICATE, "twice", world.each("twice", idle));
    CHECK_THROWS(WEFT_INVALID, "capture", world.each({.name = "both", .run = move_in_c}, idle));
    weft_system_desc full{.name = "full"};
    for (weft_term &term : full.node.terms) term = weft::term<Knock>(WEFT_ACCESS_WITH);
    CHECK_THROWS(WEFT_LIMIT, "terms", world.each(full, idle));
    CHECK_THROWS(WEFT_UNDECLARED, "Fuel", world.run("peek", [](Depth &, weft::chunk chunk) {
        CHECK(chunk.read<Fuel>().empty());
    }));
    CHECK_THROWS(WEFT_INVALID, "ends",
                 world.run("orphan", [](const Depth &, weft::parent<Fuel>) {}));
}

inline void test() {
    const chaotic_pool pool(4);
    for (const auto test_in :
         {test_rows_and_spans, test_resources_and_descriptions, test_events,
          test_hierarchy_and_states, test_lists, test_pairs, test_exceptions, test_mistakes})
        test_in(weft::world({.pool = pool, .log = ignore_log}));
}

} // namespace systems

#endif
