#include "asteroids.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace asteroids {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr double large_rock = 4, small_rock = 1, ship_radius = 1;
constexpr double ship_turn = 2.5, ship_thrust = 22, ship_drag = 1.2;
constexpr double turret_turn = 5, turret_range = 16, barrel_length = 1.1, shot_speed = 45;
constexpr uint64_t shield_frames = 120, absent_frames = 60, reload_frames = 24, shot_frames = 30;
constexpr uint64_t trail_every = 3, trail_length = 30;

/* What one phase commands or sends is there when the next begins. */
enum Phase { moving, reacting, aiming };

/* Names the grid of rocks. */
struct Rocks {};
/* What a turret has in the states "sweeping" and "tracking". In "reloading" it has neither. */
struct Sweep {};
struct Track {};

/* Messages. */
struct Hit {
    weft_unit player;
};
struct Scored {};
struct Crashed {};
struct Launch {};
struct Expired {};

/* The point that far ahead, and that far to the left. */
Point beside(const Pose &from, double ahead, double aside) {
    const double c = weft_cos(from.angle), s = weft_sin(from.angle);
    return {from.x + ahead * c - aside * s, from.y + ahead * s + aside * c};
}

Motion heading(double angle, double speed) {
    return {speed * weft_cos(angle), speed * weft_sin(angle), 0};
}

Pose anywhere(const Field &field, weft_rng &rng) {
    return {field.width * weft_rng_uniform(&rng), field.height * weft_rng_uniform(&rng),
            full_turn * weft_rng_uniform(&rng)};
}

Motion tumbling(double radius, weft_rng &rng) {
    Motion motion = heading(full_turn * weft_rng_uniform(&rng), 6 / std::sqrt(radius));
    motion.spin = weft_rng_normal(&rng) / radius;
    return motion;
}

/* A rock that a circle touches, if any. */
weft_unit rock_touching(weft::grid<Rocks> rocks, const Pose &at, double radius) {
    const weft_neighbours near = rocks.near(&at, large_rock + radius);
    for (size_t i = 0; i < near.count; i++) {
        const double reach = radius + static_cast<const Rock *>(near.carried)[i].radius;
        if (static_cast<const double *>(near.distance2)[i] < reach * reach) return near.units[i];
    }
    return WEFT_NO_UNIT;
}

bool in_range(const weft_neighbours &nearest) {
    return nearest.count > 0 &&
           *static_cast<const double *>(nearest.distance2) < turret_range * turret_range;
}

double bearing(const weft_neighbours &nearest) {
    return weft_atan2(*static_cast<const double *>(nearest.offset[1]),
                      *static_cast<const double *>(nearest.offset[0]));
}

void fire(const weft::chunk &chunk, const Pose &turret, const Owner &owner) {
    const Point muzzle = beside(turret, barrel_length, 0);
    const weft_unit shot = chunk.spawn(Shot{}, Pose{muzzle.x, muzzle.y, turret.angle},
                                       heading(turret.angle, shot_speed), owner);
    chunk.send_at(chunk.frame + shot_frames, shot, Expired{});
}

/* A prefab: a hull, which carries two turrets, which each carry a barrel. */
weft_unit add_ship_prefab(weft::world_ref world) {
    const weft_unit hull = world.spawn(weft_disabled{}, Ship{}, Pose{}, Motion{}, Owner{}, Trail{});
    for (const double side : {-1, 1}) {
        const weft_unit turret = world.spawn(weft_disabled{}, Turret{}, weft_parent{hull}, Pose{},
                                             Mount{{-0.8, 0.9 * side, side}}, Owner{});
        world.set_state(turret, "sweeping");
        world.spawn(weft_disabled{}, Barrel{}, weft_parent{turret}, Pose{},
                    Mount{{barrel_length / 2, 0, 0}}, Owner{});
    }
    world.set_state(hull, "shielded");
    return hull;
}

