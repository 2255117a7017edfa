#include "io/command/command.h"
#include "jobs/os/file.h"

#include <errno.h>

enum exit_status { FINE, FOUND /* damage, or a difference */, TROUBLE };

static const char usage[] =
    "Usage: weft info FILE                    what a checkpoint holds, and whether it is whole\n"
    "       weft diff A B                     the first unit and field in which two differ\n"
    "       weft export FILE OUT [MODULE...]  its units, as OUT.npy, .csv, .vtp or .pvd\n"
    "       weft export FILE OUT MESH         a mesh, as OUT.npy, .vti or .pvd\n"
    "       weft --version\n"
    "\n"
    "With MODULEs, export takes only those, of the units that have them all.\n"
    "The exit status is 1 for a damaged FILE in info or a difference in diff, and 2 for trouble.\n";

static enum exit_status complain(const char *path) {
    weft__say(stderr, "weft: %.500s%s%s\n", path, *path ? ": " : "", weft_last_error());
    return TROUBLE;
}

static bool open_checkpoint(struct outline *outline, struct heap *heap, const char *path,
                            bool must_be_whole) {
    struct span file = {0};
    file.bytes = weft__file_map(path, &file.size);
    weft_status status =
        file.bytes ? weft__outline_read(outline, heap, file)
                   : error_set(WEFT_IO, "%s",
                               errno == ESPIPE ? "it is not a regular file: copy it to one"
                                               : strerror(errno));
    if (status == WEFT_OK && must_be_whole) status = weft__outline_check_whole(outline);
    if (status != WEFT_OK) complain(path);
    return status == WEFT_OK;
}

static enum exit_status run(struct outline outlines[2], struct heap *heap, const char *const *words,
                            size_t count) {
    if (count == 2 && strcmp(words[0], "info") == 0) {
        if (!open_checkpoint(outlines, heap, words[1], false)) return TROUBLE;
        weft__command_info(outlines, stdout);
        return weft__outline_check_whole(outlines) == WEFT_OK ? FINE : FOUND;
    }
    if (count == 3 && strcmp(words[0], "diff") == 0) {
        bool differ;
        if (!open_checkpoint(&outlines[0], heap, words[1], true) ||
            !open_checkpoint(&outlines[1], heap, words[2], true))
            return TROUBLE;
        if (weft__command_diff(&outlines[0], &outlines[1], stdout, &differ) != WEFT_OK)
            return complain("");
        return differ ? FOUND : FINE;
    }
    if (count >= 3 && strcmp(words[0], "export") == 0) {
        if (!open_checkpoint(outlines, heap, words[1], true)) return TROUBLE;
        if (weft__command_export(outlines, words[2], words + 3, count - 3) != WEFT_OK)
            return complain(words[1]);
        return FINE;
    }
    fputs(usage, stderr);
    return TROUBLE;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(usage, stdout) == EOF ? TROUBLE : FINE;
        if (strcmp(argv[i], "--version") != 0) continue;
        printf("weft %d.%d.%d\n", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
        return FINE;
    }
    struct heap heap;
    struct outline outlines[2] = {{.heap = &heap}, {.heap = &heap}};
    weft__heap_init(&heap, &(weft_allocator){0});
    const char *const *words = (const char *const *)argv + 1;
    enum exit_status status = run(outlines, &heap, words, argc > 0 ? (size_t)argc - 1 : 0);
    for (size_t i = 0; i < 2; i++) {
        weft__outline_free(&outlines[i]);
        weft__file_unmap(outlines[i].file.bytes, outlines[i].file.size);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "weft: cannot write: %s\n", strerror(errno));
        status = TROUBLE;
    }
    return (int)status;
}
