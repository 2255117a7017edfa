#include "asteroids/network.hpp"

extern "C" {
#include "common/example.h"
}

#include <cmath>
#include <err.h>
#include <numbers>
#include <optional>

using namespace asteroids;

namespace {

struct {
    uint64_t players = 6, rocks = 24, lag = 8;
} chosen;

/* It begins with the first frame of a run, which for a resumed one is not frame 0. */
struct session {
    network players;
    rollback server;
};
std::optional<session> current;

/* The shared code is C, which no exception may cross. Weft has logged its own failures. */
template <class Action> weft_status guarded(Action action) noexcept try {
    action();
    return WEFT_OK;
} catch (const weft::error &failure) {
    return failure.status();
} catch (const std::exception &failure) {
    warnx("%s", failure.what());
    return WEFT_FAILED;
}

weft_world *create_world(const weft_world_desc *desc) {
    weft_world *world = nullptr;
    current.reset();
    guarded([&] {
        const auto players = static_cast<uint32_t>(chosen.players);
        world = create(*desc, players, static_cast<uint32_t>(chosen.rocks)).release();
    });
    return world;
}

weft_status between_frames(weft_world *world, bool settle) {
    return guarded([=] {
        if (!current) current.emplace(session{{world, chosen.lag}, {world, chosen.lag}});
        current->players.deliver(current->server, settle);
        current->server.prepare();
    });
}

weft_status take_readings(weft_world *world, double readings[MOST_READINGS]) {
    return guarded([=] {
        const Report report = measure(world);
        const rollback &server = current.value().server;
        const uint64_t counts[] = {report.rocks,          report.ships,   report.shots,
                                   report.score,          report.crashes, server.rollbacks,
                                   server.frames_replayed};
        std::copy(std::begin(counts), std::end(counts), readings);
    });
}

weft_colour colour_of(const Owner &owner, uint8_t opacity = 255) {
    weft_colour colour = colour_of_angle(owner.seat * (3 - std::sqrt(5)) * std::numbers::pi);
    colour.a = opacity;
    return colour;
}

weft_transform sized(const Pose &pose, double length, double width) {
    return {.position = {pose.x, pose.y}, .rotation = pose.angle, .scale = {length, width}};
}

/* Lumps and craters: where each lies in a rock of radius 1, how it is turned, and its size. */
void draw_rock(stage *on, const Pose &pose, double radius) {
    constexpr struct {
        Pose at;
        double length, width;
        uint8_t shade;
    } spots[] = {{{0.1, 0.1, 0.3}, 1.9, 1.5, 40},    {{-0.3, -0.2, 1.9}, 1.6, 1.3, 40},
                 {{0.35, -0.35, 0.9}, 1.2, 1.1, 40}, {{0.35, 0.25, 0.5}, 0.55, 0.45, 18},
                 {{-0.45, -0.1, 2}, 0.35, 0.3, 18},  {{0.15, -0.5, 0}, 0.22, 0.22, 18}};
    const double c = radius * std::cos(pose.angle), s = radius * std::sin(pose.angle);
    for (const auto &[at, length, width, shade] : spots) {
        const Pose where{pose.x + c * at.x - s * at.y, pose.y + s * at.x + c * at.y,
                         pose.angle + at.angle};
        const auto grey = static_cast<uint8_t>(110 + shade - 14 * radius);
        stage_add(on, sized(where, length * radius, width * radius), WEFT_SHAPE_CIRCLE,
                  {grey, grey, static_cast<uint8_t>(grey + 22), 255}, 1);
    }
}

void draw_trail(stage *on, std::span<const Point> trail, const Owner &owner) {
    for (size_t i = 0; i < trail.size(); i++) {
        const double fresh = static_cast<double>(i + 1) / static_cast<double>(trail.size());
        stage_add(on, sized({trail[i].x, trail[i].y, 0}, 0.6 * fresh, 0.6 * fresh),
                  WEFT_SHAPE_CIRCLE, colour_of(owner, static_cast<uint8_t>(170 * fresh)), 0);
    }
}

void draw_owned(stage *on, const Pose &pose, const Owner &owner, const weft::chunk &chunk) {
    constexpr weft_colour steel{235, 238, 248, 255};
    if (chunk.has<Shield>())
        stage_add(on, sized(pose, 7, 7), WEFT_SHAPE_CIRCLE, colour_of(owner, 50), 2);
    if (chunk.has<Ship>())
        stage_add(on, sized(pose, 3.8, 2.6), WEFT_SHAPE_TRIANGLE, colour_of(owner), 3);
    if (chunk.has<Turret>()) stage_add(on, sized(pose, 0.9, 0.9), WEFT_SHAPE_CIRCLE, steel, 4);
    if (chunk.has<Barrel>()) stage_add(on, sized(pose, 1.3, 0.3), WEFT_SHAPE_SQUARE, steel, 4);
    if (chunk.has<Shot>()) {
        stage_add(on, sized(pose, 3, 1.6), WEFT_SHAPE_GLOW, colour_of(owner), 5);
        stage_add(on, sized(pose, 1.2, 0.25), WEFT_SHAPE_CIRCLE, steel, 6);
    }
}

void draw(weft_world *raw, stage *on) {
    const weft::world_ref world = raw;
    const Field field = *world.resource<Field>();
    const double shape =
        static_cast<double>(on->canvas.height) / static_cast<double>(on->canvas.width);
    on->camera.centre[0] = field.width / 2;
    on->camera.centre[1] = field.height / 2;
    on->camera.height = std::max(field.height, field.width * shape);
    const auto add_shapes = [on](const Pose &pose, const Rock *rock, const Owner *owner,
                                 const Trail *trail, weft::chunk chunk) {
        if (rock) draw_rock(on, pose, rock->radius);
        if (owner) draw_owned(on, pose, *owner, chunk);
        if (owner && trail) draw_trail(on, weft::items(*trail), *owner);
    };
    if (guarded([&] { world.run({.name = "draw", .serial = true}, add_shapes); }) != WEFT_OK)
        on->failed = true;
}

} // namespace

int main(int argc, char **argv) {
    /* clang-format off */
    const option_spec options[] = {
        {.name = "players", .value = "N", .help = "each has a ship", .count = &chosen.players, .least = 1, .most = most_players},
        {.name = "rocks", .value = "N", .help = "large ones, at the start", .count = &chosen.rocks, .least = 1, .most = 1e6},
        {.name = "lag", .value = "N", .help = "inputs are up to this many frames late", .count = &chosen.lag, .most = 600},
        {},
    };
    /* clang-format on */
    const example game{
        .name = "asteroids",
        .summary = "A game server, which rolls back for late inputs.",
        .options = options,
        .frames = 600,
        .create = create_world,
        .settings = weft::type<Field>(),
        .readings = {"rocks", "ships", "shots", "score", "crashes", "rollbacks", "replayed"},
        .measure = take_readings,
        .draw = draw,
        .between_frames = between_frames};
    return example_main(&game, argc, argv);
}
