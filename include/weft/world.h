/** @file
 * The World, and the resources that it holds. */
#ifndef WEFT_WORLD_H
#define WEFT_WORLD_H

#include <weft/jobs.h>
#include <weft/module.h>

WEFT_BEGIN_

typedef struct weft_world_desc {
    const char *name;
    double dt;        /**< simulated seconds a frame. 0: 0.016 */
    uint64_t seed;    /**< of weft_rng_for */
    unsigned threads; /**< of the world's own pool */
    weft_pool *pool;  /**< or a pool to share, which must outlive the world */
    weft_allocator allocator;
    /** Hears of each failure at once, from any thread, except a look-up that finds nothing.
     * Notices, such as a field that weft_load dropped, come with WEFT_OK. NULL: stderr.
     * If a call that it makes fails, that goes to stderr too. */
    void (*log)(weft_status status, const char *message, void *context);
    void *log_context;
} weft_world_desc;

/** `desc` may be NULL. Descriptions and their strings are copied, here and everywhere. */
weft_world *weft_world_create(const weft_world_desc *desc);
/** Destroys the units, then the systems, then the resources. NULL is fine. */
void weft_world_destroy(weft_world *world);
/** Gives spare memory back, between frames. Until then each table keeps the memory of its peak
 * size. It changes no result. */
weft_status weft_world_trim(weft_world *world);
/** "" if it was given none. */
const char *weft_world_name(const weft_world *world);
weft_pool *weft_world_pool(weft_world *world);
double weft_world_dt(const weft_world *world);
/** How many processes share the world, and which of them this is: see <weft/mpi.h>. Otherwise 1 and
 * 0. Print and write your own files on rank 0 alone. */
unsigned weft_world_ranks(const weft_world *world);
unsigned weft_world_rank(const weft_world *world);
/** An immediate call, from the next frame on. Time goes on from where it is, without drift. */
weft_status weft_world_set_dt(weft_world *world, double dt);
uint64_t weft_world_seed(const weft_world *world);
/** An immediate call, for replicas of one checkpoint. */
weft_status weft_world_set_seed(weft_world *world, uint64_t seed);
/** The instructions of its inner loops: "avx512", "avx2", "sse2" or "portable". They are the best
 * that the CPU has, up to those that $WEFT_VECTORS names. All give the same bits. */
const char *weft_world_vectors(const weft_world *world);

typedef struct weft_stats {
    uint64_t frames; /**< completed */
    double time;     /**< the sum of their dt */
    size_t units, bytes;
    uint64_t commands_applied, commands_skipped; /**< since the world was made */
    uint64_t frames_dropped;                     /**< by the catch-up limit */
    /** Since the world was made: to living units that no enabled receiver of their type selects, or
     * to WEFT_EVERYONE with no enabled receiver. */
    uint64_t messages_unmatched;
} weft_stats;

weft_stats weft_world_stats(const weft_world *world);

/** Makes a module type known before its first use, so that files can name it and its start system
 * can be disabled. Any call that names a type does the same, even if it then fails. */
weft_status weft_world_learn(weft_world *world, const weft_module *module);
/** Fills at most `capacity` entries, in order of name, and returns how many types it knows. */
size_t weft_world_modules(const weft_world *world, const weft_module **out, size_t capacity);

/** A resource is a module that the world itself holds, once. Its address never changes. Adding a
 * system that declares one creates it, with its default value, if it is not there. */
weft_status weft_resource_set(weft_world *world, weft_value value);
/** NULL if the world does not hold it. */
void *weft_resource_raw(weft_world *world, const weft_module *module);
#define weft_resource(world, T) ((T *)weft_resource_raw(world, WEFT_TYPE(T)))
/** Fills at most `capacity` entries, in order of name, and returns how many resources it holds. */
size_t weft_resources(const weft_world *world, const weft_module **out, size_t capacity);

WEFT_END_

#endif
