/* What a save keeps of the file that it replaces, and saving to descriptors. */
#include "harness/check.h"

#include <weft/weft.h>

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MUST(call) CHECK((call) >= 0, "%s: %s", #call, strerror(errno))

enum { OWNER = 12345, GROUP = 23456, STRANGER = 34567 };

static weft_world *world;
static size_t saved_size; /* of the world's checkpoint */

static struct stat facts_of(const char *path) {
    struct stat facts;
    MUST(stat(path, &facts));
    return facts;
}

static int open_with_old_text(int flags) {
    const int file = open("file", O_CREAT | O_EXCL | flags, 0666);
    MUST(write(file, "old", 3));
    return file;
}

static const char *path_of(const char *folder, int descriptor) {
    static char path[64];
    snprintf(path, sizeof path, "%s/%d", folder, descriptor);
    return path;
}

static void check_refusal(const char *path, const char *advice) {
    CHECK(weft_save(world, path) == WEFT_IO && strstr(weft_last_error(), advice), "not \"%s\": %s",
          advice, weft_last_error());
    CHECK(facts_of("file").st_size == 3, "the old file is gone");
}

static void print_around_a_save(int flags) {
    const int log = open_with_old_text(O_RDWR | flags), own_output = dup(STDOUT_FILENO);
    MUST(dup2(log, STDOUT_FILENO));
    fputs("before", stdout);
    CHECK_OK(weft_save(world, "/dev/stdout"));
    fputs("after", stdout);
    fflush(stdout);
    MUST(dup2(own_output, STDOUT_FILENO));

    char start[10] = "", end[10] = "";
    MUST(pread(log, start, 9, 0));
    MUST(pread(log, end, 9, (off_t)(9 + saved_size)));
    CHECK(strcmp(start, "oldbefore") == 0 && strcmp(end, "after") == 0, "%s...%s", start, end);
    CHECK((size_t)facts_of("file").st_size == 14 + saved_size, "the log was replaced");
    close(log);
    close(own_output);
}

static void standard_output_is_appended_to(void) {
    print_around_a_save(O_APPEND);
}

static void standard_output_goes_on_from_its_position(void) {
    print_around_a_save(0);
}

static void an_unlinked_file_is_written_and_loses_its_old_end(void) {
    const int file = open_with_old_text(O_RDWR);
    MUST(unlink("file"));
    MUST(ftruncate(file, 100000));
    MUST(lseek(file, 0, SEEK_SET));
    CHECK_OK(weft_save(world, path_of("/proc/self/fd", file)));
    CHECK((size_t)lseek(file, 0, SEEK_END) == saved_size, "the file has another size");
    CHECK_OK(weft_load(world, path_of("/dev/fd", file), NULL));
    close(file);
}

static void a_socket_is_written(void) {
    int ends[2];
    char bytes[4096];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    CHECK_OK(weft_save(world, path_of("/dev/fd", ends[0])));
    CHECK((size_t)read(ends[1], bytes, sizeof bytes) == saved_size, "the checkpoint did not come");
    close(ends[0]);
    close(ends[1]);
}

static void a_descriptor_for_reading_is_refused(void) {
    close(open_with_old_text(O_WRONLY));
    const int file = open("file", O_RDONLY);
    check_refusal(path_of("/dev/fd", file), "open for writing");
    close(file);
}

static void a_read_only_file_is_refused(void) {
    close(open_with_old_text(O_WRONLY));
    MUST(chmod("file", 0444));
    check_refusal("file", "read-only");
}

static void the_owner_group_mode_and_attributes_are_kept(void) {
    close(open_with_old_text(O_WRONLY));
    if (geteuid() == 0) MUST(chown("file", OWNER, GROUP));
    MUST(chmod("file", 02640));
    const bool has_attributes = setxattr("file", "user.run", "7", 1, 0) == 0;
    const struct stat old = facts_of("file");
    CHECK_OK(weft_save(world, "file"));
    const struct stat now = facts_of("file");
    CHECK(now.st_uid == old.st_uid && now.st_gid == old.st_gid, "it is %u:%u's", now.st_uid,
          now.st_gid);
    CHECK(now.st_mode == old.st_mode, "the mode is %o", now.st_mode);
    CHECK(!has_attributes || getxattr("file", "user.run", NULL, 0) == 1, "the attribute is lost");
}

/* Only root can act as two users. */
static void another_users_file_is_not_taken_over(void) {
    close(open_with_old_text(O_WRONLY));
    MUST(chown("file", OWNER, GROUP));
    MUST(chmod("file", 0666));
    MUST(chmod(".", 0777));
    MUST(seteuid(STRANGER));
    check_refusal("file", "owner");
    MUST(seteuid(0));
}

static void run(void (*test)(void), const char *name) {
    check_context("%s", name);
    test();
    unlink("file");
    glob_t found;
    CHECK(glob("*", 0, NULL, &found) == GLOB_NOMATCH, "%s was left", found.gl_pathv[0]);
    globfree(&found);
}
#define RUN(test) run(test, #test)

int main(void) {
    char folder[] = "saving-XXXXXX";
    CHECK(mkdtemp(folder), "%s", strerror(errno));
    MUST(chdir(folder));
    world = weft_world_create(&(weft_world_desc){.threads = 1});
    CHECK_OK(weft_save(world, "file"));
    saved_size = (size_t)facts_of("file").st_size;
    MUST(unlink("file"));

    RUN(standard_output_is_appended_to);
    RUN(standard_output_goes_on_from_its_position);
    RUN(an_unlinked_file_is_written_and_loses_its_old_end);
    RUN(a_socket_is_written);
    RUN(a_descriptor_for_reading_is_refused);
    RUN(a_read_only_file_is_refused);
    RUN(the_owner_group_mode_and_attributes_are_kept);
    if (geteuid() == 0) RUN(another_users_file_is_not_taken_over);

    weft_world_destroy(world);
    MUST(chdir(".."));
    MUST(rmdir(folder));
    return 0;
}
