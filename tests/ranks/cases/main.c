/* ranks_cases           runs every case
 * ranks_cases NAME      runs that one
 * ranks_cases --list    names them
 * ranks_cases --quick   runs those that can, on three ranks alone */
#include "cases/cases.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    uint64_t numbers[256];
    size_t count, next;
} record;

void same_everywhere(struct rank *rank, uint64_t number) {
    rank_check_same(rank, number, "a result");
    if (rank->index != 0) return;
    CHECK(record.next < COUNT_OF(record.numbers), "too many results");
    if (record.next == record.count) record.numbers[record.count++] = number;
    CHECK(record.numbers[record.next] == number,
          "result %zu differs from the first run's (last error: %s)", record.next,
          weft_last_error());
    record.next++;
}

void check_failure(struct rank *rank, weft_status status, weft_status expected, const char *words) {
    rank_same_status(rank, status);
    CHECK(status == expected && strstr(weft_last_error(), words), "%s \"%s\" is not %s with \"%s\"",
          weft_status_name(status), status ? weft_last_error() : "", weft_status_name(expected),
          words);
    uint64_t digest = 0;
    for (const char *c = weft_last_error(); *c; c++) digest = fold(digest, (unsigned char)*c);
    same_everywhere(rank, digest);
}

static void run_case(const struct test_case *test, bool quick) {
    static const uint32_t counts[] = {NO_TRANSPORT, 2, 3, 4, 7};
    record.count = record.next = 0;
    check_context("%s", test->name);
    if (test->whole && !quick) test->whole();
    for (size_t i = 0; test->on_rank && i < COUNT_OF(counts); i++) {
        check_context("%s, on %" PRIu32 " ranks", test->name, counts[i]);
        record.next = 0;
        if (!quick || counts[i] == 3) on_ranks(counts[i], test->on_rank, NULL);
    }
}

int main(int argc, char **argv) {
    const struct test_case *const lists[] = {known_failures, refusals, places, programs, outputs};
    const bool only_names = argc > 1 && strcmp(argv[1], "--list") == 0;
    const bool quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    size_t count = 0;
    files_begin();
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct test_case *test = lists[i]; test->name; test++) {
            if (only_names) puts(test->name);
            if (argc > 1 && !quick && strcmp(argv[1], test->name) != 0) continue;
            run_case(test, quick);
            count++;
        }
    files_end();
    CHECK(count || only_names, "there is no case %s", argv[1]);
    return EXIT_SUCCESS;
}
