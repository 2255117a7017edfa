/* What the tests of weft::data and the weft command share. They run in a folder of their own. */
#ifndef WEFT_TESTS_IN_OUT_FIXTURE_H
#define WEFT_TESTS_IN_OUT_FIXTURE_H

#include "harness/check.h"
#include "harness/ledger.h"

#include <weft/data.h>
#include <weft/weft.h>

#include <string.h>

typedef struct Place {
    double at[3];
} Place;

/* A field of every kind, and padding. */
typedef struct Every {
    bool flag;
    int8_t i8;
    int16_t i16[2];
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    weft_unit id;
    char name[16];
} Every;

typedef struct Bond {
    weft_unit ends[2];
    float rest;
} Bond;

typedef struct Wind {
    double speed, along[2];
} Wind;

WEFT_DECLARE(Place);
WEFT_DECLARE(Every);
WEFT_DECLARE(Bond);
WEFT_DECLARE(Wind);   /* the sample's mesh */
WEFT_DECLARE(Marked); /* a tag */
WEFT_DECLARE(Odd);    /* a float, with names that each format must escape */

struct scene {
    weft_world *world;
    struct ledger ledger;
    char log[8192]; /* the notices */
    size_t failures;
};

void scene_begin(struct scene *scene, unsigned threads);
/* Checks the world, and that nothing leaks. */
void scene_end(struct scene *scene);
/* A periodic space, a mesh, `count` units with a Place, in several tables and out of order, and
 * bonds between some. read_back.py works out the same values. */
void scene_fill(struct scene *scene, size_t count);

void write_file(const char *path, const void *bytes, size_t size);
/* For the caller to free. A zero follows the bytes. */
char *read_file(const char *path, size_t *size);
bool same_files(const char *a, const char *b);

#define CHECK_SAYS(text, part) CHECK(strstr(text, part), "no \"%s\" in: %s", part, text)
#define CHECK_FAILS(call, status, part)                             \
    (CHECK((call) == (status), "%s: %s", #call, weft_last_error()), \
     CHECK_SAYS(weft_last_error(), part))

void test_imports(void), test_exports(void), test_checkpoints(void), test_threads(void);
void write_samples(void);

#endif
