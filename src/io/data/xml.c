#include "io/data/xml.h"

#include "io/data/number.h"
#include "jobs/os/file.h"

enum { PUSH_BYTES = 1 << 22 };

static bool is_xml_character(uint32_t c) {
    return c < ' ' ? is_among((char)c, "\t\n\r") : c != NO_CHARACTER && c != 0xfffe && c != 0xffff;
}

bool weft__xml_can_hold(const char *text) {
    for (struct span rest = span_of(text); rest.size;)
        if (!is_xml_character(weft__text_take_character(&rest))) return false;
    return true;
}

void weft__xml_put_text(FILE *file, struct span text) {
    while (text.size) {
        const char *first = text.bytes;
        const uint32_t character = weft__text_take_character(&text);
        if (!is_xml_character(character))
            fputs("&#65533;", file);
        else if (is_among(*first, "<>&\"'\t\n\r"))
            fprintf(file, "&#%d;", *first);
        else
            fwrite(first, 1, (size_t)(text.bytes - first), file);
    }
}

void weft__vtk_begin(FILE *file, const char *type) {
    fprintf(file,
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"1.0\" "
            "byte_order=\"LittleEndian\" header_type=\"UInt64\">\n",
            type);
}

void weft__array_writer_init(struct array_writer *out, FILE *file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    out->file = file;
    out->waiting_count = out->unpushed = 0;
    for (size_t i = 0; i < sizeof out->pairs / sizeof *out->pairs; i++) {
        out->pairs[i][0] = digits[i / 64];
        out->pairs[i][1] = digits[i % 64];
    }
}

/* Two triples at a time while it can, from one load of eight bytes. */
static void encode(struct array_writer *out, const uint8_t *from, size_t triples) {
    char *to = out->text;
    for (; triples > 2; triples -= 2, from += 6, to += 8) {
        uint64_t bits;
        memcpy(&bits, from, sizeof bits);
        bits = __builtin_bswap64(bits);
        memcpy(to, out->pairs[bits >> 52], 2);
        memcpy(to + 2, out->pairs[bits >> 40 & 0xfff], 2);
        memcpy(to + 4, out->pairs[bits >> 28 & 0xfff], 2);
        memcpy(to + 6, out->pairs[bits >> 16 & 0xfff], 2);
    }
    for (; triples; triples--, from += 3, to += 4) {
        memcpy(to, out->pairs[from[0] << 4 | from[1] >> 4], 2);
        memcpy(to + 2, out->pairs[(from[1] & 0xf) << 8 | from[2]], 2);
    }
}

void weft__array_put(struct array_writer *out, const void *bytes, size_t size) {
    for (const uint8_t *from = bytes, *end = from + size; from < end;) {
        size_t triples = min_size((size_t)(end - from) / 3, BASE64_TRIPLES);
        if (triples && !out->waiting_count) {
            encode(out, from, triples);
            from += 3 * triples;
        } else {
            out->waiting[out->waiting_count++] = *from++;
            out->waiting_count %= 3;
            triples = out->waiting_count == 0;
            encode(out, out->waiting, triples);
        }
        fwrite(out->text, 4, triples, out->file);
    }
    out->unpushed += size;
    if (out->unpushed < PUSH_BYTES) return;
    weft__file_push(out->file);
    out->unpushed = 0;
}

void weft__array_begin(struct array_writer *out, struct array_desc desc) {
    const size_t item = weft_kind_size(desc.kind);
    const char *type = kind_is_real(desc.kind)     ? "Float"
                       : kind_is_signed(desc.kind) ? "Int"
                                                   : "UInt";
    fprintf(out->file, "<DataArray type=\"%s%zu\" Name=\"", type, 8 * item);
    weft__xml_put_text(out->file, span_of(desc.name));
    fprintf(out->file, "\" NumberOfComponents=\"%zu\" format=\"binary\">\n", desc.components);
    const uint64_t size = desc.count * desc.components * item;
    weft__array_put(out, &size, sizeof size);
}

void weft__array_end(struct array_writer *out) {
    if (out->waiting_count) {
        memset(out->waiting + out->waiting_count, 0, 3 - out->waiting_count);
        encode(out, out->waiting, 1);
        memset(out->text + out->waiting_count + 1, '=', 3 - out->waiting_count);
        fwrite(out->text, 4, 1, out->file);
    }
    out->waiting_count = 0;
    fputs("\n</DataArray>\n", out->file);
}
