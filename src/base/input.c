#include "base/input.h"

#include "base/maths.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

bool mt_open_input(mt_call *call, const multum_source *source, mt_input *input) {
    if (!mt_require(call, source && (source->path || source->data), "a path or bytes to read"))
        return false;
    call->subject = source->path;
    *input = mt_memory_input(call, source->data, source->size);
    if ((source->data || mt_open_disk_input(input, source->path)) &&
        (input->size || MT_FAIL(call, CORRUPT, "the file is empty; export it again")))
        return true;
    mt_close_input(input);
    return false;
}

void mt_close_input(mt_input *input) {
    if (input->descriptor >= 0)
        mt_close_disk_input(input);
    input->descriptor = -1;
}

size_t mt_read_some(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    if (offset >= input->size)
        return 0;
    size = mt_min_size(size, input->size - offset);
    if (input->memory) {
        memcpy(bytes, input->memory + offset, size);
        return size;
    }
    return mt_read_disk_input(input, offset, bytes, size);
}

static bool cut_short(const mt_input *input) {
    return MT_FAIL(input->call, CORRUPT,
                   "the file is cut short at %" PRIu64 " bytes; copy or export it again",
                   input->size);
}

bool mt_check_range(const mt_input *input, uint64_t offset, uint64_t size) {
    return (offset <= input->size && size <= input->size - offset) || cut_short(input);
}

bool mt_read(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    return mt_read_some(input, offset, bytes, size) == size || cut_short(input);
}

const uint8_t *mt_view(const mt_input *input, uint64_t offset, uint64_t size) {
    if (!mt_check_range(input, offset, size))
        return NULL;
    if (input->memory)
        return input->memory + offset;
    uint8_t *copy = mt_allocate(input->call, size);
    return copy && mt_read(input, offset, copy, (size_t)size) ? copy : NULL;
}

bool mt_check_not_lfs_pointer(const mt_input *input) {
    static const char signature[] = "version https://git-lfs";
    char start[sizeof signature] = "";
    mt_read_some(input, 0, start, sizeof start - 1);
    return strcmp(start, signature) != 0 ||
           MT_FAIL(input->call, UNSUPPORTED, "is a Git LFS pointer; run `git lfs pull`");
}
