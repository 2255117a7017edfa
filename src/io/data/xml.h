/* VTK's XML files. Their arrays are little-endian, uncompressed and inline, as OVITO needs them. */
#ifndef WEFT_IO_DATA_XML_H
#define WEFT_IO_DATA_XML_H

#include "io/data/text.h"

#include <weft/field.h>

#include <stdio.h>

enum { BASE64_TRIPLES = 16384 };

/* It writes a DataArray's bytes as base64. */
struct array_writer {
    FILE *file;
    uint8_t waiting[3]; /* bytes that are not yet a triple */
    size_t waiting_count;
    size_t unpushed;     /* bytes since weft__file_push */
    char pairs[4096][2]; /* the two digits for each 12 bits */
    char text[4 * BASE64_TRIPLES];
};

struct array_desc {
    const char *name;
    weft_kind kind; /* of 32 or 64 bits */
    size_t components, count;
};

/* Whether XML can hold it: it is UTF-8, with no control characters but tabs and line ends. */
bool weft__xml_can_hold(const char *text);
/* For an attribute. What XML cannot hold becomes U+FFFD. */
void weft__xml_put_text(FILE *file, struct span text);
/* `type` is like "PolyData". */
void weft__vtk_begin(FILE *file, const char *type);

void weft__array_writer_init(struct array_writer *out, FILE *file);
void weft__array_begin(struct array_writer *out, struct array_desc desc);
void weft__array_put(struct array_writer *out, const void *bytes, size_t size);
void weft__array_end(struct array_writer *out);

#endif
