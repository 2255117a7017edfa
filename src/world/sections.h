/* The kinds of state that every world has. Each is in the folder of its name. */
#ifndef WEFT_WORLD_SECTIONS_H
#define WEFT_WORLD_SECTIONS_H

#include "section/section.h"
#include "world/world.h"

extern const struct section weft__time_section, weft__units_section, weft__names_section,
    weft__resources_section, weft__systems_section, weft__mail_section, weft__timed_mail_section,
    weft__changes_section, weft__lists_section;

/* It compares their names too, so that it can say all that differs in the first such unit. */
bool weft__units_differ(const weft_world *a, const weft_world *b, FILE *out);

#endif
