/* A user's C++ program that links weft::json. */
#include <weft/json.h>
#include <weft/weft.h>

#include <cstring>

struct Mass {
    double kilograms;
};
WEFT_MODULE(Mass, .fields = WEFT_FIELDS(WEFT_FIELD(Mass, kilograms)));

int main() {
    const char *scene = R"({"units": [{"name": "a", "modules": {"Mass": {"kilograms": 2}}}]})";
    weft_world *world = weft_world_create(nullptr);
    weft_spawn(world, WEFT_VALUE(Mass, {1}));
    const bool loaded = weft_json_parse(world, scene, std::strlen(scene), nullptr) == WEFT_OK &&
                        weft_peek(world, weft_find(world, "a"), Mass)->kilograms == 2;
    weft_world_destroy(world);
    return loaded ? 0 : 1;
}
