/* Stands in for the players and their network. The keys are scripted from the world's seed, and
 * each input is delayed by a random number of frames, so that they also come out of order. */
#ifndef WEFT_EXAMPLES_ASTEROIDS_NETWORK_HPP
#define WEFT_EXAMPLES_ASTEROIDS_NETWORK_HPP

#include "rollback.hpp"

namespace asteroids {

class network {
  public:
    /* No input is more than `lag` frames late. */
    network(weft::world_ref world, uint64_t lag)
        : world_(world), lag_(lag), unsent_(weft_world_stats(world).frames) {}

    /* Hands over the inputs that have arrived by now, or with `all`, those on their way too. */
    void deliver(rollback &to, bool all) {
        const uint64_t now = weft_world_stats(world_).frames;
        for (; unsent_ <= now; unsent_++)
            for (uint32_t seat = 0; seat < world_.resource<Field>()->players; seat++)
                send(unsent_, seat);
        const auto arrived = [=](const packet &sent) { return all || sent.arrival <= now; };
        for (const packet &sent : on_the_way_)
            if (arrived(sent)) to.receive(sent.content);
        std::erase_if(on_the_way_, arrived);
    }

  private:
    struct packet {
        uint64_t arrival;
        input content;
    };

    /* Each player changes keys every 20 frames, and they take turns to. */
    void send(uint64_t frame, uint32_t seat) {
        static constexpr uint8_t moves[] = {thrust, thrust, thrust | left, thrust | right, left};
        const uint64_t seed = weft_world_seed(world_), spell = (frame + 7 * uint64_t{seat}) / 20;
        weft_rng hand = weft_rng_seeded(seed + 1, spell * most_players + seat);
        weft_rng wire = weft_rng_seeded(seed + 2, frame * most_players + seat);
        on_the_way_.push_back({frame + weft_rng_below(&wire, lag_ + 1),
                               {frame, seat, moves[weft_rng_below(&hand, std::size(moves))]}});
    }

    weft::world_ref world_;
    uint64_t lag_, unsent_;
    std::vector<packet> on_the_way_;
};

} // namespace asteroids

#endif
