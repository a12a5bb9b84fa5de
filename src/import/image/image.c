#include "import/image/image.h"

#include "base/memory.h"

#include <string.h>

bool mt_admit(mt_decoding *decoding, int64_t width, int64_t height, multum_format format,
              uint64_t working_memory) {
    if (width <= 0 || height <= 0)
        return mt_fail_damaged(decoding, "it has no texels");
    if (!mt_check_sides(decoding->call, width, height))
        return false;
    mt_image *image = &decoding->picture.image;
    *image = mt_tight_image(NULL, format, (int)width, (int)height);
    return decoding->admit(decoding, working_memory) &&
           mt_start_stage(decoding->call, "read", (size_t)height);
}

bool mt_admit_if_room(mt_decoding *decoding, uint64_t working_memory) {
    return mt_check_room(decoding->call, mt_image_bytes(&decoding->picture.image) + working_memory);
}

bool mt_stop_at_header(mt_decoding *decoding, uint64_t working_memory) {
    (void)decoding;
    (void)working_memory;
    return false;
}

bool mt_rows_decoded(mt_decoding *decoding, int first_row, int end_row) {
    if (decoding->rows_ready)
        decoding->rows_ready(decoding, end_row);
    return mt_advance(decoding->call, (size_t)(end_row - first_row));
}

bool mt_fail_damaged(const mt_decoding *decoding, const char *cause) {
    return MT_FAIL(decoding->call, CORRUPT, "cannot be read as %s (%s); export it again",
                   decoding->picture.container, cause);
}

bool mt_keep_profile(mt_decoding *decoding, const void *profile, size_t size) {
    uint8_t *copy = mt_allocate(decoding->call, size);
    if (!copy)
        return false;
    decoding->picture.profile = memcpy(copy, profile, size);
    decoding->picture.profile_size = size;
    return true;
}
