/** @file
 * Scenes: a world's units and resources as JSON, for people to read and write. Link weft::json.
 *
 * Make these calls between frames. A scene holds names, states and the fields of modules. It does
 * not hold ids, time or messages: to continue a run, use weft_save. */
#ifndef WEFT_JSON_H
#define WEFT_JSON_H

#include <weft/module.h>
#include <weft/status.h>

#include <stdio.h>

WEFT_BEGIN_

/** Bytes of text that can be read as one scene. More is WEFT_LIMIT. */
#define WEFT_MAX_SCENE_SIZE 536870912

typedef struct weft_json_desc {
    /** Modules are matched by name, among these and those that the world knows. */
    const weft_module *const *modules;
    size_t count;
    /** A unit of the scene whose name is taken changes that unit, and only in what the scene gives;
     * likewise a resource. False: a taken name is WEFT_DUPLICATE, and resources are replaced. */
    bool overlay;
} weft_json_desc;

/** Replaces the file in one step, so that a crash or a full disk leaves the old one whole. A module
 * that has a `destroy` hook, and neither fields nor `save` and `load`, is WEFT_INVALID. So is a
 * link whose ends are not fields of WEFT_KIND_UNIT. */
weft_status weft_json_save(weft_world *world, const char *path);
/** The same text, to a stream. */
weft_status weft_json_print(weft_world *world, FILE *out);

/** Adds a scene to the world. `desc` may be NULL. Text that is not JSON is WEFT_CORRUPT; an unknown
 * module, field, state or unit is WEFT_NOT_FOUND; a value of the wrong type is WEFT_INVALID. The
 * message gives the place in the file, and the world is unchanged. If an observer of the
 * change fails, the change stands and the call returns that failure. */
weft_status weft_json_load(weft_world *world, const char *path, const weft_json_desc *desc);
/** The same from `size` bytes of text. */
weft_status weft_json_parse(weft_world *world, const char *text, size_t size,
                            const weft_json_desc *desc);

WEFT_END_

#endif
