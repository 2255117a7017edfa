/* A user's program, itself built without fast math. Weft must still know a NaN, and loading it must
 * not make the process flush denormals to zero. */
#include <weft/json.h>
#include <weft/weft.h>

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct Mass {
    double kilograms;
} Mass;
WEFT_MODULE(Mass, .fields = WEFT_FIELDS(WEFT_FIELD(Mass, kilograms)));

int main(void) {
    volatile double least = DBL_MIN;
    least /= 4;
    if (least == 0 || weft_world_create(&(weft_world_desc){.dt = NAN})) return 1;

    char scene[256] = "";
    weft_world *world = weft_world_create(NULL);
    weft_spawn(world, WEFT_VALUE(Mass, {INFINITY}));
    FILE *out = fmemopen(scene, sizeof scene, "w");
    weft_json_print(world, out);
    fclose(out);
    weft_world_destroy(world);
    return strstr(scene, "\"inf\"") ? 0 : 1;
}
