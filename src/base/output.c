#include "base/output.h"

#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

bool mt_open_output(mt_call *call, const char *path, mt_output *output) {
    *output = (mt_output){.call = call, .descriptor = -1};
    if (!path)
        return true;
    call->subject = path;
    return mt_open_disk_output(output, path);
}

static bool write_to_memory(mt_output *output, uint64_t offset, const void *bytes, size_t size) {
    if (offset + size > output->capacity) {
        const uint64_t capacity = offset + size + output->capacity;
        uint8_t *larger = mt_allocate(output->call, capacity);
        if (!larger)
            return false;
        if (output->size)
            memcpy(larger, output->memory, output->size);
        mt_release(output->call, output->memory);
        output->memory = larger;
        output->capacity = capacity;
    }
    if (offset > output->size) /* as in a file, a gap reads as zeros */
        memset(output->memory + output->size, 0, offset - output->size);
    memcpy(output->memory + offset, bytes, size);
    return true;
}

bool mt_write_at(mt_output *output, uint64_t offset, const void *bytes, size_t size) {
    if (!size)
        return true;
    if (!(output->path ? mt_write_disk_output(output, offset, bytes, size)
                       : write_to_memory(output, offset, bytes, size)))
        return false;
    if (offset + size > output->size)
        output->size = offset + size;
    return true;
}

bool mt_write_payload(mt_output *output, const void *bytes, size_t size) {
    const mt_extent ahead = output->written_ahead;
    const size_t skipped = ahead.bytes == bytes && ahead.offset == output->size ? ahead.size : 0;
    output->size += skipped;
    mt_advance(output->call, skipped);
    const size_t piece = output->path ? 16 * MT_MIB : size; /* memory then grows only once */
    for (size_t done = skipped; done < size; done += piece) {
        const size_t count = mt_min_size(piece, size - done);
        if (!mt_write(output, (const uint8_t *)bytes + done, count) ||
            !mt_advance(output->call, count))
            return false;
    }
    return true;
}

mt_input mt_read_back(const mt_output *output) {
    return (mt_input){.call = output->call,
                      .descriptor = output->descriptor,
                      .memory = output->memory,
                      .size = output->size};
}

bool mt_close_output(mt_output *output) {
    if (output->path)
        mt_close_disk_output(output);
    return mt_ok(output->call);
}
