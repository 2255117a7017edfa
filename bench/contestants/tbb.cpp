// Flat arrays on oneTBB's threads.
extern "C" {
#include "contestants/flat.h"
}

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include <algorithm>

const char version_of_tbb[] = TBB_VERSION_STRING;

namespace {

// oneTBB starts no more threads than there are CPUs.
void *start(unsigned threads) {
    return new tbb::task_arena(
        std::min(static_cast<int>(threads), tbb::this_task_arena::max_concurrency()));
}

// The static partitioner is the one for balanced work; it also keeps rows on the same thread.
void run(void *threads, const ranges *work) {
    const tbb::blocked_range<size_t> all(0, work->count, work->grain);
    const auto body = [work](const tbb::blocked_range<size_t> &range) {
        work->run(range.begin(), range.end(), work->context);
    };
    static_cast<tbb::task_arena *>(threads)->execute([&] {
        if (work->uneven)
            tbb::parallel_for(all, body, tbb::simple_partitioner());
        else
            tbb::parallel_for(all, body, tbb::static_partitioner());
    });
}

void stop(void *threads) {
    delete static_cast<tbb::task_arena *>(threads);
}

void *create(const setup *wanted) {
    static const team team_tbb = {start, run, stop};
    return flat_create(wanted, &team_tbb);
}

} // namespace

entry enter_tbb(const scene *played) {
    return flat_entry(played, create);
}