void add_motion(weft::world_ref world, const Field &field) {
    world.each("steer", [](Motion &motion, const Pose &pose, const Owner &owner, weft::with<Ship>,
                           weft::resource<const Controls> controls, weft::chunk chunk) {
        const uint8_t keys = controls->keys.at(owner.seat);
        const Motion push = heading(pose.angle, keys & thrust ? ship_thrust : 0);
        motion.x += (push.x - ship_drag * motion.x) * chunk.dt;
        motion.y += (push.y - ship_drag * motion.y) * chunk.dt;
        motion.spin = (keys & left ? ship_turn : 0) - (keys & right ? ship_turn : 0);
    });
    world.each("drift", [field](Pose &pose, const Motion &motion, weft::chunk chunk) {
        const auto wrap = [](double x, double period) {
            return x - period * std::floor(x / period);
        };
        pose.x = wrap(pose.x + motion.x * chunk.dt, field.width);
        pose.y = wrap(pose.y + motion.y * chunk.dt, field.height);
        pose.angle += motion.spin * chunk.dt;
    });
    world.each({.name = "trail", .every = trail_every},
               [](Trail &trail, const Pose &pose, weft::chunk chunk) {
                   if (trail.count < trail_length)
                       chunk.resize(trail, trail.count + 1);
                   else
                       std::copy(trail.items + 1, trail.items + trail.count, trail.items);
                   weft::items(trail).back() = beside(pose, -1.5, 0);
               });
    world.each({.name = "carry", .phase = aiming, .parents_first = true},
               [](Pose &pose, Owner &owner, const Mount &mount, weft::parent<Pose> base,
                  weft::parent<Owner> base_owner) {
                   const Point at = beside(*base, mount.x, mount.y);
                   pose = {at.x, at.y, base->angle + mount.angle};
                   owner = *base_owner;
               });
}

void add_rocks(weft::world_ref world, const Field &field) {
    const weft_grid_desc grid{.grid = weft::type<Rocks>(),
                              .position = weft::type<Pose>(),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 2,
                              .carry = weft::type<Rock>(),
                              .radius = large_rock + ship_radius,
                              .period = {field.width, field.height}};
    weft::check(weft_grid_add(world, &grid));

    /* The first shot scores. A large rock makes four small ones in all, and so each of those brings
     * in a new large one, at the edge, with a chance of one in four. */
    world.each({.name = "split", .phase = reacting, .spawns = true}, [field](
                                                                         weft_unit unit,
                                                                         const Rock &rock,
                                                                         const Pose &pose,
                                                                         weft::when_receives<Hit>
                                                                             hits,
                                                                         weft::chunk chunk) {
        weft_rng rng = weft_rng_for(chunk, unit);
        chunk.destroy(unit);
        chunk.send(hits[0].player, Scored{});
        if (rock.radius > small_rock)
            for (int half = 0; half < 2; half++)
                chunk.spawn(Rock{rock.radius / 2}, pose, tumbling(rock.radius / 2, rng));
        else if (weft_rng_below(&rng, 4) == 0)
            chunk.spawn(Rock{large_rock}, Pose{pose.x, field.height, 0}, tumbling(large_rock, rng));
    });

    weft_rng rng = weft_rng_seeded(weft_world_seed(world), 0);
    for (uint32_t i = 0; i < field.rocks; i++) {
        const Pose pose = anywhere(field, rng);
        world.spawn(Rock{large_rock}, pose, tumbling(large_rock, rng));
    }
}

/* A turret sweeps until a rock is in range, tracks it until it can fire, and then reloads. */
void add_turrets(weft::world_ref world) {
    world.add_state("sweeping", Sweep{});
    world.add_state("tracking", Track{});
    world.add_state("reloading");
    world.each({.name = "sweep", .phase = aiming},
               [](weft_unit turret, Mount &mount, const Pose &pose, weft::with<Sweep>,
                  weft::grid<Rocks> rocks, weft::chunk chunk) {
                   mount.angle += mount.y * chunk.dt;
                   if (in_range(rocks.nearest(&pose, 1))) chunk.set_state(turret, "tracking");
               });
    world.each({.name = "track", .phase = aiming, .spawns = true},
               [](weft_unit turret, Mount &mount, const Pose &pose, const Owner &owner,
                  weft::with<Track>, weft::grid<Rocks> rocks, weft::chunk chunk) {
                   const weft_neighbours target = rocks.nearest(&pose, 1);
                   if (!in_range(target)) return chunk.set_state(turret, "sweeping");
                   const double off = std::remainder(bearing(target) - pose.angle, full_turn);
                   const double most = turret_turn * chunk.dt;
                   mount.angle += std::clamp(off, -most, most);
                   if (std::abs(off) > most) return;
                   fire(chunk, pose, owner);
                   chunk.set_state(turret, "reloading");
                   chunk.send_at(chunk.frame + reload_frames, turret, Expired{});
               });
    world.each("reload", [](weft_unit turret, weft::with<Turret>, weft::when_receives<Expired>,
                            weft::chunk chunk) { chunk.set_state(turret, "sweeping"); });
}

