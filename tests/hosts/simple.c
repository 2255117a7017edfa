#include "simple.h"

#include "harness/check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct task {
    void (*run)(void *argument);
    void *argument;
    bool has_thread;
    pthread_t thread;
};

static void *run_now(void (*run)(void *argument), void *argument, void *context) {
    (void)context;
    run(argument);
    return NULL;
}

static void *put_off(void (*run)(void *argument), void *argument, void *context) {
    (void)context;
    struct task *task = checked_calloc(1, sizeof *task);
    *task = (struct task){.run = run, .argument = argument};
    return task;
}

static void *run_task(void *argument) {
    const struct task *task = argument;
    task->run(task->argument);
    return NULL;
}

static void *start_thread(void (*run)(void *argument), void *argument, void *context) {
    struct task *task = put_off(run, argument, context);
    task->has_thread = true;
    CHECK(pthread_create(&task->thread, NULL, run_task, task) == 0, "no thread");
    return task;
}

static void finish(void *handle, void *context) {
    (void)context;
    struct task *task = handle;
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    else
        run_task(task);
    free(task);
}

static atomic_flag busy = ATOMIC_FLAG_INIT;

static void *start_only_thread(void (*run)(void *argument), void *argument, void *context) {
    return (atomic_flag_test_and_set(&busy) ? put_off : start_thread)(run, argument, context);
}

static void finish_only_thread(void *handle, void *context) {
    const bool had_thread = ((struct task *)handle)->has_thread;
    finish(handle, context);
    if (had_thread) atomic_flag_clear(&busy);
}

const weft_host inline_host = {run_now, finish, NULL};
const weft_host late_host = {put_off, finish, NULL};
const weft_host threaded_host = {start_thread, finish, NULL};
const weft_host one_by_one_host = {start_only_thread, finish_only_thread, NULL};
