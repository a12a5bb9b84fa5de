/* The EXIF orientation: reading it, and turning the picture by it. */
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/image/image.h"

#include <string.h>

/* The parts of a TIFF structure that lead to the tag, from the TIFF 6.0 specification. */
enum { HEADER_SIZE = 8, TIFF_MAGIC = 42, ENTRY_SIZE = 12, TAG_ORIENTATION = 0x112, TYPE_SHORT = 3 };

static uint32_t read_integer(const uint8_t *bytes, int size, bool is_big_endian) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return value;
}

void mt_read_orientation(mt_decoding *decoding, const uint8_t *exif, size_t size) {
    static const char jpeg_prefix[6] = "Exif\0";
    if (size >= sizeof jpeg_prefix && memcmp(exif, jpeg_prefix, sizeof jpeg_prefix) == 0) {
        exif += sizeof jpeg_prefix;
        size -= sizeof jpeg_prefix;
    }
    if (size < HEADER_SIZE)
        return;
    const bool is_big_endian = memcmp(exif, "MM", 2) == 0;
    if ((!is_big_endian && memcmp(exif, "II", 2) != 0) ||
        read_integer(exif + 2, 2, is_big_endian) != TIFF_MAGIC)
        return;
    /* The first directory is a count of entries, each a tag, a type, a count and a value. */
    const size_t directory = read_integer(exif + 4, 4, is_big_endian);
    if (directory > size - 2)
        return;
    const size_t count = mt_min_size(read_integer(exif + directory, 2, is_big_endian),
                                     (size - directory - 2) / ENTRY_SIZE);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = exif + directory + 2 + i * ENTRY_SIZE;
        if (read_integer(entry, 2, is_big_endian) != TAG_ORIENTATION)
            continue;
        const uint32_t orientation = read_integer(entry + 8, 2, is_big_endian);
        if (read_integer(entry + 2, 2, is_big_endian) == TYPE_SHORT && orientation <= 8)
            decoding->picture.orientation = (int)orientation;
        return;
    }
}

typedef struct turn {
    const uint8_t *origin; /* the source of the top left texel */
    ptrdiff_t right, down; /* source bytes per step in the result */
    mt_image to;
} turn;

static inline void copy_texels(const turn *job, int first_row, int end_row, size_t size) {
    /* Narrow columns keep a quarter turn's reads in cache. */
    enum { COLUMNS = 32 };
    for (int left = 0; left < job->to.width; left += COLUMNS)
        for (int y = first_row; y < end_row; y++)
            for (int x = left; x < mt_min(left + COLUMNS, job->to.width); x++)
                memcpy(mt_row(&job->to, y) + (size_t)x * size,
                       job->origin + (y * job->down + x * job->right), size);
}

static void turn_band(void *argument, int first_row, int end_row) {
    const turn job = *(const turn *)argument;
    const size_t size = mt_format_of(job.to.format)->block_size;
    if (size == 4)
        copy_texels(&job, first_row, end_row, 4);
    else
        copy_texels(&job, first_row, end_row, size);
}

void mt_mirror(const mt_image *image) {
    const size_t size = mt_format_of(image->format)->block_size;
    for (int y = 0; y < image->height; y++) {
        uint8_t *right = mt_texel(image, image->width - 1, y);
        for (uint8_t *left = mt_row(image, y); left < right; left += size, right -= size) {
            for (size_t i = 0; i < size; i++) {
                const uint8_t byte = left[i];
                left[i] = right[i];
                right[i] = byte;
            }
        }
    }
}

bool mt_turn_upright(mt_call *call, mt_picture *picture) {
    const int orientation = picture->orientation;
    if (orientation <= 1)
        return true;
    const bool transposed = mt_lies_sideways(picture);
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const mt_image from = from_bottom ? mt_flipped(picture->image) : picture->image;
    const ptrdiff_t size = mt_format_of(from.format)->block_size;
    const ptrdiff_t along_row = from_right ? -size : size;
    turn job = {
        .origin = from.data + (from_right ? (from.width - 1) * size : 0),
        .right = transposed ? from.pitch : along_row,
        .down = transposed ? along_row : from.pitch,
        .to = {.width = transposed ? from.height : from.width,
               .height = transposed ? from.width : from.height,
               .format = from.format},
    };
    if (!mt_allocate_image(call, &job.to) ||
        !mt_for_bands(call, job.to.width, job.to.height, turn_band, &job))
        return false;
    mt_release(call, picture->image.data);
    picture->image = job.to;
    return true;
}
