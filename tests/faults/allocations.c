/* Fails each allocation of a script in turn: allocations sample|lattice|reordering|fleet THREADS
 * once|onwards */
#include "faults/fleet.h"
#include "faults/lattice.h"
#include "harness/check.h"
#include "harness/ledger.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static struct ledger ledger;
static atomic_size_t complaints; /* of WEFT_NO_MEMORY, to the log */

/* The hooks' allocations, and jansson's, take their turns to fail too. */
static bool ask_the_ledger(void) {
    const weft_allocator allocator = ledger_allocator(&ledger);
    void *memory = allocator.allocate(allocator.context, 1, 1);
    if (memory) allocator.release(allocator.context, memory, 1, 1);
    return memory != NULL;
}

static void *allocate_for_jansson(size_t size) {
    if (ask_the_ledger()) return malloc(size);
    errno = ENOMEM;
    return NULL;
}

static void hear(weft_status status, const char *message, void *context) {
    (void)message, (void)context;
    count_up(&complaints, status != WEFT_OK);
}

static uint64_t hash_of(const struct rig *rig) {
    return rig->world ? weft_world_hash(rig->world) : 0;
}

/* What a call does when nothing fails. */
struct outcome {
    uint64_t before, after;
};

static void check_failure(struct rig *rig, weft_status status, const struct outcome *expected) {
    /* The sample's exclusive system passes a failure on as WEFT_FAILED, and a `load` hook cannot
     * say why it refuses. */
    const char *message = weft_last_error();
    CHECK(status == WEFT_NO_MEMORY || (status == WEFT_FAILED && strstr(message, "memory")) ||
              strstr(message, "load hook"),
          "the status is %s: %s", weft_status_name(status), message);
    CHECK(!rig->world || count_of(&complaints) > 0, "the failure was not logged");
    if (rig_step(rig)->failure == MAY_CHANGE) return;
    CHECK(hash_of(rig) == expected->before, "the failed call changed the world");
    CHECK_OK(rig_call(rig));
    CHECK(hash_of(rig) == expected->after, "a second try gives another result");
}

static void check_world(const struct rig *rig) {
    CHECK_OK(weft_world_validate(rig->world));
    if (rig->script->check) rig->script->check(rig);
}

/* Returns false if the call makes too few allocations for that one to fail. */
static bool fail_one(struct rig rig, const struct rig *at, size_t spared, size_t refused,
                     const struct outcome *expected) {
    check_context("%s %zu, with allocation %zu refused", rig_step(at)->name, at->call, spared);
    rig_run_until(&rig, at->step, at->call);
    const size_t refusals = count_of(&ledger.refusals);
    atomic_store(&complaints, 0);
    ledger_fail(&ledger, spared, refused);
    const weft_status status = rig_call(&rig);
    ledger_fail(&ledger, 0, 0);
    const bool reached = count_of(&ledger.refusals) > refusals;

    if (status != WEFT_OK)
        check_failure(&rig, status, expected);
    else
        CHECK(hash_of(&rig) == expected->after, "the call succeeded, with another result");
    check_world(&rig);
    if (rig.step >= SCRIPT_EMPTY) CHECK_OK(weft_step(rig.world));
    check_world(&rig);

    ledger_fail(&ledger, 0, SIZE_MAX / 2); /* destruction must manage without memory */
    rig_clear(&rig);
    ledger_fail(&ledger, 0, 0);
    return reached;
}

static size_t fail_each(const struct rig *start, size_t refused) {
    struct outcome outcomes[100] = {0};
    struct rig rig = *start;
    for (struct outcome *outcome = outcomes; !rig_is_done(&rig); rig_move_on(&rig), outcome++) {
        outcome->before = hash_of(&rig);
        CHECK_OK(rig_call(&rig));
        outcome->after = hash_of(&rig);
    }
    rig_clear(&rig);

    size_t failures = 0;
    struct rig at = *start;
    for (const struct outcome *outcome = outcomes; !rig_is_done(&at); rig_move_on(&at), outcome++) {
        if (rig_step(&at)->failure == IS_NOT_FAILED) continue;
        for (size_t spared = 0; fail_one(*start, &at, spared, refused, outcome); spared++) {
            ledger_check_empty(&ledger);
            failures++;
        }
    }
    return failures;
}

static void choose_script(struct rig *rig, const char *name) {
    static const struct {
        const char *name;
        const struct script *script;
        size_t units;
    } choices[] = {{"sample", &sample_script, 12},
                   {"lattice", &lattice_script, 80},
                   {"reordering", &reordering_script, REORDERED_UNITS},
                   {"fleet", &fleet_script, 40}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (strcmp(name, choices[i].name) != 0) continue;
        rig->script = choices[i].script;
        rig->units = choices[i].units;
    }
    CHECK(rig->script, "there is no script %s", name);
}

int main(int argc, char **argv) {
    CHECK(argc == 4, "usage: %s SCRIPT THREADS once|onwards", argv[0]);
    char path[64];
    snprintf(path, sizeof path, "allocations-%s-%s-%s.tmp", argv[1], argv[2], argv[3]);
    note_may_allocate = ask_the_ledger;
    const bool once = strcmp(argv[3], "once") == 0;
    json_set_alloc_funcs(allocate_for_jansson, free);
    struct rig start = {.desc = {.name = "sample",
                                 .threads = (unsigned)strtoul(argv[2], NULL, 10),
                                 .allocator = ledger_allocator(&ledger),
                                 .log = hear},
                        .path = path};
    choose_script(&start, argv[1]);
    const size_t failures = fail_each(&start, once ? 1 : SIZE_MAX / 2);
    remove(path);
    printf("%zu allocations failed in turn\n", failures);
    return EXIT_SUCCESS;
}
