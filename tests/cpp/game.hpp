/* The rules of the asteroids example, and that late inputs change no result. */
#ifndef WEFT_TESTS_CPP_GAME_HPP
#define WEFT_TESTS_CPP_GAME_HPP

#include "asteroids/network.hpp"
#include "check.hpp"

#include <cmath>

namespace game {

using namespace asteroids;

constexpr uint32_t players = 5;
constexpr uint64_t frames = 240;

struct outcome {
    uint64_t hash, rollbacks;
    Report report;
};

inline outcome play(weft_world_desc desc, uint64_t lag) {
    const weft::world world = create(desc, players, 60);
    network wire(world, lag);
    rollback server(world, lag);
    for (uint64_t frame = 0; frame <= frames; frame++) {
        wire.deliver(server, frame == frames);
        server.prepare();
        if (frame < frames) world.step();
    }
    CHECK(weft_world_validate(world) == WEFT_OK);
    return {weft_world_hash(world), server.rollbacks, measure(world)};
}

inline void test_late_inputs() {
    const chaotic_pool pool(3);
    const outcome on_time = play({.seed = 1, .threads = 1}, 0);
    const outcome late = play({.seed = 1, .pool = pool}, 3);
    const outcome very_late = play({.seed = 1, .threads = 1}, 16);
    CHECK(on_time.rollbacks == 0 && late.rollbacks > 20 && very_late.rollbacks > 20);
    CHECK(late.hash == on_time.hash && very_late.hash == on_time.hash);
    CHECK(on_time.report.score > 20 && on_time.report.crashes > 0);
}

inline bool refuses(rollback &server, uint64_t frame) try {
    server.receive({frame, 1, thrust});
    return false;
} catch (const std::out_of_range &) {
    return true;
}

/* Against a game that is given the keys directly, and takes no snapshots. */
inline void test_one_late_input() {
    const weft::world plain = create({.threads = 1}, 2, 1), late = create({.threads = 1}, 2, 1);
    rollback server(late, 5);
    for (int frame = 0; frame < 10; frame++) {
        if (frame == 5) plain.resource<Controls>()->keys[1] = thrust;
        plain.step();
        server.prepare();
        late.step();
    }
    CHECK(weft_world_hash(late) != weft_world_hash(plain));
    CHECK(refuses(server, 4) && refuses(server, 11));
    server.receive({5, 1, thrust});
    server.prepare();
    CHECK(weft_world_hash(late) == weft_world_hash(plain) && server.frames_replayed == 5);
}

/* Every part lies where its parent's pose of this same frame puts it, and none outlives it. */
inline void check_parts(weft::world_ref world) {
    uint64_t parts = 0;
    world.run({.name = "parts", .serial = true},
              [&parts](const Pose &pose, const Mount &mount, weft_parent parent,
                       weft::look_up<Pose> pose_of) {
                  const Pose &base = *pose_of(parent.unit);
                  const double apart = std::hypot(pose.x - base.x, pose.y - base.y);
                  CHECK(std::abs(apart - std::hypot(mount.x, mount.y)) < 1e-9);
                  parts++;
              });
    CHECK(parts == 4 * measure(world).ships);
}

inline void test_ships() {
    const weft::world world = create({.seed = 2, .threads = 1}, players, 60);
    world.resource<Controls>()->keys.fill(thrust);
    unsigned states = 0;
    for (uint64_t frame = 0; frame < frames; frame++) {
        world.step();
        check_parts(world);
        const Report report = measure(world);
        CHECK(frame >= 120 || report.ships == players); /* while they are shielded */
        CHECK(report.ships <= players && report.shots <= 4 * uint64_t{players});
        world.run({.name = "states", .serial = true},
                  [&states](weft_unit turret, weft::with<Turret>, weft_chunk *chunk) {
                      const std::string_view state = weft_state_of(chunk, turret);
                      states |= state == "sweeping" ? 1U : state == "tracking" ? 2U : 4U;
                  });
    }
    const Report report = measure(world);
    CHECK(states == 7 && report.crashes > 0);
    CHECK(report.ships + report.crashes > players); /* some were launched again */
}

inline void test() {
    test_late_inputs();
    test_one_late_input();
    test_ships();
}

} // namespace game

#endif
