#include "import/image/read_buffer.h"

#include "base/memory.h"

#include <string.h>

bool mt_open_read_buffer(const mt_input *input, uint64_t offset, mt_read_buffer *buffer) {
    const size_t capacity =
        input->size < MT_READ_BUFFER_SIZE ? (size_t)input->size : MT_READ_BUFFER_SIZE;
    uint8_t *bytes = mt_allocate(input->call, capacity);
    *buffer = (mt_read_buffer){.input = input,
                               .bytes = bytes,
                               .capacity = capacity,
                               .next = bytes,
                               .end = bytes,
                               .end_offset = offset};
    return bytes != NULL;
}

void mt_close_read_buffer(const mt_read_buffer *buffer) {
    mt_release(buffer->input->call, buffer->bytes);
}

bool mt_fill_read_buffer(mt_read_buffer *buffer, size_t size) {
    const mt_input *input = buffer->input;
    const size_t kept = (size_t)(buffer->end - buffer->next);
    if (!mt_check_range(input, buffer->end_offset, size - kept))
        return false;
    const uint64_t left = input->size - buffer->end_offset;
    const size_t added = left < buffer->capacity - kept ? (size_t)left : buffer->capacity - kept;
    memmove(buffer->bytes, buffer->next, kept);
    if (!mt_read(input, buffer->end_offset, buffer->bytes + kept, added))
        return false;
    buffer->next = buffer->bytes;
    buffer->end = buffer->bytes + kept + added;
    buffer->end_offset += added;
    return true;
}
