/* Two cold streams of electrons that pass through each other, in a periodic square of fixed ions.
 * The plasma frequency, the mean density and the streams' speed are 1. */
#ifndef WEFT_EXAMPLES_PLASMA_PLASMA_H
#define WEFT_EXAMPLES_PLASMA_PLASMA_H

#include <weft/weft.h>

/* The box holds one wave of the number that grows fastest, which is sqrt(3/8). */
#define PLASMA_WAVE 0.61237243569579452
#define PLASMA_EDGE (6.283185307179586 / PLASMA_WAVE)

typedef struct plasma_desc {
    weft_world_desc world; /* dt 0: 0.1 */
    size_t electrons;      /* rounded to twice a square */
    size_t nodes;          /* along each edge of the mesh */
    unsigned regions;      /* along each axis. 0: none */
} plasma_desc;

typedef struct Electron {
    double at[2];
} Electron;

typedef struct Stream {
    double velocity[2];
} Stream;

/* A resource. */
typedef struct Plasma {
    uint64_t electrons, nodes;
} Plasma;

WEFT_DECLARE(Electron);
WEFT_DECLARE(Stream);
WEFT_DECLARE(Plasma);

typedef struct plasma_report {
    double kinetic_energy, field_energy; /* an electron */
    double ripple;                       /* the amplitude of that wave, in the density */
} plasma_report;

/* NULL on failure, which is logged. Disabling its system "solve" freezes the field. FFTW makes
 * plans on one thread at a time, so create and step all such worlds from one. */
weft_world *plasma_create(const plasma_desc *desc);
/* The same in an empty world, which ranks may share. Of `desc->world` it takes only dt. */
bool plasma_set_up(weft_world *world, const plasma_desc *desc);
/* Changes no result. */
weft_status plasma_measure(weft_world *world, plasma_report *report);

#endif
