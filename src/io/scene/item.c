#include "io/scene/item.h"

#include "io/scene/numerals.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Many readers of JSON hold each number in a double, so greater integers go in strings. */
#define EXACT_IN_DOUBLE (UINT64_C(1) << 53)

static const char hex_digits[] = "0123456789abcdefABCDEF";

static const struct special {
    const char *word; /* the first for given bits is the one written */
    uint64_t bits[2]; /* as a float, and as a double */
} specials[] = {
    {"inf", {0x7f800000, 0x7ff0000000000000}},      {"-inf", {0xff800000, 0xfff0000000000000}},
    {"nan", {0x7fc00000, 0x7ff8000000000000}},      {"-nan", {0xffc00000, 0xfff8000000000000}},
    {"infinity", {0x7f800000, 0x7ff0000000000000}}, {"-infinity", {0xff800000, 0xfff0000000000000}},
};
enum { SPECIALS = sizeof specials / sizeof *specials };

union item {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
};

static uint64_t load_bits(const void *from, size_t size) {
    union item item = {.u64 = 0};
    memcpy(&item, from, size);
    return size == 1 ? item.u8 : size == 2 ? item.u16 : size == 4 ? item.u32 : item.u64;
}

static weft_status store_bits(void *to, size_t size, uint64_t bits) {
    union item item = {.u64 = bits};
    if (size == 1) item.u8 = (uint8_t)bits;
    if (size == 2) item.u16 = (uint16_t)bits;
    if (size == 4) item.u32 = (uint32_t)bits;
    memcpy(to, &item, size);
    return WEFT_OK;
}

static uint64_t real_bits(double real, size_t size) {
    return size == 4 ? (union item){.f32 = (float)real}.u32 : (union item){.f64 = real}.u64;
}

static bool is_signed(weft_kind kind) {
    return kind >= WEFT_KIND_I8 && kind <= WEFT_KIND_I64;
}

static uint64_t all_ones(size_t size) {
    return UINT64_MAX >> (64 - 8 * size);
}

static weft_status weft__read_real(const struct scene_place *place, size_t size, void *item) {
    if (json_is_number(place->json)) {
        const double real = json_number_value(place->json);
        if (size == 4 && isinf((float)real))
            return scene_fail(place, WEFT_INVALID, "%g is too large for a float", real);
        return store_bits(item, size, real_bits(real, size));
    }
    const char *word = json_is_string(place->json) ? json_string_value(place->json) : "";
    for (size_t i = 0; i < SPECIALS; i++)
        if (strcasecmp(word, specials[i].word) == 0)
            return store_bits(item, size, specials[i].bits[size == 8]);
    if (strncmp(word, "bits:", 5) == 0 && strlen(word + 5) == 2 * size &&
        strspn(word + 5, hex_digits) == 2 * size)
        return store_bits(item, size, strtoull(word + 5, NULL, 16));
    return weft__scene_expected(place, "a number");
}

