/* A user's program that links weft::data. It leaves a checkpoint for the weft command. */
#include <weft/data.h>
#include <weft/weft.h>

typedef struct Mass {
    double kilograms;
} Mass;
WEFT_MODULE(Mass, .fields = WEFT_FIELDS(WEFT_FIELD(Mass, kilograms)));

int main(void) {
    const weft_node massive = WEFT_NODE(WEFT_READS(Mass));
    weft_world *world = weft_world_create(NULL);
    weft_unit copy;
    weft_spawn(world, WEFT_VALUE(Mass, {0.1}));
    const bool same = weft_export(world, &massive, "table.csv") == WEFT_OK &&
                      weft_import(world, &massive, "table.csv", &copy, NULL) == WEFT_OK &&
                      weft_peek(world, copy, Mass)->kilograms == 0.1 &&
                      weft_save(world, "table.weft") == WEFT_OK;
    weft_world_destroy(world);
    return same ? 0 : 1;
}
