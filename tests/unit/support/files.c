#include "files.h"

#include "check.h"

#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

static char folder[PATH_MAX];
static void *lent[256];
static size_t lent_count, files_seen;

static char *lend(size_t size) {
    check(lent_count < LENGTH(lent));
    char *memory = lent[lent_count++] = calloc(1, size);
    check(memory);
    return memory;
}

const char *test_path(const char *name) {
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/weft-unit-XXXXXX", parent ? parent : "/tmp");
        check(mkdtemp(folder));
    }
    const size_t size = strlen(folder) + strlen(name) + 2;
    char *path = lend(size);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

static int count_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)path, (void)status, (void)walk;
    files_seen += type == FTW_F;
    return 0;
}

size_t test_file_count(void) {
    files_seen = 0;
    check_eq(nftw(folder, count_entry, 8, FTW_PHYS), 0);
    return files_seen;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void remove_test_files(void) {
    fill_disk_at(SIZE_MAX);
    if (*folder) check_eq(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    while (lent_count) free(lent[--lent_count]);
}

struct bytes read_file(const char *path) {
    struct stat status;
    check_eq(stat(path, &status), 0);
    const struct bytes bytes = {lend((size_t)status.st_size + 1), (size_t)status.st_size};
    FILE *file = fopen(path, "rb");
    check(file);
    check_eq(fread(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
    return bytes;
}

void check_file_holds(const char *path, struct bytes expected) {
    const struct bytes actual = read_file(path);
    check_eq(actual.size, expected.size);
    check(memcmp(actual.data, expected.data, actual.size) == 0);
}

void write_file(const char *path, const void *data, size_t size) {
    char parent[PATH_MAX];
    for (const char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    remove(path); /* some file systems flush a file that is truncated and rewritten */
    FILE *file = fopen(path, "wb");
    check(file);
    check_eq(fwrite(data, 1, size, file), size);
    check_eq(fclose(file), 0);
}

void fill_disk_at(size_t size) {
    struct rlimit limit;
    check_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    check_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}
