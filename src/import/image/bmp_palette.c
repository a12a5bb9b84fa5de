/* BMP with a palette, raw or run-length encoded. stb_image is not used for these: it reads no RLE,
 * miscounts an OS/2 palette, and looks up indices that are beyond a short one.
 *
 * RLE data is pairs of bytes. A count above 0 repeats the indices in the second byte. A count of 0
 * is an escape: the end of a row, the end of the image, a jump, or that many literal indices padded
 * to an even number of bytes. Pixels that it skips get the palette's first colour. */
#include "import/image/bmp.h"
#include "import/image/read_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { END_OF_ROW, END_OF_IMAGE, JUMP };

/* Jumps allow any ratio, but a tiny file must not claim a huge image. */
enum { MOST_PIXELS_PER_RLE_BYTE = 4096 };

typedef struct palette_reader {
    mt_decoding *decoding;
    mt_read_buffer buffer;
    mt_image image; /* in the file's row order */
    int bits;
    int color_count;
    uint8_t colors[256][4];
} palette_reader;

/* The palette is what lies between the header and the pixels. */
static bool read_palette(palette_reader *reader, const mt_bmp_header *header) {
    if (header->pixel_offset < header->palette_offset + header->entry_size)
        return mt_fail_damaged(reader->decoding, "it has no palette");
    const size_t room = (header->pixel_offset - header->palette_offset) / header->entry_size;
    const size_t count = mt_min_size(room, (size_t)1 << header->bits);
    uint8_t stored[sizeof reader->colors];
    if (!mt_read(reader->decoding->input, header->palette_offset, stored,
                 count * header->entry_size))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bgr = stored + i * header->entry_size;
        memcpy(reader->colors[i], (uint8_t[]){bgr[2], bgr[1], bgr[0], UINT8_MAX}, 4);
    }
    reader->color_count = (int)count;
    return true;
}

/* Indices are packed from the high bit down. Some writers encode a row's padding too, so pixels
 * past its end are dropped. */
static bool put_pixels(const palette_reader *reader, const uint8_t *indices, int count, int x,
                       int y) {
    const int bits = reader->bits;
    uint8_t *row = mt_row(&reader->image, y);
    for (int i = 0; i < mt_min(count, reader->image.width - x); i++) {
        const int index = indices[i * bits / 8] >> (8 - bits - i * bits % 8) & ((1 << bits) - 1);
        if (index >= reader->color_count)
            return mt_fail_damaged(reader->decoding, "a pixel's index is beyond the palette");
        memcpy(row + (ptrdiff_t)4 * (x + i), reader->colors[index], 4);
    }
    return true;
}

/* Rows are padded to four bytes, but the last one need not be. */
static bool read_raw_rows(palette_reader *reader) {
    const mt_image *image = &reader->image;
    const size_t size = (size_t)mt_ceil_div(image->width * reader->bits, 8);
    for (int y = 0; y < image->height; y++) {
        const uint8_t *indices =
            mt_take(&reader->buffer, y + 1 < image->height ? mt_round_up(size, 4) : size);
        if (!indices || !put_pixels(reader, indices, image->width, 0, y))
            return false;
    }
    return true;
}

static bool read_runs(palette_reader *reader) {
    const mt_image *image = &reader->image;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            memcpy(mt_row(image, y) + (ptrdiff_t)4 * x, reader->colors[0], 4);
    int x = 0;
    int y = 0;
    while (y < image->height - 1 || (y < image->height && x < image->width)) {
        const uint8_t *pair = mt_take(&reader->buffer, 2);
        if (!pair)
            return false;
        int count = pair[0];
        const int second = pair[1];
        if (count) {
            uint8_t repeated[UINT8_MAX];
            if (!put_pixels(reader, memset(repeated, second, (size_t)count), count, x, y))
                return false;
        } else if (second == END_OF_IMAGE) {
            break;
        } else if (second == END_OF_ROW) {
            x = 0;
            y++;
        } else if (second == JUMP) {
            const uint8_t *step = mt_take(&reader->buffer, 2);
            if (!step)
                return false;
            count = step[0];
            y += step[1];
        } else {
            count = second;
            const size_t size = (size_t)mt_ceil_div(count * reader->bits, 8);
            const uint8_t *indices = mt_take(&reader->buffer, mt_round_up(size, 2));
            if (!indices || !put_pixels(reader, indices, count, x, y))
                return false;
        }
        x = mt_min(x + count, image->width);
    }
    return true;
}

bool mt_read_palette_bmp(mt_decoding *decoding, const mt_bmp_header *header) {
    const int bits = header->bits;
    const bool is_rle = (header->compression == MT_BMP_RLE8 && bits == 8) ||
                        (header->compression == MT_BMP_RLE4 && bits == 4);
    if (!bits || 8 % bits || (header->compression != MT_BMP_RAW && !is_rle))
        return mt_fail_damaged(decoding, "a bad header, or a variant that is not supported");
    mt_picture *picture = &decoding->picture;
    picture->opaque = true;
    const int64_t rows = llabs(header->height);
    if (!mt_admit(decoding, header->width, rows, MULTUM_FORMAT_RGBA8, 0))
        return false;
    const uint64_t pixels = (uint64_t)header->width * (uint64_t)rows;
    const uint64_t least_size =
        is_rle ? pixels / MOST_PIXELS_PER_RLE_BYTE : pixels * header->bits / 8;
    palette_reader reader = {.decoding = decoding, .bits = bits};
    if (!mt_check_range(decoding->input, header->pixel_offset, least_size) ||
        !read_palette(&reader, header) || !mt_allocate_image(decoding->call, &picture->image) ||
        !mt_open_read_buffer(decoding->input, header->pixel_offset, &reader.buffer))
        return false;
    reader.image = header->height < 0 ? picture->image : mt_flipped(picture->image);
    const bool done = is_rle ? read_runs(&reader) : read_raw_rows(&reader);
    mt_close_read_buffer(&reader.buffer);
    return done;
}
