#include "files.h"

#include "harness/check.h"
#include "harness/dice.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[32];

void files_begin(void) {
    snprintf(folder, sizeof folder, "/tmp/weft-ranks-XXXXXX");
    CHECK(mkdtemp(folder), "cannot make %s", folder);
}

struct path path_of(const char *name) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%.90s", folder, name);
    return path;
}

void files_end(void) {
    DIR *list = opendir(folder);
    CHECK(list, "cannot list %s", folder);
    for (const struct dirent *entry; (entry = readdir(list));) unlink(path_of(entry->d_name).text);
    closedir(list);
    CHECK(rmdir(folder) == 0, "cannot remove %s", folder);
}

uint64_t file_digest(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file, "cannot open %s", path);
    uint64_t digest = 0, word = 0;
    for (size_t size; (size = fread(&word, 1, sizeof word, file)) > 0;)
        digest = fold(digest + size, word);
    fclose(file);
    return digest;
}

void file_write(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}
