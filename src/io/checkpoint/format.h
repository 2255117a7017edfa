/* What the writer and the reader of checkpoints share. docs/formats.md gives the format. */
#ifndef WEFT_IO_CHECKPOINT_FORMAT_H
#define WEFT_IO_CHECKPOINT_FORMAT_H

#include "types/value.h"

/* As in PNG, the first byte and the line ends show a file that was passed through as text. */
#define CHECKPOINT_MAGIC "\x89WEFT\r\n\x1a"
enum { CHECKPOINT_MAGIC_SIZE = 8, CHECKPOINT_VERSION = 2 };

/* In a module's description, in place of whether it has a save hook. */
enum { SAVED_LIST = 2 };

static inline weft_status module_check_savable(const weft_module *module) {
    if (!module->destroy || module->save) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "module %s owns memory and has no way to be saved: give it save and load hooks",
        module->name);
}

#endif
