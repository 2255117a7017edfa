/* The tests of <weft/weft.hpp> and its example. They are one translation unit, since each costs
 * seconds to compile. The argument is a file to save to. */
#include "boxes.hpp"
#include "systems.hpp"

#ifdef WITH_ASTEROIDS
#include "game.hpp"
#endif

/* Relaxed, so that they make no ordering that would hide a race. */
void *operator new(size_t size) {
    if (heap.spared.fetch_sub(1, std::memory_order_relaxed) == 0) throw std::bad_alloc();
    void *memory = std::malloc(size + 1);
    CHECK(memory);
    heap.blocks.fetch_add(1, std::memory_order_relaxed);
    return memory;
}

void operator delete(void *memory) noexcept {
    if (memory) heap.blocks.fetch_sub(1, std::memory_order_relaxed);
    std::free(memory);
}

void operator delete(void *memory, size_t) noexcept {
    operator delete(memory);
}

int main(int argc, char **argv) try {
    CHECK(argc == 2);
    types::test();
    const long blocks = heap.blocks;
    systems::test();
    CHECK(heap.blocks == blocks); /* the lambdas went with their worlds */
    boxes::test(argv[1]);
#ifdef WITH_ASTEROIDS
    game::test();
#endif
} catch (const std::exception &error) {
    check_failed(__FILE__, __LINE__, error.what());
} catch (...) {
    check_failed(__FILE__, __LINE__, "an exception left a system");
}
