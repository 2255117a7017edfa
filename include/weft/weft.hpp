/** @file
 * Weft for C++20: types as modules, lambdas as systems, and exceptions. docs/cpp.md describes it.
 *
 *     weft::world world;
 *     world.spawn(Position{0, 0}, Velocity{1, 2});
 *     world.each("move", [](Position &p, const Velocity &v) { p.x += v.x, p.y += v.y; });
 *     world.step();
 *
 * A weft::world and a weft::chunk can be passed to any function of <weft/weft.h>. */
#ifndef WEFT_WEFT_HPP
#define WEFT_WEFT_HPP

#if __cplusplus <= 201703L
#error "<weft/weft.hpp> needs C++20: compile with -std=c++20"
#else
#include <weft/cpp/world.hpp>
#endif

#endif
