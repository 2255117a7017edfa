/* Module types: worked out from structs, and shared with C. */
#ifndef WEFT_TESTS_CPP_TYPES_HPP
#define WEFT_TESTS_CPP_TYPES_HPP

#include "check.hpp"
#include "from_c.h"

#include <string>

/* A C tag gets a type. */
struct Parked {};
WEFT_DECLARE(Parked);

namespace types {

struct Vec {
    float x, y;
};
struct Offset : Vec {};
struct Crate {
    bool open;
    double mass = 5;
};
struct Stops : weft::list<Position> {};
struct Asleep {};
enum class Team : int16_t { red, blue };

class Angle {
  public:
    constexpr Angle(float radians = 0) : radians_(radians) {}
    float radians() const {
        return radians_;
    }

  private:
    float radians_;
};
WEFT_MODULE(Angle);

struct Everything {
    char label[6];
    Team team;
    double matrix[2][2];
    std::array<Vec, 3> corners;
    Crate crates[2];
    weft::box<std::string> note;
    Offset offset;
    Angle angle;
};

struct Widest {
    uint8_t a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x;
};

template <class Number> struct Tally {
    Number total;
    static void describe(weft_module &type) {
        type.name = "Tally";
        type.reduction = WEFT_SUM;
    }
};

struct Leash {
    weft_unit holder;
    uint64_t length;
    static void describe(weft_module &type) {
        type.ends = 1;
    }
};

inline std::string spelled(const weft_module *type) {
    std::string text = type->name;
    for (const weft_field *field = type->fields; field && field->name; field++) {
        char words[300];
        std::snprintf(words, sizeof words, " %s:%d@%zu+%zu", field->name, field->kind,
                      field->offset, field->size);
        text += words;
    }
    return text;
}

/* Checkpoints hold these, so they are the same under every compiler. */
inline void test_names_and_fields() {
    CHECK(spelled(weft::type<Offset>()) == "Offset x:10@0+4 y:10@4+4");
    CHECK(spelled(weft::type<const Crate>()) == "Crate open:1@0+1 mass:11@8+8");
    CHECK(spelled(weft::type<Team>()) == "Team value:3@0+2");
    CHECK(spelled(weft::type<Tally<long>>()) == "Tally total:5@0+8");
    CHECK(spelled(weft::type<Leash>()) == "Leash holder:12@0+8 length:9@8+8");
    CHECK(spelled(weft::type<Stops>()->item) == "Stops_item x:10@0+4 y:10@4+4");
    CHECK(spelled(weft::type<Everything>()) ==
          "Everything label:13@0+6 team:3@6+2 matrix:11@8+32 corners:10@40+24 "
          "crates.0.open:1@64+1 crates.0.mass:11@72+8 crates.1.open:1@80+1 crates.1.mass:11@88+8 "
          "offset.x:10@104+4 offset.y:10@108+4 angle:6@112+4");
    CHECK(spelled(weft::type<Widest>()).ends_with("w:6@22+1 x:6@23+1"));
    struct Local {
        int n;
    };
    CHECK(spelled(weft::type<Local>()) == "Local n:4@0+4");
    CHECK(weft::type<Asleep>()->size == 0);

    weft::world world;
    world.learn<Offset, Team, Tally<long>, Leash, Everything, Widest, Local, Asleep>();
    const weft_unit unit = world.spawn(weft_value{weft::type<Crate>(), nullptr});
    CHECK(world.peek<Crate>(unit)->mass == 5);
}

inline void test_modules_of_c() {
    CHECK(weft::type<Position>() == WEFT_TYPE(Position));
    CHECK(weft::type<Velocity>() == WEFT_TYPE(Velocity));
    CHECK(weft::type<Fuel>() == WEFT_TYPE(Fuel));
    CHECK(weft::type<Route>() == WEFT_TYPE(Route));
    CHECK(weft::type<Parked>() == WEFT_TYPE(Parked));
    CHECK(weft::type<weft_transform>() == WEFT_TYPE(weft_transform));

    weft::world world({.dt = 0.5});
    const weft_unit car = world.spawn(Position{}, Velocity{2, 4}, WEFT_DEFAULT(Fuel));
    const weft_system_desc move{.name = "move",
                                .node = WEFT_NODE(WEFT_WRITES(Position), WEFT_READS(Velocity)),
                                .run = move_in_c};
    weft::check(weft_system_add(world, &move));
    world.each("burn", [](Fuel &fuel, Position at) { fuel.litres -= static_cast<int>(at.y); });
    world.step();
    CHECK(weft_peek(world, car, Fuel)->litres == 38);
}

inline void test_hash_is_that_of_c() {
    Position stops[] = {{1, 2}, {3, 4}};
    weft::world world;
    const weft_unit unit = world.spawn(Crate{true}, Stops{{stops, 2}});
    auto *bytes = reinterpret_cast<unsigned char *>(world.get<Crate>(unit));
    bytes[1] = 0xAB; /* padding */
    CHECK(weft_world_hash(world) == hash_of_crate_in_c());
}

inline void test_immediate_calls() {
    weft::world first({.log = ignore_log});
    const weft_unit unit = first.spawn();
    weft::world world;
    world = std::move(first);
    world.add(unit, Vec{1, 2});
    world.set(unit, Asleep{});
    world.get<Vec>(unit)->y = 3;
    CHECK(world.has<Asleep>(unit) && world.peek<Vec>(world.clone(unit))->y == 3);
    CHECK_THROWS(WEFT_DUPLICATE, "Vec", world.add(unit, Vec{}));
    world.remove<Vec>(unit);
    CHECK(!world.get<Vec>(unit));

    CHECK(!world.resource<Team>());
    world.set_resource(Team::blue);
    CHECK(*world.resource<Team>() == Team::blue);

    const weft_unit dog = world.spawn(Leash{unit, 3});
    world.destroy(unit);
    CHECK(!world.has<Leash>(dog));
    CHECK_THROWS(WEFT_NOT_FOUND, "", world.destroy(unit));
    CHECK_THROWS(WEFT_INVALID, "dt", weft::world({.dt = -1, .log = ignore_log}));
    CHECK_THROWS(WEFT_INVALID, "snapshot", weft::snapshot().restore(world));
}

inline void test() {
    test_names_and_fields();
    test_modules_of_c();
    test_hash_is_that_of_c();
    test_immediate_calls();
}

} // namespace types

#endif
