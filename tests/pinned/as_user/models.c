/* Prints the hashes of the examples' models after some frames, for ./dev machines to compare.
 * plasma is left out, since FFTW differs between machines. */
#include "harness/check.h"

#include "dam/dam.h"
#include "epidemic/epidemic.h"
#include "flock/flock.h"
#include "grains/grains.h"
#include "lj/lj.h"
#include "nbody/nbody.h"
#include "polymer/polymer.h"
#include "wolves/wolves.h"

#include <inttypes.h>

static void print_hash(const char *name, weft_world *world) {
    CHECK(world, "%s: %s", name, weft_last_error());
    for (int frame = 0; frame < 30; frame++) CHECK_OK(weft_step(world));
    printf("%-8s %016" PRIx64 "\n", name, weft_world_hash(world));
    weft_world_destroy(world);
}

int main(void) {
    weft_world *disc = nbody_create(&(weft_world_desc){0});
    CHECK(disc && nbody_add_disc(disc, 300, 1), "%s", weft_last_error());
    print_hash("nbody", disc);
    print_hash("dam", dam_create(&(dam_desc){.drops = 500}));
    print_hash("epidemic", epidemic_create(&(epidemic_desc){.people = 2500, .spread = 4}));
    print_hash("flock", flock_create(&(flock_desc){.birds = 500}));
    print_hash("grains", grains_create(&(grains_desc){.grains = 500}));
    print_hash("lj", lj_create(&(lj_desc){.cells = 4}));
    print_hash("polymer", polymer_create(&(polymer_desc){
                              .melt = {.chains = 5, .length = 100, .stiffness = 1.5}}));
    print_hash("wolves", wolves_create(&(wolves_desc){.animals = 2000}));
    return 0;
}
