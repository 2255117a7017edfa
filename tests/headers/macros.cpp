/* The typed macros give the same world in C++ as in C, and suit what only C++ has. */
#include "macros.c" // NOLINT(bugprone-suspicious-include): the same text, in the other language

/* Constructors run in order of definition, so this one sees Place only if Place needs none. */
static const bool place_was_complete = WEFT_TYPE(Place)->size == sizeof(Place);

WEFT_MODULE(Place, .fields = WEFT_FIELDS(WEFT_FIELD(Place, x), WEFT_FIELD(Place, y)));
WEFT_TAG(Marked);

namespace physics {
enum class Phase : int16_t { solid, liquid };
struct Mass {
    double kilograms = 3;
    Phase phase = Phase::liquid;
};
WEFT_MODULE(Mass, .fields = WEFT_FIELDS(WEFT_FIELD(Mass, kilograms), WEFT_FIELD(Mass, phase)));
} // namespace physics

static void check_namespaces_and_member_defaults() {
    weft_world *world = weft_world_create(nullptr);
    const weft_unit plain = weft_spawn(world, WEFT_DEFAULT(physics::Mass));
    const weft_unit heavy = weft_spawn(world, WEFT_VALUE(physics::Mass, {.kilograms = 9}));
    CHECK(weft_peek(world, plain, physics::Mass)->kilograms == 3);
    CHECK(weft_peek(world, heavy, physics::Mass)->kilograms == 9);
    CHECK(WEFT_TYPE(physics::Mass)->fields[1].kind == WEFT_KIND_I16);
    weft_world_destroy(world);
}

int main() {
    CHECK(place_was_complete);
    CHECK(check_macros_in_cpp() == check_macros_in_c());
    check_namespaces_and_member_defaults();
}
