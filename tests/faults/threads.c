/* Fails each thread creation in turn. The linker routes Weft's pthread calls through here. */
#include "harness/check.h"
#include "harness/ledger.h"

#include <weft/weft.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { THREADS = 9 };

static unsigned allowed, running;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(pthread_join) __real_pthread_join, __wrap_pthread_join;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    if (running == allowed) return EAGAIN;
    running++;
    return __real_pthread_create(thread, attributes, run, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    running--;
    return __real_pthread_join(thread, result);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void hear(weft_status status, const char *message, void *context) {
    (void)message;
    *(weft_status *)context = status;
}

static void check_refusal(const void *made, const struct ledger *ledger) {
    CHECK(!made && weft_last_status() == WEFT_NO_MEMORY && strstr(weft_last_error(), "threads"),
          "%s", weft_last_error());
    CHECK(running == 0, "%u threads were left running", running);
    ledger_check_empty(ledger);
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    CHECK(!sigismember(&blocked, SIGINT), "the caller's signals were left blocked");
}

int main(void) {
    struct ledger ledger = {0};
    weft_status logged = WEFT_OK;
    const weft_pool_desc pool = {.threads = THREADS, .allocator = ledger_allocator(&ledger)};
    const weft_world_desc desc = {
        .threads = THREADS, .allocator = pool.allocator, .log = hear, .log_context = &logged};
    for (allowed = 0; allowed < THREADS - 1; allowed++) {
        check_context("a run that can start %u threads", allowed);
        check_refusal(weft_pool_create(&pool), &ledger);
        logged = WEFT_OK;
        check_refusal(weft_world_create(&desc), &ledger);
        CHECK(logged == WEFT_NO_MEMORY, "the failure was not logged");
    }

    weft_world *world = weft_world_create(&desc);
    CHECK(running == THREADS - 1, "the world has %u workers", running);
    CHECK_OK(weft_step(world));
    weft_world_destroy(world);
    CHECK(running == 0, "%u threads were left running", running);
    ledger_check_empty(&ledger);
    return 0;
}
