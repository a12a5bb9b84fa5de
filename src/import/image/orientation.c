/* The EXIF orientation: reading it, and turning the picture by it. */
#include "base/memory.h"
#include "base/parallel.h"
#include "import/image/image.h"

#include <libexif/exif-data.h>
#include <string.h>

bool mt_read_orientation(mt_decoding *decoding, const uint8_t *exif, size_t size) {
    static const char prefix[6] = "Exif\0";
    const size_t present =
        size >= sizeof prefix && memcmp(exif, prefix, sizeof prefix) == 0 ? sizeof prefix : 0;
    size = mt_min_size(size - present, UINT16_MAX); /* libexif reads no further */
    uint8_t *prefixed = mt_allocate(decoding->call, sizeof prefix + size);
    if (!prefixed)
        return false;
    memcpy(prefixed, prefix, sizeof prefix);
    memcpy(prefixed + sizeof prefix, exif + present, size);
    ExifData *data = exif_data_new_from_data(prefixed, (unsigned)(sizeof prefix + size));
    mt_release(decoding->call, prefixed);
    if (!data)
        return MT_FAIL(decoding->call, MEMORY, "out of memory reading the EXIF tags");
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
        decoding->picture.orientation = orientation <= 8 ? orientation : 0;
    }
    exif_data_unref(data);
    return true;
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
    const ptrdiff_t size = mt_format_of(from.format)->block_size,
                    along_row = from_right ? -size : size;
    turn job = {from.data + (from_right ? (from.width - 1) * size : 0),
                transposed ? from.pitch : along_row,
                transposed ? along_row : from.pitch,
                {.width = transposed ? from.height : from.width,
                 .height = transposed ? from.width : from.height,
                 .format = from.format}};
    if (!mt_allocate_image(call, &job.to) ||
        !mt_for_bands(call, job.to.width, job.to.height, turn_band, &job))
        return false;
    mt_release(call, picture->image.data);
    picture->image = job.to;
    return true;
}
