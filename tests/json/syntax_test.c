/* The parser, against jansson's. */
#include "fixture.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static weft_world *world;

static void begin(void) {
    world = new_world();
}

static void end(void) {
    weft_world_destroy(world);
}

TestSuite(syntax, .init = begin, .fini = end);

static void compare_verdicts(const char *text, size_t size) {
    json_error_t error;
    json_t *json = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    char *exact = memcpy(malloc(size), text, size); /* so that a sanitizer sees its end */
    const bool is_json = weft_json_parse(world, exact, size, NULL) != WEFT_CORRUPT;
    if (is_json != (json != NULL))
        cr_assert_fail("%.*s: %s", (int)size, text, json ? weft_last_error() : error.text);
    free(exact);
    json_decref(json);
}

Test(syntax, text_that_is_changed_or_cut_anywhere_gets_the_same_verdict) {
    char text[] = "{\"comment\": [0, -1.5e+3, 20E-1, true, false, null, {\"a\": {}, \"b\": []},\r\n"
                  "\t\"\\u00e9\\ud83d\\ude00\\\\\\\"\\/ \xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\"]}";
    const size_t size = strlen(text);
    for (size_t i = 0; i < size; i++) {
        const char original = text[i];
        compare_verdicts(text, i + 1);
        for (int byte = 1; byte < 256; byte++) {
            text[i] = (char)byte;
            compare_verdicts(text, size);
        }
        text[i] = original;
    }
}

Test(syntax, escapes_are_decoded) {
    cr_assert_eq(add_scene(world, "{'units': [{'name': '\\u007f\\u0080\\u07FF\\u0800\\uffff"
                                  "\\ud800\\udc00\\udbff\\udfff\\b\\f\\n\\r\\t\\/\\\\\\''}]}"),
                 WEFT_OK);
    cr_expect(weft_find(world, "\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xef\xbf\xbf"
                               "\xf0\x90\x80\x80\xf4\x8f\xbf\xbf\b\f\n\r\t/\\\""));
}

Test(syntax, endless_nesting_is_refused) {
    static char brackets[1 << 20];
    memset(brackets, '[', sizeof brackets);
    cr_expect_eq(weft_json_parse(world, brackets, sizeof brackets, NULL), WEFT_CORRUPT);
    expect_in(weft_last_error(), "nested too deeply");
}
