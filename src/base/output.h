/* Writing to memory, or to a temporary file that takes its final name only when it is whole. */
#ifndef MT_BASE_OUTPUT_H
#define MT_BASE_OUTPUT_H

#include "base/input.h"

/* Bytes in memory, and their place in a file. */
typedef struct mt_extent {
    const uint8_t *bytes;
    uint64_t offset;
    size_t size;
} mt_extent;

typedef struct mt_output {
    mt_call *call;
    int descriptor; /* -1 in memory */
    char *path, *temporary_path;
    uint8_t *memory;
    uint64_t size, capacity;
    mt_extent written_ahead; /* zero it if those bytes change */
    bool must_be_new;        /* closing fails rather than replace a file */
} mt_output;

/* A NULL path writes to memory. If this succeeds, mt_close_output must follow. */
bool mt_open_output(mt_call *call, const char *path, mt_output *output);

bool mt_write_at(mt_output *output, uint64_t offset, const void *bytes, size_t size);

static inline bool mt_write(mt_output *output, const void *bytes, size_t size) {
    return mt_write_at(output, output->size, bytes, size);
}

/* Adds `size` bytes to `written_ahead`. A failure is left for the real write to meet and report. */
bool mt_write_early(mt_output *output, size_t size);

/* A long write that counts towards progress, can be cancelled, and skips what was written ahead. */
bool mt_write_payload(mt_output *output, const void *bytes, size_t size);

/* What has been written so far, while the output is open. It needs no closing. */
mt_input mt_read_back(const mt_output *output);

/* Renames the file if the call has not failed, and removes it otherwise. */
bool mt_close_output(mt_output *output);

/* What output.c needs of disk_output.c. */
bool mt_open_disk_output(mt_output *output, const char *path);
bool mt_write_disk_output(const mt_output *output, uint64_t offset, const uint8_t *bytes,
                          size_t size);
void mt_close_disk_output(mt_output *output);

#endif
