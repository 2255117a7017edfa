/* Asteroids on a torus, as a game server runs it. Players fly ships, and the ships' turrets shoot
 * by themselves. A ship is 3 units long, and there are 60 frames a second. */
#ifndef WEFT_EXAMPLES_ASTEROIDS_ASTEROIDS_HPP
#define WEFT_EXAMPLES_ASTEROIDS_ASTEROIDS_HPP

#include <weft/weft.hpp>

#include <string>

namespace asteroids {

constexpr uint32_t most_players = 64;

/* A resource. The sky grows with the rocks and the players. */
struct Field {
    uint32_t players, rocks;
    double width, height;
};

enum Key : uint8_t { left = 1, right = 2, thrust = 4 };

/* A resource, and the game's only input: the keys that each player holds in the next frame. */
struct Controls {
    std::array<uint8_t, most_players> keys;
};

struct Point {
    double x, y;
};

struct Pose {
    double x, y, angle;
};

struct Motion {
    double x, y, spin;
};

/* Where a part sits on its parent. */
struct Mount : Pose {};

struct Player {
    uint32_t seat, score, crashes;
    weft::box<std::string> name;
};

/* Whose ship, part or shot it is. */
struct Owner {
    weft_unit player;
    uint32_t seat;
};

struct Rock {
    double radius;
};

/* Where a ship has been, oldest first. */
struct Trail : weft::list<Point> {};

struct Ship {};
struct Turret {};
struct Barrel {};
struct Shot {};
/* What a ship has in the state "shielded". */
struct Shield {};

struct Report {
    uint64_t rocks, ships, shots, score, crashes;

    static void describe(weft_module &type) {
        type.reduction = WEFT_SUM;
    }
};

/* `rocks` is how many large ones there are at first. */
weft::world create(weft_world_desc desc, uint32_t players, uint32_t rocks);
/* Changes no result. */
Report measure(weft::world_ref world);

} // namespace asteroids

#endif