bool weft__scene_is_whole(const char *text) {
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

struct whole {
    bool negative, overflows;
    uint64_t magnitude;
};

static weft_status read_whole(const struct scene_place *place, size_t size, struct whole *whole) {
    if (json_is_integer(place->json)) {
        const json_int_t integer = json_integer_value(place->json);
        whole->negative = integer < 0;
        whole->magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    } else if (json_is_real(place->json)) {
        const double real = json_real_value(place->json);
        if (real != trunc(real))
            return scene_fail(place, WEFT_INVALID, "expected a whole number, not %.15g", real);
        whole->negative = real < 0;
        whole->overflows = fabs(real) >= (double)EXACT_IN_DOUBLE;
        if (whole->overflows && size == 8)
            return scene_fail(
                place, WEFT_INVALID,
                "%g may have been rounded: put a large integer in quotes, with all of its digits",
                real);
        if (!whole->overflows) whole->magnitude = (uint64_t)fabs(real);
    } else {
        const char *word =
            size == 8 && json_is_string(place->json) ? json_string_value(place->json) : "";
        if (!weft__scene_is_whole(word)) return weft__scene_expected(place, "a whole number");
        whole->negative = *word == '-';
        errno = 0;
        whole->magnitude = strtoull(word + whole->negative, NULL, 10);
        whole->overflows = errno == ERANGE;
    }
    return WEFT_OK;
}

static weft_status read_integer(const struct scene_place *place, weft_kind kind, void *item) {
    const size_t size = weft_kind_size(kind);
    struct whole whole = {0};
    const weft_status status = read_whole(place, size, &whole);
    if (status != WEFT_OK) return status;

    const uint64_t above = all_ones(size) >> is_signed(kind),
                   below = is_signed(kind) ? above + 1 : 0;
    if (whole.overflows || whole.magnitude > (whole.negative ? below : above))
        return scene_fail(place, WEFT_INVALID, "expected a number from %s%" PRIu64 " to %" PRIu64,
                          below ? "-" : "", below, above);
    return store_bits(item, size, whole.negative ? -whole.magnitude : whole.magnitude);
}

static weft_status read_item(const struct scene_place *place, weft_kind kind, void *item) {
    switch (kind) {
    case WEFT_KIND_BOOL:
        if (!json_is_boolean(place->json)) return weft__scene_expected(place, "true or false");
        return store_bits(item, sizeof(bool), json_is_true(place->json));
    case WEFT_KIND_F32:
    case WEFT_KIND_F64: return weft__read_real(place, weft_kind_size(kind), item);
    default: return read_integer(place, kind, item);
    }
}

weft_status weft__scene_read_item(const struct scene_place *place, weft_kind kind, void *item) {
    struct scene_numerals saved;
    weft__scene_numerals_begin(&saved);
    const weft_status status = read_item(place, kind, item);
    weft__scene_numerals_end(&saved);
    return status;
}

weft_status weft__scene_read_id(const struct scene_place *place, char id[SCENE_ID_CAPACITY]) {
    struct whole whole = {0};
    struct scene_numerals saved;
    weft__scene_numerals_begin(&saved);
    const weft_status status = read_whole(place, sizeof whole.magnitude, &whole);
    weft__scene_numerals_end(&saved);
    if (status != WEFT_OK) return status;
    if (whole.overflows) return scene_fail(place, WEFT_INVALID, "an id may have at most 64 bits");
    snprintf(id, SCENE_ID_CAPACITY, "%s%" PRIu64, whole.negative && whole.magnitude ? "-" : "",
             whole.magnitude);
    return WEFT_OK;
}

/* How many digits read back as the same bits, or 0. Few come first, so that 0.1 stays 0.1. */
static int digits_needed(double real, uint64_t bits, size_t size) {
    if (!isfinite(real)) return 0;
    const int most = size == 4 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digits = size == 4 ? FLT_DIG : DBL_DIG; digits <= most; digits++) {
        char text[40];
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (real_bits(strtod(text, NULL), size) == bits) return digits;
    }
    return 0;
}

static void print_real(struct scene_output *out, uint64_t bits, size_t size) {
    const double real =
        size == 4 ? (union item){.u32 = (uint32_t)bits}.f32 : (union item){.u64 = bits}.f64;
    const int digits = digits_needed(real, bits, size);
    if (digits) {
        weft__scene_put_json(out, json_real(real), (size_t)JSON_REAL_PRECISION(digits));
        return;
    }
    size_t special = 0;
    while (special < SPECIALS && specials[special].bits[size == 8] != bits) special++;
    if (special < SPECIALS)
        weft__scene_put_format(out, "\"%s\"", specials[special].word);
    else
        weft__scene_put_format(out, "\"bits:%0*" PRIx64 "\"", (int)(2 * size), bits);
}

static void print_integer(struct scene_output *out, weft_kind kind, uint64_t bits, size_t size) {
    const bool negative = is_signed(kind) && bits > all_ones(size) / 2;
    const uint64_t magnitude = negative ? -bits & all_ones(size) : bits;
    const char *quote = magnitude > EXACT_IN_DOUBLE ? "\"" : "";
    weft__scene_put_format(out, "%s%s%" PRIu64 "%s", quote, negative ? "-" : "", magnitude, quote);
}

void weft__scene_print_item(struct scene_output *out, weft_kind kind, const void *item) {
    const size_t size = weft_kind_size(kind);
    if (kind == WEFT_KIND_F32 || kind == WEFT_KIND_F64) {
        struct scene_numerals saved;
        weft__scene_numerals_begin(&saved);
        print_real(out, load_bits(item, size), size);
        weft__scene_numerals_end(&saved);
    } else if (kind == WEFT_KIND_BOOL) {
        weft__scene_put(out, load_bits(item, size) ? "true" : "false");
    } else {
        print_integer(out, kind, load_bits(item, size), size);
    }
}

weft_status weft__scene_read_hex(const struct scene_place *place, void *bytes, size_t size) {
    const char *digits = json_string_value(place->json);
    if (!digits) return weft__scene_expected(place, "a string of hexadecimal digits");
    if (json_string_length(place->json) != 2 * size || strspn(digits, hex_digits) != 2 * size)
        return scene_fail(place, WEFT_INVALID, "expected %zu bytes, as two hexadecimal digits each",
                          size);
    for (size_t i = 0; i < size; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        ((uint8_t *)bytes)[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return WEFT_OK;
}

void weft__scene_print_hex(struct scene_output *out, const void *bytes, size_t size) {
    for (const uint8_t *byte = bytes; size--; byte++)
        weft__scene_put(out, (const char[]){hex_digits[*byte >> 4], hex_digits[*byte & 15], '\0'});
}
