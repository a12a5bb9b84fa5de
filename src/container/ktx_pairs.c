/* The key and value pairs of KTX 1 and KTX2. */
#include "base/memory.h"
#include "container/container.h"

#include <stdio.h>
#include <string.h>

/* The way that an axis runs, or 0. KTX 1 spells it "S=r,T=d,R=i", and KTX2 "rdi". */
static int direction_of(const char *value, size_t length, size_t axis) {
    if (!memchr(value, '=', length))
        return axis < length ? value[axis] : '\0';
    for (size_t at = 0; at + 2 < length; at++)
        if (value[at] == "STR"[axis] && value[at + 1] == '=')
            return value[at + 2];
    return '\0';
}

static void read_orientation(const char *value, size_t length, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    contents->right_to_left = direction_of(value, length, 0) == 'l';
    texture->bottom_up = direction_of(value, length, 1) == 'u';
    /* The two usual orientations, "rdi" and "ruo", both keep their slices in order. */
    contents->slices_reversed =
        texture->depth > 1 && direction_of(value, length, 2) == (texture->bottom_up ? 'i' : 'o');
}

static bool read_pair(mt_call *call, const char *key, size_t size, mt_contents *contents) {
    multum_file_info *info = &contents->info;
    const size_t key_size = strnlen(key, size) + 1;
    if (key_size > size)
        return true;
    const char *value = key + key_size;
    const size_t length = strnlen(value, size - key_size);
    if (strcmp(key, "KTXorientation") == 0 || strcmp(key, "KTXOrientation") == 0)
        read_orientation(value, length, contents);
    else if (strcmp(key, "KTXswizzle") == 0 && length == 4 && memcmp(value, "rgba", 4) != 0)
        memcpy(info->texture.swizzle, value, 4);
    else if (strcmp(key, "KTXwriter") == 0)
        snprintf(info->writer, sizeof info->writer, "%.*s",
                 (int)mt_min_size(length, sizeof info->writer), value);
    else if (strcmp(key, "KTXcubemapIncomplete") == 0)
        return MT_FAIL(call, UNSUPPORTED,
                       "is a cube that lacks faces (KTXcubemapIncomplete); save it with all six");
    return true;
}

bool mt_read_ktx_pairs(const mt_input *input, uint64_t offset, uint32_t total,
                       mt_contents *contents) {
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
        if (!read_pair(input->call, pairs + at, size, contents))
            return false;
    }
    mt_release(input->call, pairs);
    return true;
}
