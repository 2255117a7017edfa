/* The built-in systems of bodies. */
#include "common/model.h"
#include "nbody/nbody.h"

#include <math.h>

#define SOLAR_MASS (4 * M_PI * M_PI) /* with G = 1, in astronomical units and years */
#define SOLAR_RADIUS 0.00465
#define DAYS_A_YEAR 365.24

double nbody_radius(double mass) {
    return SOLAR_RADIUS * weft_pow(mass / SOLAR_MASS, 1.0 / 3);
}

/* Adds a body, and gives the star the opposite momentum, so that the whole stays where it is. */
static bool add_orbiting(weft_world *world, Body body, Body *star) {
    for (size_t k = 0; k < 3; k++) star->velocity[k] -= body.velocity[k] * body.mass / star->mass;
    return nbody_add(world, body);
}

/* Heavy and cold enough that its own gravity draws it into streaks and clumps. */
bool nbody_add_disc(weft_world *world, size_t count, uint64_t seed) {
    const double inner = 0.4, outer = 2, disc_mass = 0.15;
    weft_rng rng = weft_rng_seeded(seed, 0);
    Body star = {.mass = 1, .radius = 0.08};
    for (size_t i = 1; i < count; i++) {
        double inside = weft_rng_uniform(&rng); /* the part of the disc within its orbit */
        double angle = 2 * M_PI * weft_rng_uniform(&rng);
        double distance = inner + (outer - inner) * inside;
        double height = 0.01 * distance * weft_rng_normal(&rng);
        double speed = sqrt((star.mass + disc_mass * inside) / distance);
        double mass = disc_mass / (double)(count - 1);
        Body body = {.mass = mass,
                     .radius = 0.05 * weft_pow(mass, 1.0 / 3),
                     .position = {distance * weft_cos(angle), distance * weft_sin(angle), height},
                     .velocity = {-speed * weft_sin(angle), speed * weft_cos(angle), 0}};
        if (!add_orbiting(world, body, &star)) return false;
    }
    return nbody_add(world, star);
}

/* Jupiter, Saturn, Uranus and Neptune, from the n-body task of the Computer Language Benchmarks
 * Game. Masses are in Suns, and velocities in astronomical units a day. */
static const Body planets[] = {
    {.mass = 9.54791938424326609e-04,
     .position = {4.84143144246472090e+00, -1.16032004402742839e+00, -1.03622044471123109e-01},
     .velocity = {1.66007664274403694e-03, 7.69901118419740425e-03, -6.90460016972063023e-05}},
    {.mass = 2.85885980666130812e-04,
     .position = {8.34336671824457987e+00, 4.12479856412430479e+00, -4.03523417114321381e-01},
     .velocity = {-2.76742510726862411e-03, 4.99852801234917238e-03, 2.30417297573763929e-05}},
    {.mass = 4.36624404335156298e-05,
     .position = {1.28943695621391310e+01, -1.51111514016986312e+01, -2.23307578892655734e-01},
     .velocity = {2.96460137564761618e-03, 2.37847173959480950e-03, -2.96589568540237556e-05}},
    {.mass = 5.15138902046611451e-05,
     .position = {1.53796971148509165e+01, -2.59193146099879641e+01, 1.79258772950371181e-01},
     .velocity = {2.68067772490389322e-03, 1.62824170038242295e-03, -9.51592254519715870e-05}},
};

bool nbody_add_solar_system(weft_world *world) {
    Body sun = {.mass = SOLAR_MASS, .radius = SOLAR_RADIUS};
    for (size_t i = 0; i < COUNT_OF(planets); i++) {
        Body planet = planets[i];
        planet.mass *= SOLAR_MASS;
        planet.radius = nbody_radius(planet.mass);
        for (size_t k = 0; k < 3; k++) planet.velocity[k] *= DAYS_A_YEAR;
        if (!add_orbiting(world, planet, &sun)) return false;
    }
    return nbody_add(world, sun);
}
