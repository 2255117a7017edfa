#include "harness/ledger.h"

#include "harness/check.h"

#include <stdlib.h>

static void *allocate(void *context, size_t size, size_t align) {
    struct ledger *ledger = context;
    CHECK(size > 0, "an allocation of no bytes");
    CHECK(align > 0 && (align & (align - 1)) == 0, "an alignment of %zu", align);
    const size_t request = count_up(&ledger->requests, 1);
    if ((request >= ledger->fail_from && request < ledger->fail_until) ||
        (ledger->cap && size + count_of(&ledger->bytes) > ledger->cap)) {
        count_up(&ledger->refusals, 1);
        return NULL;
    }
    void *memory = NULL;
    CHECK(posix_memalign(&memory, align < sizeof(void *) ? sizeof(void *) : align, size) == 0,
          "%zu bytes could not be had", size);
    count_up(&ledger->bytes, size);
    return memory;
}

static void release(void *context, void *memory, size_t size, size_t align) {
    struct ledger *ledger = context;
    CHECK(memory && (uintptr_t)memory % align == 0, "%p is released as aligned to %zu", memory,
          align);
    CHECK(count_down(&ledger->bytes, size) >= size, "more bytes are released than were allocated");
    free(memory);
}

weft_allocator ledger_allocator(struct ledger *ledger) {
    return (weft_allocator){allocate, release, ledger};
}

void ledger_fail(struct ledger *ledger, size_t spared, size_t refused) {
    ledger->fail_from = count_of(&ledger->requests) + spared;
    ledger->fail_until = ledger->fail_from + refused;
}

void ledger_check_empty(const struct ledger *ledger) {
    CHECK(count_of(&ledger->bytes) == 0, "%zu bytes were never released", count_of(&ledger->bytes));
}
