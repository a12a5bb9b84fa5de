/* `hashes FILE` holds every instruction set to the file's hashes. `hashes` alone prints them. */
#include "hashes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* FNV-1a. */
#define HASH_START UINT64_C(0xCBF29CE484222325)
#define HASH_PRIME UINT64_C(0x100000001B3)

static const char *const cpu_names[] = {"best", "baseline", "avx2", "avx512"};

void must(const run *r, multum_status status) {
    if (status) {
        fprintf(stderr, "%s\n", r->context.error);
        exit(1);
    }
}

void expect(run *r, bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "not so: %s\n", claim);
        r->failures++;
    }
}

void add_bytes(run *r, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        r->hash = (r->hash ^ ((const uint8_t *)bytes)[i]) * HASH_PRIME;
}

void add_texture(run *r, const multum_texture *texture) {
    for (uint32_t i = 0; i < texture->level_count; i++)
        add_bytes(r, texture->levels[i].data, texture->levels[i].size);
}

void end_case(run *r, const char *kind, const char *name) {
    char line[200];
    snprintf(line, sizeof line, "%016" PRIx64 " %s %s", r->hash, kind, name);
    r->hash = HASH_START;
    if (!r->expected) {
        puts(line);
        return;
    }
    const size_t length = strcspn(r->expected, "\r\n");
    if (length != strlen(line) || memcmp(line, r->expected, length) != 0) {
        printf("%s: got %s\n  expected %.*s\n", cpu_names[r->context.cpu], line, (int)length,
               r->expected);
        r->failures++;
    }
    r->expected += length + strspn(r->expected + length, "\r\n");
}

static int hash_all(multum_cpu cpu, unsigned threads, char *expected) {
    run r = {.context = {.cpu = cpu, .threads = threads}, .hash = HASH_START, .expected = expected};
    hash_bakes(&r);
    hash_drawings(&r);
    hash_containers(&r);
    expect(&r, !expected || !*r.expected, "the file has a line for each case, and no more");
    return r.failures;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return hash_all(MULTUM_CPU_BASELINE, 1, NULL);
    static char expected[1 << 16];
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    expected[fread(expected, 1, sizeof expected - 1, file)] = '\0';
    fclose(file);
    int failures = 0;
    for (multum_cpu cpu = MULTUM_CPU_BASELINE; cpu <= MULTUM_CPU_AVX512; cpu++)
        if (multum_cpu_supported(cpu)) {
            const int count = hash_all(cpu, 1 + (unsigned)cpu, expected);
            printf("%s: %d hashes differ\n", cpu_names[cpu], count);
            failures += count;
        }
    if (failures)
        puts("If the output was meant to change, run `make hashes`.");
    return failures != 0;
}
