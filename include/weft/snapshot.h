/** @file
 * Checkpoints on disk and snapshots in memory, between frames.
 *
 * Loading or restoring replaces the world's state: all that is hashed, with dt, the seed, the
 * grids' contents and which systems are enabled. It keeps the world's systems, states and resource
 * addresses, and calls no observer. The world then continues bit for bit as the saved one does.
 * On failure the world is unchanged. */
#ifndef WEFT_SNAPSHOT_H
#define WEFT_SNAPSHOT_H

#include <weft/module.h>
#include <weft/status.h>

WEFT_BEGIN_

/** Modules are matched by name, among these and those that the world knows. */
typedef struct weft_load_desc {
    const weft_module *const *modules;
    size_t count;
} weft_load_desc;

/** Replaces the file in one step, so that a crash or a full disk leaves the old one whole. */
weft_status weft_save(const weft_world *world, const char *path);
/** `desc` may be NULL. Fields are matched by name: new ones take their defaults, and the log hears
 * of those that are dropped, and of a grid with another radius or period. A missing module or state
 * is WEFT_NOT_FOUND, as is a missing system that had unread messages. A module that has changed in
 * any other way is WEFT_INVALID. */
weft_status weft_load(weft_world *world, const char *path, const weft_load_desc *desc);

/** It may outlive its world, but not the world's allocator or module types. */
typedef struct weft_snapshot weft_snapshot;

weft_snapshot *weft_snapshot_take(const weft_world *world);
/** Takes a snapshot into an old one's memory, as rollback does in every frame. On failure the old
 * one is unchanged. */
weft_status weft_snapshot_retake(weft_snapshot *snapshot, const weft_world *world);
/** Any number of times, and into any world that has the same systems. */
weft_status weft_snapshot_restore(weft_world *world, const weft_snapshot *snapshot);
/** The memory that it holds. */
size_t weft_snapshot_bytes(const weft_snapshot *snapshot);
/** NULL is fine. */
void weft_snapshot_destroy(weft_snapshot *snapshot);

WEFT_END_

#endif
