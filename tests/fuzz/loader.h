/* Feeding the checkpoint loader arbitrary bytes. */
#ifndef WEFT_FUZZ_LOADER_H
#define WEFT_FUZZ_LOADER_H

#include <weft/status.h>

/* Gives the bytes a valid checksum, so that the parser is reached, and loads them into the sample
 * world, or into the lattice if they name its position. A refusal must leave the world unchanged,
 * and a world that loads must be sound, step, and survive a snapshot. Neither may take much memory,
 * or leak. */
weft_status loader_try(const uint8_t *bytes, size_t size);

/* libFuzzer's entry. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
