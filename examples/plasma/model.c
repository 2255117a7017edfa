/* Particle in cell. A frame pushes the electrons by the field on one mesh, deposits them on
 * another, and solves Poisson's equation for the next field.
 *
 * FFTW picks its code by the CPU and takes its sines from the C library. So this model, unlike the
 * others, may give other bits on another machine. */
#include "plasma.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

#define TURN 6.283185307179586
#define RIPPLE 1e-4 /* at the start */

typedef struct Density {
    double value;
} Density;

/* An electron's acceleration. To FFTW it is the complex number x + iy. */
typedef struct Field {
    double along[2];
} Field;

WEFT_MODULE(Electron, .fields = WEFT_FIELDS(WEFT_FIELD(Electron, at)));
WEFT_MODULE(Stream, .fields = WEFT_FIELDS(WEFT_FIELD(Stream, velocity)));
WEFT_MODULE(Plasma,
            .fields = WEFT_FIELDS(WEFT_FIELD(Plasma, electrons), WEFT_FIELD(Plasma, nodes)));
WEFT_STATIC_MODULE(Density, .fields = WEFT_FIELDS(WEFT_FIELD(Density, value)));
WEFT_STATIC_MODULE(Field, .fields = WEFT_FIELDS(WEFT_FIELD(Field, along)));

static void clear(weft_world *world, void *context) {
    (void)context;
    const size_t nodes = weft_resource(world, Plasma)->nodes;
    memset(weft_mesh(world, Density), 0, nodes * nodes * sizeof(Density));
}

static void push(weft_chunk *chunk) {
    const Field *fields = weft_sample(chunk, Field);
    Electron *electrons = weft_write(chunk, Electron);
    Stream *streams = weft_write(chunk, Stream);
    const double dt = chunk->dt;
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 2; k++) {
            streams[i].velocity[k] += fields[i].along[k] * dt;
            electrons[i].at[k] += streams[i].velocity[k] * dt;
        }
}

static void deposit(weft_chunk *chunk) {
    const Plasma plasma = *weft_read_resource(chunk, Plasma);
    const double charge = (double)(plasma.nodes * plasma.nodes) / (double)plasma.electrons;
    Density *amounts = weft_deposit(chunk, Density);
    for (size_t i = 0; i < chunk->count; i++) amounts[i].value = charge;
}

