#include "io/data/numeral.h"

#include "io/data/number.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_NUMERAL = 1100 };

/* Word processors write a minus sign or a dash. */
static ALWAYS_INLINE struct span take_sign(struct span text, bool *negative) {
    const char first = *(text.size ? text.bytes : "");
    const bool is_dash = UNLIKELY(first == '\xe2') &&
                         (span_begins(text, "\xe2\x88\x92") || span_begins(text, "\xe2\x80\x93"));
    *negative = is_dash | (first == '-');
    return span_from(text, is_dash ? 3 : (size_t)(first == '-') + (first == '+'));
}

/* Adds them as a tree: pairs, fours, and then all. False if they are not all digits. */
static ALWAYS_INLINE bool take_eight_digits(const char *at, uint64_t *digits) {
    const uint64_t each = 0x0101010101010101;
    uint64_t lanes;
    memcpy(&lanes, at, sizeof lanes);
    lanes ^= '0' * each;
    if ((lanes | (lanes + 6 * each)) & 0xf0 * each) return false;
    lanes = (10 * lanes + (lanes >> 8)) & 0x00ff00ff00ff00ff;
    lanes = (100 * lanes + (lanes >> 16)) & 0x0000ffff0000ffff;
    *digits = 100000000 * *digits + (uint32_t)(10000 * lanes + (lanes >> 32));
    return true;
}

static ALWAYS_INLINE const char *take_digits(struct numeral *numeral, const char *at,
                                             const char *end, bool is_fraction) {
    const char *const first = at;
    uint64_t digits = numeral->digits;
    while (is_fraction && end - at >= 8 && digits < 100000000000 && take_eight_digits(at, &digits))
        at += 8;
    for (; at < end && is_digit(*at); at++) {
        const unsigned digit = (unsigned)(*at - '0');
        if (UNLIKELY(digits >= UINT64_MAX / 10) && digits > (UINT64_MAX - digit) / 10) break;
        digits = 10 * digits + digit;
    }
    numeral->digits = digits;
    if (is_fraction) numeral->exponent -= (int)(at - first);
    for (; at < end && is_digit(*at); at++) {
        numeral->cut |= *at != '0';
        numeral->exponent += !is_fraction;
    }
    return at;
}

/* Fortran writes 1.0D+02. Gives `at` itself if no exponent is there. */
static const char *take_exponent(struct numeral *numeral, const char *at, const char *end) {
    if (at == end || (to_lower(*at) != 'e' && to_lower(*at) != 'd')) return at;
    bool negative;
    const char *digit = take_sign((struct span){at + 1, (size_t)(end - at - 1)}, &negative).bytes;
    if (digit == end || !is_digit(*digit)) return at;
    int exponent = 0;
    for (; digit < end && is_digit(*digit); digit++)
        if (exponent < 100000) exponent = 10 * exponent + *digit - '0';
    numeral->exponent += negative ? -exponent : exponent;
    return digit;
}

static enum decimal_mark mark_at(const char *first, const char *mark, const char *end) {
    if (mark < end && *mark == '.') return MARK_POINT;
    if (end - mark < 2 || *mark != ',' || !is_digit(mark[1])) return MARK_NONE;
    const bool might_group = mark > first && mark - first <= 3 && *first != '0' &&
                             end - mark == 4 && is_digit(mark[2]) && is_digit(mark[3]);
    return might_group ? MARK_EITHER : MARK_COMMA;
}

static ALWAYS_INLINE struct numeral scan(struct span text) {
    struct numeral numeral = {.kind = NUMERAL_WORD};
    numeral.text = take_sign(text, &numeral.negative);
    const char *first = numeral.text.bytes, *end = first + numeral.text.size;
    const char *at = take_digits(&numeral, first, end, false);
    numeral.mark = mark_at(first, at, end);
    if (numeral.mark) at = take_digits(&numeral, at + 1, end, true);
    if (at - first > (numeral.mark != MARK_NONE))
        numeral.kind = take_exponent(&numeral, at, end) == end && text.size < LONGEST_NUMERAL
                           ? NUMERAL_FINITE
                           : NUMERAL_MISTYPED;
    return numeral;
}

static COLD struct numeral scan_bare(struct span text) {
    struct numeral numeral = scan(text);
    if (!text.size)
        numeral.kind = NUMERAL_EMPTY;
    else if (weft__text_is_one_of(numeral.text, "nan|inf|infinity"))
        numeral.kind = NUMERAL_NOT_FINITE;
    return numeral;
}

