/* Usage: in_out [--threaded | FOLDER] */
#include "fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--threaded") != 0) {
        CHECK(chdir(argv[1]) == 0, "there is no folder %s", argv[1]);
        write_samples();
        return EXIT_SUCCESS;
    }
    char folder[] = "in_out.XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0, "cannot make a folder to work in");
    test_threads();
    if (argc == 1) {
        test_imports();
        test_exports();
        test_checkpoints();
    }
    CHECK(chdir("..") == 0 && nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0,
          "cannot remove %s", folder);
    return EXIT_SUCCESS;
}
