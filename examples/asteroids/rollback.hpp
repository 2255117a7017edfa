/* Rollback: the game never waits for an input. It guesses that a silent player holds the same keys,
 * and when a late input proves that wrong, it goes back to that frame and plays on again. */
#ifndef WEFT_EXAMPLES_ASTEROIDS_ROLLBACK_HPP
#define WEFT_EXAMPLES_ASTEROIDS_ROLLBACK_HPP

#include "asteroids.hpp"

#include <algorithm>
#include <bitset>
#include <vector>

namespace asteroids {

struct input {
    uint64_t frame;
    uint32_t seat;
    uint8_t keys;
};

/* Between frames, call `receive` for each input that has come, in any order, and then `prepare`. */
class rollback {
  public:
    uint64_t rollbacks = 0, frames_replayed = 0;

    /* An input may be up to `most_late` frames late, and none is for a frame before this one. */
    rollback(weft::world_ref world, size_t most_late)
        : world_(world), history_(most_late + 1), first_(next_frame()), stale_from_(first_) {}

    void receive(const input &given) {
        const uint64_t now = next_frame();
        if (given.frame < first_ || given.frame > now || now - given.frame >= history_.size())
            throw std::out_of_range("an input is early, or too late to go back for");
        record &then = record_of(given.frame);
        then.known.set(given.seat);
        if (std::exchange(then.controls.keys[given.seat], given.keys) != given.keys)
            stale_from_ = std::min(stale_from_, given.frame);
    }

    /* Leaves the world at the same frame, as the inputs so far would have it, ready to step. */
    void prepare() {
        const uint64_t now = next_frame();
        if (stale_from_ < now) {
            record_of(stale_from_).start.restore(world_);
            rollbacks++;
            frames_replayed += now - stale_from_;
        }
        for (uint64_t frame = stale_from_; frame < now; frame++) {
            begin(frame);
            world_.step();
        }
        begin(now);
        stale_from_ = now + 1;
    }

  private:
    struct record {
        uint64_t frame = UINT64_MAX;
        Controls controls{};
        std::bitset<most_players> known; /* the other keys are guesses */
        weft::snapshot start;
    };

    uint64_t next_frame() const {
        return weft_world_stats(world_).frames;
    }

    /* A new frame takes over the oldest record, and the memory of its snapshot. */
    record &record_of(uint64_t frame) {
        record &found = history_[frame % history_.size()];
        if (std::exchange(found.frame, frame) != frame) found.known.reset();
        return found;
    }

    /* The world holds the keys of the frame before, which are the guess. */
    void begin(uint64_t frame) {
        record &next = record_of(frame);
        Controls &controls = *world_.resource<Controls>();
        for (uint32_t seat = 0; seat < most_players; seat++)
            if (next.known[seat]) controls.keys[seat] = next.controls.keys[seat];
        next.controls = controls;
        next.start.take(world_);
    }

    weft::world_ref world_;
    std::vector<record> history_;
    uint64_t first_;
    uint64_t stale_from_; /* the first frame that has yet to be prepared with the present inputs */
};

} // namespace asteroids

#endif
