/* Reading a file from front to back in small pieces, without a system call for each. */
#ifndef MT_IMPORT_IMAGE_READ_BUFFER_H
#define MT_IMPORT_IMAGE_READ_BUFFER_H

#include "base/input.h"

/* The most that can be taken at once: a row of the widest image at four bytes a texel. */
enum { MT_READ_BUFFER_SIZE = 4 * MULTUM_MAX_SIDE };

typedef struct mt_read_buffer {
    const mt_input *input;
    uint8_t *bytes; /* the call's */
    size_t capacity;
    const uint8_t *next, *end; /* what has been read and not yet taken */
    uint64_t end_offset;       /* of `end`, in the file */
} mt_read_buffer;

bool mt_open_read_buffer(const mt_input *input, uint64_t offset, mt_read_buffer *buffer);
void mt_close_read_buffer(const mt_read_buffer *buffer);

/* Reads on until `size` bytes lie at `next`. Fails the call if the file ends first. */
bool mt_fill_read_buffer(mt_read_buffer *buffer, size_t size);

/* The next `size` bytes, which stay valid until more are taken; NULL if the call has failed. */
static inline const uint8_t *mt_take(mt_read_buffer *buffer, size_t size) {
    if ((size_t)(buffer->end - buffer->next) < size && !mt_fill_read_buffer(buffer, size))
        return NULL;
    buffer->next += size;
    return buffer->next - size;
}

#endif
