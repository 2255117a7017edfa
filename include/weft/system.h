/** @file
 * Systems. */
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include <weft/chunk.h>
#include <weft/node.h>
#include <weft/status.h>

WEFT_BEGIN_

/** Systems take effect in order of (phase, priority, addition). A sync point ends each phase. */
struct weft_system_desc {
    const char *name; /**< required, and unique in the world */
    weft_node node;   /**< with no term that selects units, `run` is called once, with count 0 */
    void (*run)(weft_chunk *chunk);
    /** Instead of `node` and `run`: called alone on the stepping thread, after a sync point of its
     * own. It may make immediate calls. */
    void (*exclusive)(weft_world *world, void *context);
    void *context;
    void (*release)(void *context); /**< when the system is removed or the world destroyed */
    const char *group;              /**< not NULL: runs only in weft_run_group */
    int phase, priority;
    unsigned every; /**< only in frames where frame % every == 0. 0: every frame */
    /** At most this many rows a chunk. It is rounded down to a power of two, and capped at a block
     * of the table: 8192 rows, or fewer if they have 64 bytes or more. 0: automatic */
    size_t grain;
    bool spawns; /**< it calls weft_cmd_spawn */
    bool serial; /**< chunks run in order on the stepping thread, after earlier serial systems */
    /** It runs on the roots of weft_parent, then on their children, and so on, each depth in
     * parallel. A row's end 0 is its parent, so it may write T and read the parent's new T by
     * WEFT_READS_ENDS. WEFT_LINKS(weft_parent) leaves out the units that lack that module. A
     * chunk's rows need not be neighbours, and `first` counts the rows in the order of the run. */
    bool parents_first;
};

/** Called in an exclusive system, this and the next two leave the frame or group that is running
 * as it is. */
weft_status weft_system_add(weft_world *world, const weft_system_desc *desc);
weft_status weft_system_remove(weft_world *world, const char *name);
weft_status weft_system_enable(weft_world *world, const char *name, bool enabled);

/** weft_fail for an exclusive system: when it returns, its frame or group ends with WEFT_FAILED. */
void weft_world_fail(weft_world *world, const char *message);

/** An immediate call that runs one system now, in parallel, and applies its commands. Time does
 * not advance. The system is not added, so its name need not be unique, and `release`, `group`
 * and `every` are not used. */
weft_status weft_run(weft_world *world, const weft_system_desc *desc);
/** weft_run for a system that reduces `module`. The total goes to the caller, not into the world,
 * so a system that does nothing else changes no result. On failure `total` is unchanged. */
weft_status weft_measure(weft_world *world, const weft_system_desc *desc, const weft_module *module,
                         void *total);
/** weft_run for a group: substeps, solver iterations, conditional work. `dt` 0: the world's. */
weft_status weft_run_group(weft_world *world, const char *group, double dt);

WEFT_END_

#endif
