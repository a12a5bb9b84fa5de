/* The default memory cap inside a container, whose files are stood in for. */
#include "support.h"

typedef struct file {
    const char *path, *text;
} file;

static const file *files;

/* The library's calls come here. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) FILE *fopen(const char *path, const char *mode) {
    (void)mode;
    for (const file *f = files; f && f->path; f++)
        if (strcmp(f->path, path) == 0)
            return fmemopen((void *)f->text, strlen(f->text), "r");
    return NULL;
}

static multum_status allocate_128_mib(const file *given, size_t memory_limit) {
    multum_texture texture = {MULTUM_FORMAT_RGBA8, 8192, 4096, .level_count = 1};
    files = given;
    context.memory_limit = memory_limit;
    const multum_status status = multum_texture_allocate(&context, &texture);
    multum_texture_free(&texture);
    return status;
}

TEST(the_least_limit_above_the_process_is_the_cap) {
    const file nested[] = {{"/proc/self/cgroup", "0::/ci/job\n"},
                           {"/sys/fs/cgroup/ci/job/memory.max", "max\n"},
                           {"/sys/fs/cgroup/ci/memory.max", "104857600\n"},
                           {"/sys/fs/cgroup/memory.max", "125829120\n"},
                           {0}};
    assert_refused(allocate_128_mib(nested, 0), MULTUM_ERROR_LIMIT, "cap of 100 MiB");
    assert_done(allocate_128_mib(nested, 200 << 20));
}

TEST(version_1_may_hide_the_path) {
    const file docker[] = {{"/proc/self/cgroup", "5:cpu:/\n4:memory:/docker/7f\n0::/\n"},
                           {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "94371840\n"},
                           {0}};
    assert_refused(allocate_128_mib(docker, 0), MULTUM_ERROR_LIMIT, "cap of 90 MiB");
}

TEST(without_a_limit_the_machine_is_the_cap) {
    const file host[] = {
        {"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/memory.max", "max\n"}, {0}};
    assert_done(allocate_128_mib(host, 0));
    assert_done(allocate_128_mib(NULL, 0));
}

RUN_TESTS(T(the_least_limit_above_the_process_is_the_cap), T(version_1_may_hide_the_path),
          T(without_a_limit_the_machine_is_the_cap))