/* FFTW_MEASURE would choose a plan by the clock, and so change the bits from run to run. */
static void transform(Field *field, size_t nodes, int sign) {
    fftw_complex *values = (fftw_complex *)field;
    fftw_plan plan = fftw_plan_dft_2d((int)nodes, (int)nodes, values, values, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

static double wave_number(size_t index, size_t nodes) {
    return PLASMA_WAVE * (2 * index < nodes ? (double)index : (double)index - (double)nodes);
}

/* The field's divergence is the density less 1, so each wave is multiplied by (ky - i kx) / k^2.
 * The shortest waves have no direction, and are left out. */
static void solve(weft_world *world, void *context) {
    (void)context;
    const size_t nodes = weft_resource(world, Plasma)->nodes;
    const Density *density = weft_mesh(world, Density);
    Field *field = weft_mesh(world, Field);
    for (size_t i = 0; i < nodes * nodes; i++)
        field[i] = (Field){{density[i].value / (double)(nodes * nodes), 0}};
    transform(field, nodes, FFTW_FORWARD);
    for (size_t i = 0; i < nodes * nodes; i++) {
        const size_t x = i % nodes, y = i / nodes;
        const double kx = wave_number(x, nodes), ky = wave_number(y, nodes);
        const double scale =
            i == 0 || 2 * x == nodes || 2 * y == nodes ? 0 : 1 / (kx * kx + ky * ky);
        const double real = field[i].along[0] * scale, imaginary = field[i].along[1] * scale;
        field[i] = (Field){{ky * real + kx * imaginary, ky * imaginary - kx * real}};
    }
    transform(field, nodes, FFTW_BACKWARD);
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "clear", .exclusive = clear},
    {.name = "push", .run = push,
     .node = WEFT_NODE(WEFT_SAMPLES(Field), WEFT_WRITES(Electron), WEFT_WRITES(Stream))},
    {.name = "deposit", .run = deposit,
     .node = WEFT_NODE(WEFT_READS(Electron), WEFT_DEPOSITS(Density), WEFT_READS_RESOURCE(Plasma))},
    {.name = "solve", .exclusive = solve},
};
/* clang-format on */

typedef struct Squares {
    double sum;
} Squares;
WEFT_STATIC_MODULE(Squares, .reduction = WEFT_SUM, .fields = WEFT_FIELDS(WEFT_FIELD(Squares, sum)));

static void sum_squares(weft_chunk *chunk) {
    const Stream *streams = weft_read(chunk, Stream);
    Squares *squares = weft_partial(chunk, Squares);
    for (size_t i = 0; i < chunk->count; i++)
        for (size_t k = 0; k < 2; k++)
            squares->sum += streams[i].velocity[k] * streams[i].velocity[k];
}

weft_status plasma_measure(weft_world *world, plasma_report *report) {
    /* clang-format off */
    static const weft_system_desc over_electrons = {.name = "sum squares", .run = sum_squares,
        .node = WEFT_NODE(WEFT_READS(Stream), WEFT_REDUCES(Squares))};
    /* clang-format on */
    Squares squares;
    const weft_status status = weft_measure(world, &over_electrons, WEFT_TYPE(Squares), &squares);
    if (status != WEFT_OK) return status;
    const Plasma plasma = *weft_resource(world, Plasma);
    const Density *density = weft_mesh(world, Density);
    const Field *field = weft_mesh(world, Field);
    double field_squares = 0, wave[2] = {0};
    for (size_t i = 0; i < plasma.nodes * plasma.nodes; i++) {
        const double angle = TURN * (double)(i % plasma.nodes) / (double)plasma.nodes;
        for (size_t k = 0; k < 2; k++) field_squares += field[i].along[k] * field[i].along[k];
        wave[0] += (density[i].value - 1) * weft_cos(angle);
        wave[1] += (density[i].value - 1) * weft_sin(angle);
    }
    const double each = 1 / (double)(plasma.nodes * plasma.nodes);
    *report = (plasma_report){.kinetic_energy = squares.sum / 2 / (double)plasma.electrons,
                              .field_energy = field_squares / 2 * each,
                              .ripple = 2 * sqrt(wave[0] * wave[0] + wave[1] * wave[1]) * each};
    return WEFT_OK;
}

typedef struct start {
    weft_unit first;
    size_t side;
    double phase;
} start;

/* Both streams start on one square lattice, with a ripple whose phase is random. */
static void place(weft_chunk *chunk) {
    const start *from = chunk->context;
    const double spacing = PLASMA_EDGE / (double)from->side;
    Electron *electrons = weft_write(chunk, Electron);
    Stream *streams = weft_write(chunk, Stream);
    for (size_t i = 0; i < chunk->count; i++) {
        const size_t index = chunk->units[i] - from->first;
        const size_t column = index / 2 % from->side, row = index / 2 / from->side;
        const double x = ((double)column + 0.5) * spacing, y = ((double)row + 0.5) * spacing;
        const double shift = RIPPLE / PLASMA_WAVE * weft_sin(PLASMA_WAVE * x + from->phase);
        electrons[i] = (Electron){{x + shift, y}};
        streams[i] = (Stream){{index % 2 ? 1 : -1, 0}};
    }
}

static bool add_electrons(weft_world *world, size_t side) {
    weft_rng rng = weft_rng_seeded(weft_world_seed(world), 0);
    start from = {
        weft_spawn_many(world, 2 * side * side, WEFT_DEFAULT(Electron), WEFT_DEFAULT(Stream)), side,
        TURN * weft_rng_uniform(&rng)};
    /* clang-format off */
    const weft_system_desc placing = {.name = "place", .run = place, .context = &from,
        .node = WEFT_NODE(WEFT_WRITES(Electron), WEFT_WRITES(Stream))};
    /* clang-format on */
    return from.first && weft_run(world, &placing) == WEFT_OK;
}

bool plasma_set_up(weft_world *world, const plasma_desc *desc) {
    const size_t side = (size_t)round(sqrt((double)desc->electrons / 2)), nodes = desc->nodes;
    const weft_space space = {.position = WEFT_TYPE(Electron),
                              .kind = WEFT_KIND_F64,
                              .dimensions = 2,
                              .high = {PLASMA_EDGE, PLASMA_EDGE},
                              .wraps = {true, true},
                              .regions = {desc->regions, desc->regions}};
    const weft_mesh_desc density = {.mesh = WEFT_TYPE(Density), .nodes = {nodes, nodes}};
    const weft_mesh_desc field = {.mesh = WEFT_TYPE(Field), .nodes = {nodes, nodes}};
    if (weft_world_set_dt(world, desc->world.dt != 0 ? desc->world.dt : 0.1) != WEFT_OK ||
        weft_space_set(world, &space) != WEFT_OK || weft_mesh_add(world, &density) != WEFT_OK ||
        weft_mesh_add(world, &field) != WEFT_OK ||
        weft_resource_set(world, WEFT_VALUE(Plasma, {2 * side * side, nodes})) != WEFT_OK)
        return false;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    if (!add_electrons(world, side) || weft_run(world, &systems[2]) != WEFT_OK) return false;
    solve(world, NULL); /* the first push needs a field */
    return true;
}

weft_world *plasma_create(const plasma_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || plasma_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}
