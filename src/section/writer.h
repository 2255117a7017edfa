/* What a section writes to: the hash, a snapshot or a checkpoint. A failure is remembered, so the
 * section need not check. */
#ifndef WEFT_SECTION_WRITER_H
#define WEFT_SECTION_WRITER_H

#include "storage/store.h"
#include "types/encoding.h"

/* A world with regions is hashed and saved in parts: first what every rank has, and then each
 * region. The sections that are not `regional` are asked only for the first. */
enum part_kind { WHOLE_RANK, COMMON_PART, REGION_PART };

struct world_part {
    enum part_kind kind;
    uint32_t region;
};

struct writer {
    weft_sink sink; /* takes numbers and texts */
    const struct types *types;
    void (*module)(struct writer *writer, const weft_module *module);
    /* They must stay where they are until every section has been written. */
    void (*values)(struct writer *writer, const struct sequence *values);
    bool is_snapshot;
    weft_status status; /* of the first failure, whose message is the last error */
    struct world_part part;
};

static inline bool writes_common_part(const struct writer *writer) {
    return writer->part.kind != REGION_PART;
}

/* The regions that it writes are those from `first` up to `end`. */
struct region_range {
    uint32_t first, end;
};

static inline struct region_range regions_to_write(const struct writer *writer,
                                                   const struct store *store) {
    if (writer->part.kind == REGION_PART)
        return (struct region_range){writer->part.region, writer->part.region + 1};
    if (writer->part.kind == COMMON_PART || !store->regions) return (struct region_range){0, 0};
    return (struct region_range){store->regions->first, store->regions->end};
}

static inline struct table_list tables_to_write(const struct writer *writer,
                                                const struct store *store) {
    if (writer->part.kind == COMMON_PART) return (struct table_list){0};
    const struct table_list *all = store_occupied(store);
    return writer->part.kind == WHOLE_RANK ? *all
                                           : weft__table_list_of_region(all, writer->part.region);
}

static inline void write_number(struct writer *writer, uint64_t number) {
    weft__sink_number(&writer->sink, number);
}

static inline void write_real(struct writer *writer, double real) {
    writer->sink.write(&writer->sink, &real, sizeof real);
}

/* NULL is like "". */
static inline void write_text(struct writer *writer, const char *text) {
    weft__sink_text(&writer->sink, text);
}

static inline void write_module(struct writer *writer, const weft_module *module) {
    writer->module(writer, module);
}

/* For a module whose name has been written, and that a checkpoint can do without. */
static inline void write_module_hint(struct writer *writer, const weft_module *module) {
    if (writer->is_snapshot) write_module(writer, module);
}

static inline void write_values(struct writer *writer, struct sequence values) {
    writer->values(writer, &values);
}

/* A `values` function for a writer that wants them as bytes. */
void weft__writer_encode_values(struct writer *writer, const struct sequence *values);

/* A writer for the hash, to which a module is only its name. */
struct hash_writer {
    struct writer writer;
    struct hasher hasher;
};

void weft__hash_writer_init(struct hash_writer *hashing, const struct types *types);

#endif
