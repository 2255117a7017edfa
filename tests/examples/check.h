/* Checks for plain test programs, which unlike Criterion can run under ThreadSanitizer. */
#ifndef WEFT_TESTS_EXAMPLES_CHECK_H
#define WEFT_TESTS_EXAMPLES_CHECK_H

#include <weft/weft.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_NEAR(value, expected, tolerance) \
    check_near(value, expected, tolerance, __FILE__, __LINE__, #value)

_Noreturn void check_failed(const char *file, int line, const char *what);
void check_near(double value, double expected, double tolerance, const char *file, int line,
                const char *what);

void step(weft_world *world, uint64_t frames);

typedef struct model {
    weft_world *(*create)(weft_world_desc desc);
    void (*measure)(weft_world *world);
    uint64_t frames;
} model;

/* Every frame has one hash: at 1, 2 and 8 threads, measured or not, and restored half way or not.
 */
void check_one_history(const model *subject);

#endif