void add_shots(weft::world_ref world) {
    world.each("strike", [](weft_unit shot, const Pose &pose, const Owner &owner, weft::with<Shot>,
                            weft::grid<Rocks> rocks, weft::chunk chunk) {
        const weft_unit rock = rock_touching(rocks, pose, 0);
        if (!rock) return;
        chunk.send(rock, Hit{owner.player});
        chunk.destroy(shot);
    });
    world.each("fade", [](weft_unit shot, weft::with<Shot>, weft::when_receives<Expired>,
                          weft::chunk chunk) { chunk.destroy(shot); });
}

/* A ship is shielded at first, and then flies until it crashes. Its parts die with it. */
void add_ships(weft::world_ref world, const Field &field) {
    world.add_state("shielded", Shield{});
    world.add_state("flying");
    const weft_unit prefab = add_ship_prefab(world);
    world.each({.name = "launch", .spawns = true},
               [field, prefab](weft_unit unit, const Player &player, weft::when_receives<Launch>,
                               weft::chunk chunk) {
                   weft_rng rng = weft_rng_for(chunk, unit);
                   const weft_unit ship = chunk.clone(prefab);
                   chunk.set(ship, anywhere(field, rng));
                   chunk.set(ship, Owner{unit, player.seat});
                   chunk.send_at(chunk.frame + shield_frames, ship, Expired{});
               });
    world.each("unshield", [](weft_unit ship, weft::with<Ship>, weft::when_receives<Expired>,
                              weft::chunk chunk) { chunk.set_state(ship, "flying"); });
    world.each("crash", [](weft_unit ship, const Pose &pose, const Owner &owner, weft::with<Ship>,
                           weft::without<Shield>, weft::grid<Rocks> rocks, weft::chunk chunk) {
        if (!rock_touching(rocks, pose, ship_radius)) return;
        chunk.destroy(ship);
        chunk.send(owner.player, Crashed{});
        chunk.send_at(chunk.frame + absent_frames, owner.player, Launch{});
    });
}

void add_players(weft::world_ref world, const Field &field) {
    world.each({.name = "tally", .phase = aiming},
               [](Player &player, weft::when_receives<Scored> points,
                  weft::when_receives<Crashed> crashes) {
                   player.score += static_cast<uint32_t>(points.size());
                   player.crashes += static_cast<uint32_t>(crashes.size());
               });
    for (uint32_t seat = 0; seat < field.players; seat++) {
        const Player player{.seat = seat, .name = "Player " + std::to_string(seat + 1)};
        world.post(world.spawn(player), Launch{});
    }
}

} // namespace

weft::world create(weft_world_desc desc, uint32_t players, uint32_t rocks) {
    if (players > most_players) throw std::invalid_argument("a game has at most 64 players");
    desc.dt = 1.0 / 60;
    weft::world world(desc);
    const double height = std::sqrt(200.0 * (rocks + players + 4));
    const Field field{players, rocks, 2 * height, height};
    world.set_resource(field);
    add_motion(world, field);
    add_rocks(world, field);
    add_turrets(world);
    add_shots(world);
    add_ships(world, field);
    add_players(world, field);
    return world;
}

Report measure(weft::world_ref world) {
    Report report = world.measure<Report>(
        "count", [](std::span<const Motion>, weft::partial<Report> sum, weft::chunk chunk) {
            if (chunk.has<Rock>()) sum->rocks += chunk.count;
            if (chunk.has<Ship>()) sum->ships += chunk.count;
            if (chunk.has<Shot>()) sum->shots += chunk.count;
        });
    world.run({.name = "add up", .serial = true}, [&report](const Player &player) {
        report.score += player.score;
        report.crashes += player.crashes;
    });
    return report;
}

} // namespace asteroids
