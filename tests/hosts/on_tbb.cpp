/* oneTBB as the host. */
#include "checks.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

static void *enqueue(void (*task)(void *argument), void *argument, void *) {
    auto *group = new tbb::task_group;
    group->run([=] { task(argument); });
    return group;
}

static void finish(void *handle, void *) {
    auto *group = static_cast<tbb::task_group *>(handle);
    group->wait();
    delete group;
}

int main() {
    /* So that it has that many threads even on fewer CPUs. */
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, HOST_THREADS);
    tbb::task_arena(HOST_THREADS).execute([] { check_host({enqueue, finish, nullptr}, true); });
}
