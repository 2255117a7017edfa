/* Hosts that run tasks inline, late, one by one, or each on a thread, and a host's pool itself. */
#include "checks.h"
#include "simple.h"

#include "harness/check.h"
#include "harness/ledger.h"

#include <dirent.h>
#include <string.h>

static size_t threads_of_process(void) {
    DIR *folder = opendir("/proc/self/task");
    CHECK(folder, "the threads cannot be listed");
    size_t count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void check_that_no_thread_starts(void) {
    const size_t before = threads_of_process();
    weft_pool *pool =
        weft_pool_create(&(weft_pool_desc){.threads = 64, .pin = true, .host = late_host});
    CHECK(weft_pool_threads(pool) == 64, "%s", weft_last_error());
    CHECK(threads_of_process() == before, "the pool has started threads");
    weft_pool_destroy(pool);
}

static void check_that_half_a_host_is_refused(void) {
    const weft_host halves[] = {{.enqueue = late_host.enqueue}, {.finish = late_host.finish}};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        CHECK(!weft_pool_create(&(weft_pool_desc){.host = halves[i]}) &&
                  weft_last_status() == WEFT_INVALID && strstr(weft_last_error(), "finish"),
              "%s", weft_last_error());
}

static void fail_each_allocation(void) {
    weft_pool *pool = NULL;
    for (size_t spared = 0; !pool; spared++) {
        struct ledger ledger = {0};
        ledger_fail(&ledger, spared, 1);
        pool = weft_pool_create(&(weft_pool_desc){
            .threads = 3, .allocator = ledger_allocator(&ledger), .host = late_host});
        CHECK(pool ? spared > 0 : weft_last_status() == WEFT_NO_MEMORY, "%s", weft_last_error());
        weft_pool_destroy(pool);
        ledger_check_empty(&ledger);
    }
}

int main(void) {
    check_that_no_thread_starts();
    check_that_half_a_host_is_refused();
    fail_each_allocation();
    check_context("a host that runs tasks inline");
    check_host(inline_host, false);
    check_context("a host that runs tasks late");
    check_host(late_host, false);
    check_context("a host that runs tasks one by one");
    check_host(one_by_one_host, false);
    check_context("a host with a thread for each task");
    check_host(threaded_host, true);
    return 0;
}