struct numeral weft__numeral_scan(struct span text) {
    const struct numeral numeral = scan(text);
    return numeral.kind == NUMERAL_FINITE ? numeral : scan_bare(weft__text_bare(text));
}

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    return real_load(&bits, WEFT_KIND_F64);
}

/* strtod alone would take most of an import's time. Ten to the k is 5^k * 2^k, and 5^27 fits in 64
 * bits, so one 128-bit product or quotient gives the leading 62 bits or more exactly. The last bit
 * is then set if anything was left out, and so the one rounding that follows is the right one. */
static double round_exactly(uint64_t digits, int exponent, bool to_float) {
    const uint64_t fives = power_of_five((unsigned)abs(exponent));
    const int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    const uint64_t a = digits << digits_shift, b = fives << fives_shift;
    uint64_t leading;
    int twos = exponent - digits_shift;
    if (exponent >= 0) {
        const uint128 product = (uint128)a * b;
        leading = (uint64_t)(product >> 65) | ((product << 63) != 0);
        twos += 65 - fives_shift;
    } else {
        const uint128 dividend = (uint128)a << 62;
        leading = (uint64_t)(dividend / b);
        leading |= (uint128)leading * b != dividend;
        twos += fives_shift - 62;
    }
    const double rounded = to_float ? (float)(int64_t)leading : (double)(int64_t)leading;
    return rounded * power_of_two(twos);
}

static COLD double round_by_libc(struct span text, bool to_float) {
    char plain[LONGEST_NUMERAL];
    size_t size = 0;
    while (text.size) {
        const uint32_t c = weft__text_take_character(&text);
        plain[size++] = (char)(c == ',' ? '.' : c == 'd' || c == 'D' ? 'e' : c > '~' ? '-' : c);
    }
    plain[size] = '\0';
    return to_float ? strtof(plain, NULL) : strtod(plain, NULL);
}

static const char *store_real(const struct numeral *numeral, weft_kind kind, void *to) {
    const bool to_float = kind == WEFT_KIND_F32;
    double real = 0;
    if (numeral->kind == NUMERAL_NOT_FINITE || numeral->cut || abs(numeral->exponent) > MOST_FIVES)
        real = round_by_libc(numeral->text, to_float);
    else if (numeral->digits)
        real = round_exactly(numeral->digits, numeral->exponent, to_float);
    if (isinf(real) && numeral->kind == NUMERAL_FINITE)
        return to_float ? "is too large for a float" : "is too large for a double";
    real = copysign(real, 0.5 - numeral->negative); /* with no branch to guess */
    if (to_float) return weft__number_store((struct number){true, .real = real}, kind, to);
    memcpy(to, &real, sizeof real);
    return NULL;
}

static const char *store_whole(const struct numeral *numeral, weft_kind kind, void *to) {
    struct number number = {.negative = numeral->negative, .magnitude = numeral->digits};
    int exponent = number.magnitude ? numeral->exponent : 0;
    for (; exponent < 0 && number.magnitude % 10 == 0; exponent++) number.magnitude /= 10;
    for (; exponent > 0 && !numeral->cut && number.magnitude <= UINT64_MAX / 10; exponent--)
        number.magnitude *= 10;
    if (exponent > 0) return weft__number_store((struct number){true, .real = 0x1p64}, kind, to);
    if (exponent < 0 || numeral->cut) return "is not a whole number";
    return weft__number_store(number, kind, to);
}

const char *weft__numeral_store(const struct numeral *numeral, weft_kind kind, void *to) {
    if (kind_is_real(kind) &&
        (numeral->kind == NUMERAL_FINITE || numeral->kind == NUMERAL_NOT_FINITE))
        return store_real(numeral, kind, to);
    if (numeral->kind == NUMERAL_FINITE) return store_whole(numeral, kind, to);
    if (kind != WEFT_KIND_BOOL) return "is not a number";
    const bool truth = weft__text_is_one_of(numeral->text, "true|yes|t|y");
    memcpy(to, &truth, sizeof truth);
    const bool known = truth || weft__text_is_one_of(numeral->text, "false|no|f|n");
    return known && !numeral->negative ? NULL : "is neither true nor false";
}
