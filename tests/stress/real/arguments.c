/* Turning an action's numbers into values and names. */
#include "real/real.h"

#include <stdlib.h>

void arguments_add(struct arguments *arguments, const struct type *type, const uint64_t *number) {
    const size_t at = arguments->count++;
    void *data = number && type->form != FORM_TAG ? arguments->storage[at].bytes : NULL;
    if (data) value_make(type, data, *number);
    arguments->values[at] = (weft_value){&type->module, data};
    arguments->types[at] = type;
}

void arguments_make(struct arguments *arguments, const struct plan *plan,
                    const struct action *action) {
    const enum verb verb = action->verb;
    const bool has_one = verb == ADD || verb == SET || verb == SEND || verb == SET_RESOURCE;
    const uint32_t types = has_one ? BIT(action->type) : action->types;
    arguments->count = 0;
    for (unsigned i = 0; i < TYPES; i++) {
        const unsigned type = (i + action->type) % TYPES; /* in no particular order */
        if (!(types & BIT(type))) continue;
        const uint64_t number = action_number(plan, action, type);
        arguments_add(arguments, &plan->types[type],
                      action_takes_default(action, type) ? NULL : &number);
    }
}

void arguments_release(struct arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->values[i].data)
            value_release(arguments->types[i], arguments->storage[i].bytes);
}

/* The next call overwrites it, so the library must copy what it keeps. */
const char *label(unsigned number) {
    static _Thread_local char name[64];
    snprintf(name, sizeof name, "%0*u", (int)number, number);
    return number ? name : NULL;
}

unsigned label_number(const char *name) {
    return name ? (unsigned)strtoul(name, NULL, 10) : 0;
}
