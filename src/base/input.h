/* Random-access reading of a file on disk or in memory. Files are never held whole unless a decoder
 * needs that, which keeps the peak of a large bake near the size of its texture. */
#ifndef MT_BASE_INPUT_H
#define MT_BASE_INPUT_H

#include "base/disk.h"
#include "multum/file.h"

typedef struct mt_input {
    mt_call *call;
    int descriptor; /* -1 in memory */
    const uint8_t *memory;
    uint64_t size;
} mt_input;

/* It needs no closing. */
static inline mt_input mt_memory_input(mt_call *call, const void *bytes, uint64_t size) {
    return (mt_input){.call = call, .descriptor = -1, .memory = bytes, .size = size};
}

/* Also makes the file the subject of the call's errors. */
bool mt_open_input(mt_call *call, const multum_source *source, mt_input *input);
void mt_close_input(mt_input *input);

/* Returns fewer bytes only at the end of the file or on an error. Safe on any thread. */
size_t mt_read_some(const mt_input *input, uint64_t offset, void *bytes, size_t size);

/* These fail the call if the file is too short. */
bool mt_check_range(const mt_input *input, uint64_t offset, uint64_t size);
bool mt_read(const mt_input *input, uint64_t offset, void *bytes, size_t size);

/* A range as memory. Pass it to mt_release afterwards. */
const uint8_t *mt_view(const mt_input *input, uint64_t offset, uint64_t size);

/* Fails the call if the file is the stub that Git leaves where it has not fetched a large file. */
bool mt_check_not_lfs_pointer(const mt_input *input);

/* False for one in memory. */
bool mt_stat_input(const mt_input *input, mt_file_status *status);

/* What input.c needs of disk.c. */
bool mt_open_disk_input(mt_input *input, const char *path);
void mt_close_disk_input(const mt_input *input);
size_t mt_read_disk_input(const mt_input *input, uint64_t offset, void *bytes, size_t size);

#endif
