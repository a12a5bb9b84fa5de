#include "base/memory.h"
#include "file/container/container.h"

#include <stdio.h>
#include <string.h>

static void read_pair(const char *key, size_t size, multum_file_info *info) {
    const size_t key_size = strnlen(key, size) + 1;
    if (key_size > size)
        return;
    const char *value = key + key_size;
    const size_t length = strnlen(value, size - key_size);
    if (strcmp(key, "KTXorientation") == 0)
        info->texture.bottom_up =
            (length >= 2 && value[1] == 'u') || memmem(value, length, "T=u", 3);
    else if (strcmp(key, "KTXswizzle") == 0 && length == 4 && memcmp(value, "rgba", 4) != 0)
        memcpy(info->texture.swizzle, value, 4);
    else if (strcmp(key, "KTXwriter") == 0)
        snprintf(info->writer, sizeof info->writer, "%.*s",
                 (int)mt_min_size(length, sizeof info->writer), value);
}

bool mt_read_ktx_pairs(const mt_input *input, uint64_t offset, uint32_t total,
                       multum_file_info *info) {
    const char *pairs = (const char *)mt_view(input, offset, total);
    if (!pairs)
        return false;
    uint32_t size;
    for (size_t at = 0; at + sizeof size <= total; at += mt_round_up(size, 4)) {
        memcpy(&size, pairs + at, sizeof size);
        at += sizeof size;
        if (size > total - at)
            return MT_FAIL(input->call, CORRUPT,
                           "a KTX key runs past the key data; write the file again");
        read_pair(pairs + at, size, info);
    }
    mt_release(input->call, pairs);
    return true;
}
