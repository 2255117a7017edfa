/* Lambdas beside the same systems in C, on one thread. Each figure is the median of five runs, in
 * CPU time. Within a run the worlds take short turns, so that they meet the same noise. */
#include "loops.h"

#include <weft/weft.hpp>

#include <algorithm>
#include <ctime>

namespace {

constexpr size_t RUNS = 5, TURNS = 20, ROWS_A_TURN = 5000000, WAYS = 4;

/* Twins of C's modules, whose types are worked out from the structs. */
namespace plain {
struct Position {
    double x, y;
};
struct Velocity {
    double x, y;
};
} // namespace plain

template <class P, class V> weft::world filled(size_t units) {
    weft::world world({.threads = 1});
    world.spawn_many(units, P{}, V{1, 2});
    return world;
}

weft::world in_c(size_t units, double *drag) {
    weft::world world = filled<Position, Velocity>(units);
    void *context = drag;
    const weft_system_desc desc{
        .name = "step",
        .node = {{WEFT_WRITES(Position),
                  {WEFT_TYPE(Velocity), drag ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ}}},
        .run = drag ? drag_in_c : move_in_c,
        .context = context};
    weft::check(weft_system_add(world, &desc));
    return world;
}

template <class P, class V> weft::world by_rows(size_t units, const double *drag) {
    weft::world world = filled<P, V>(units);
    if (drag)
        world.each("step", [drag = *drag](P &p, V &v, weft::chunk chunk) {
            v.x -= drag * v.x * chunk.dt;
            v.y -= drag * v.y * chunk.dt;
            p.x += v.x * chunk.dt;
            p.y += v.y * chunk.dt;
        });
    else
        world.each("step", [](P &p, const V &v) {
            p.x += v.x;
            p.y += v.y;
        });
    return world;
}

weft::world by_spans(size_t units, const double *drag) {
    weft::world world = filled<Position, Velocity>(units);
    if (drag)
        world.each("step",
                   [drag = *drag](std::span<Position> p, std::span<Velocity> v, weft::chunk chunk) {
                       for (size_t i = 0; i < p.size(); i++) {
                           v[i].x -= drag * v[i].x * chunk.dt;
                           v[i].y -= drag * v[i].y * chunk.dt;
                           p[i].x += v[i].x * chunk.dt;
                           p[i].y += v[i].y * chunk.dt;
                       }
                   });
    else
        world.each("step", [](std::span<Position> p, std::span<const Velocity> v) {
            for (size_t i = 0; i < p.size(); i++) {
                p[i].x += v[i].x;
                p[i].y += v[i].y;
            }
        });
    return world;
}

double seconds_of_turn(weft::world_ref world, size_t frames) {
    const std::clock_t start = std::clock();
    for (size_t frame = 0; frame < frames; frame++) world.step();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double median(double (&runs)[RUNS]) {
    std::sort(runs, runs + RUNS);
    return runs[RUNS / 2];
}

void compare(const char *name, size_t units, double *drag) {
    double seconds[WAYS][RUNS] = {}, ratios[WAYS][RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        const weft::world worlds[WAYS] = {
            in_c(units, drag), by_rows<Position, Velocity>(units, drag),
            by_rows<plain::Position, plain::Velocity>(units, drag), by_spans(units, drag)};
        for (size_t turn = 0; turn < TURNS * WAYS; turn++)
            seconds[turn % WAYS][run] += seconds_of_turn(worlds[turn % WAYS], ROWS_A_TURN / units);
        for (size_t way = 0; way < WAYS; way++) {
            ratios[way][run] = seconds[way][run] / seconds[0][run];
            if (weft_world_hash(worlds[way]) != weft_world_hash(worlds[0]))
                throw std::logic_error("the loops do not agree");
        }
    }
    std::printf("%-6s%9zu%12.3f%9.2f%15.2f%9.2f\n", name, units,
                1e9 * median(seconds[0]) / TURNS / ROWS_A_TURN, median(ratios[1]),
                median(ratios[2]), median(ratios[3]));
}

} // namespace

int main() try {
    double drag = 1e-3;
    std::puts("                            time as a multiple of C's\n"
              "loop      units  C, ns/unit     rows  plain structs    spans");
    for (const size_t units : {1000U, 10000U, 1000000U}) {
        compare("move", units, nullptr);
        compare("drag", units, &drag);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
