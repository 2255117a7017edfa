/* Assertions that print their values. Each is one call, where one of Criterion's own expands to
 * dozens of lines that the compiler and the linter must read. Any thread may use them. */
#ifndef WEFT_UNIT_CHECK_H
#define WEFT_UNIT_CHECK_H

#include <weft/status.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define TEXT_OF_(number) #number
#define TEXT_OF(number) TEXT_OF_(number)
#define HERE __FILE__ ":" TEXT_OF(__LINE__)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define check(condition) ((condition) ? (void)0 : fail_at(HERE, "%s is false", #condition))
#define check_eq(actual, expected) equal_at(HERE, (int64_t)(actual), (int64_t)(expected))
#define check_at_most(actual, limit) within_at(HERE, (double)(actual), -1e300, (double)(limit))
#define check_near(actual, expected, margin) \
    within_at(HERE, (double)(actual), (expected) - (margin), (expected) + (margin))
#define check_text(actual, expected) text_at(HERE, actual, expected)
#define check_mentions(text, ...) mentions_at(HERE, text, WORDS(__VA_ARGS__))
#define check_ok(call) ok_at(HERE, call)

/* The call gives `status`, or else NULL, 0 or false with that as the last status, and its message
 * holds each of the words. */
#define check_fails(call, status, ...)                                  \
    (forget_last_error(), failure_at(HERE, (uintptr_t)(call),           \
                                     _Generic((call), weft_status       \
                                              : (status), default : 0), \
                                     status, WORDS(__VA_ARGS__)))

/* Criterion counts no failed assertion in a teardown, so after this call one aborts instead. */
void begin_teardown(void);

_Noreturn void fail_at(const char *place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void equal_at(const char *place, int64_t actual, int64_t expected);
void within_at(const char *place, double actual, double low, double high);
void text_at(const char *place, const char *actual, const char *expected);
void mentions_at(const char *place, const char *text, const char *const *words);
void ok_at(const char *place, weft_status status);
void forget_last_error(void);
void failure_at(const char *place, uintptr_t result, uintptr_t expected, weft_status status,
                const char *const *words);

#endif
