#include "scenes/simulations.h"

#include "support.h"

#include <math.h>

size_t simulation_size(const struct simulation *simulation, size_t units) {
    switch (simulation->model) {
    case MODEL_LJ: return larger((size_t)round(cbrt((double)units / 4)), 3); /* cells on an edge */
    case MODEL_POLYMER: return larger(units / CHAIN_LENGTH, 4);              /* chains */
    default: return units;
    }
}

struct variant simulation_variant(const struct simulation *simulation, size_t units) {
    struct variant variant = simulation->variant;
    variant.nodes = smaller(variant.nodes, (size_t)round(sqrt((double)units / 2)));
    return variant;
}

const char *simulation_reading(const struct simulation *simulation, size_t index) {
    static const char *const names[][MOST_READINGS + 1] = {
        [MODEL_LJ] = {"pair_energy", "kinetic_energy", "virial", "temperature", "pressure"},
        [MODEL_DAM] = {"front", "height", "kinetic_energy", "pressure", "dt"},
        [MODEL_GRAINS] = {"grains", "mass", "momentum", "kinetic_energy", "contacts"},
        [MODEL_PLASMA] = {"kinetic_energy", "field_energy", "ripple"},
        [MODEL_POLYMER] = {"temperature", "pressure", "density", "bond_length", "alignment"},
        [MODEL_EPIDEMIC] = {"people", "infectious", "recovered"}};
    return names[simulation->model][index];
}
