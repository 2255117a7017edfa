/* Flat C's part in the whole simulations. */
#include "contestants/contestant.h"

static const struct twin *twin_of(const struct scene *scene) {
    static const struct twin *const twins[] = {
        [MODEL_LJ] = &twin_lj,           [MODEL_DAM] = &twin_dam,
        [MODEL_GRAINS] = &twin_grains,   [MODEL_PLASMA] = &twin_plasma,
        [MODEL_POLYMER] = &twin_polymer, [MODEL_EPIDEMIC] = &twin_epidemic};
    return twins[scene->simulation.model];
}

static void *create(const struct setup *setup) {
    const struct simulation *simulation = &setup->scene->simulation;
    const size_t size = simulation_size(simulation, setup->units);
    const struct variant variant = simulation_variant(simulation, setup->units);
    return twin_of(setup->scene)->create(size, &variant, setup->threads);
}

struct entry enter_twin(const struct scene *scene) {
    const struct twin *twin = twin_of(scene);
    return (struct entry){
        .create = create, .frame = twin->step, .measure = twin->measure, .destroy = twin->destroy};
}
