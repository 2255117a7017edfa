#include "support/copies.h"

#include <string.h>

enum { BYTES_A_JOB = 128 << 10 };

bool weft__copies_add(struct heap *heap, struct copies *copies, struct copy copy) {
    for (size_t done = 0; done < copy.size; done += BYTES_A_JOB) {
        if (!array_make_room(heap, &copies->pieces)) return false;
        const struct copy piece = {(char *)copy.to + done, (const char *)copy.from + done,
                                   min_size(copy.size - done, BYTES_A_JOB)};
        array_push(&copies->pieces, piece);
        copies->bytes += piece.size;
    }
    return true;
}

static void copy_pieces(void *context, size_t begin, size_t end) {
    const struct copy *pieces = ((const struct copies *)context)->pieces.items;
    for (size_t i = begin; i < end; i++) memcpy(pieces[i].to, pieces[i].from, pieces[i].size);
}

void weft__copies_run(const struct workers *workers, struct copies *copies) {
    const size_t count = copies->pieces.count;
    if (count == 0) return;
    const size_t grain = divide_up(count, divide_up(copies->bytes, BYTES_A_JOB));
    weft__workers_split(workers, "copy values", count, grain, copy_pieces, copies);
}
