/* Truevision TGA, versions 1 and 2: grey, colour-mapped or true colour, raw or run-length encoded.
 *
 * The header's descriptor gives the corner that comes first and the number of attribute bits, which
 * are alpha. Version 2's extension area, found from the file's end, says what those bits mean and
 * may add a gamma and a colour correction table. Each row's pixels are gathered as stored, since a
 * run may cross rows, and then widened to grey or RGBA. */
#include "base/memory.h"
#include "import/image/image.h"
#include "import/image/read_buffer.h"

#include <string.h>

enum { HEADER_SIZE = 18, FOOTER_SIZE = 26, EXTENSION_SIZE = 495, LONGEST_RUN = 128 };
enum { TYPE_MAPPED = 1, TYPE_TRUE_COLOR = 2, TYPE_GREY = 3, TYPE_RUN_LENGTH = 8 };
enum { ATTRIBUTE_BITS = 0x0F, RIGHT_TO_LEFT = 0x10, TOP_TO_BOTTOM = 0x20, INTERLEAVED = 0xC0 };

/* Offsets in the extension area. The gamma is a numerator and a denominator. */
enum { GAMMA_AT = 478, CORRECTION_OFFSET_AT = 482, ATTRIBUTES_TYPE_AT = 494 };

/* The extension area's attributes type. */
enum { NO_ALPHA, IGNORABLE_DATA, RETAINED_DATA, STRAIGHT_ALPHA, PREMULTIPLIED_ALPHA, NOT_STATED };

typedef struct tga_reader {
    mt_decoding *decoding;
    mt_read_buffer buffer;
    unsigned type, pixel_bits, descriptor;
    unsigned map_first, map_length, map_bits;
    unsigned attributes_type;
    uint32_t correction_offset;
    bool alpha_undeclared; /* pixels have a byte for it, but no header says so */
    uint8_t *map;          /* RGBA */
    /* The packet that is being read. */
    size_t run_left;
    bool run_repeats;
    uint32_t repeated;
} tga_reader;

static unsigned word_at(const uint8_t *bytes) {
    return bytes[0] | (unsigned)bytes[1] << 8;
}

static uint32_t long_at(const uint8_t *bytes) {
    return word_at(bytes) | (uint32_t)word_at(bytes + 2) << 16;
}

static size_t bytes_for(unsigned bits) {
    return (bits + 7) / 8;
}

static unsigned kind_of(const tga_reader *reader) {
    return reader->type & ~(unsigned)TYPE_RUN_LENGTH;
}

static bool is_color_depth(unsigned bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static bool is_valid(const tga_reader *reader) {
    const bool one_or_two_bytes = reader->pixel_bits == 8 || reader->pixel_bits == 16;
    switch (kind_of(reader)) {
    case TYPE_MAPPED:
        return one_or_two_bytes && reader->map_length && is_color_depth(reader->map_bits);
    case TYPE_TRUE_COLOR: return is_color_depth(reader->pixel_bits);
    case TYPE_GREY: return one_or_two_bytes;
    default: return false;
    }
}

static bool read_extension(tga_reader *reader) {
    const mt_input *input = reader->decoding->input;
    uint8_t footer[FOOTER_SIZE];
    uint8_t area[EXTENSION_SIZE];
    reader->attributes_type = NOT_STATED;
    if (input->size < HEADER_SIZE + EXTENSION_SIZE + FOOTER_SIZE)
        return true;
    if (!mt_read(input, input->size - FOOTER_SIZE, footer, sizeof footer))
        return false;
    const uint32_t offset = long_at(footer);
    if (memcmp(footer + 8, "TRUEVISION-XFILE.", 18) != 0 || !offset ||
        mt_read_some(input, offset, area, sizeof area) < sizeof area ||
        word_at(area) < EXTENSION_SIZE)
        return true;
    reader->attributes_type = area[ATTRIBUTES_TYPE_AT];
    reader->correction_offset = long_at(area + CORRECTION_OFFSET_AT);
    if (word_at(area + GAMMA_AT) && word_at(area + GAMMA_AT + 2)) {
        const float gamma = (float)word_at(area + GAMMA_AT) / (float)word_at(area + GAMMA_AT + 2);
        /* Writers disagree on which way up the ratio is, and 2.4 is sRGB's own exponent. */
        const float exponent = gamma < 1 ? 1 / gamma : gamma;
        mt_tag_gamma(&reader->decoding->picture, "the TGA gamma",
                     exponent > 2.39F && exponent < 2.41F ? 2.2F : exponent, NULL);
    }
    return true;
}

static void interpret_alpha(tga_reader *reader) {
    mt_picture *picture = &reader->decoding->picture;
    const unsigned bits = kind_of(reader) == TYPE_MAPPED ? reader->map_bits : reader->pixel_bits;
    const bool has_byte = bits == (picture->grey ? 16 : 32);
    const bool counted = reader->descriptor & ATTRIBUTE_BITS;
    const bool denied = reader->attributes_type == IGNORABLE_DATA;
    const bool declared =
        reader->attributes_type < NOT_STATED ? reader->attributes_type != NO_ALPHA : counted;
    const bool has_alpha = !denied && (has_byte || (bits == 16 && declared));
    picture->opaque = !has_alpha;
    picture->alpha_is_data = has_alpha && reader->attributes_type == RETAINED_DATA;
    picture->premultiplied = has_alpha && reader->attributes_type == PREMULTIPLIED_ALPHA;
    picture->multiplied_as_stored = picture->premultiplied;
    reader->alpha_undeclared = has_alpha && !declared;
}

static void widen_colors(const uint8_t *restrict from, size_t count, unsigned bits, bool opaque,
                         uint8_t *restrict rgba) {
    if (bits == 32) {
        const uint32_t least_alpha = opaque ? 0xFF000000 : 0;
        for (size_t x = 0; x < count; x++) {
            uint32_t pixel;
            memcpy(&pixel, from + 4 * x, sizeof pixel);
            pixel =
                (pixel & 0xFF00FF00) | (pixel >> 16 & 0xFF) | (pixel & 0xFF) << 16 | least_alpha;
            memcpy(rgba + 4 * x, &pixel, sizeof pixel);
        }
    } else if (bits == 24) {
        for (size_t x = 0; x < count; x++, from += 3) {
            const uint32_t pixel = from[2] | from[1] << 8 | from[0] << 16 | 0xFF000000;
            memcpy(rgba + 4 * x, &pixel, sizeof pixel);
        }
    } else {
        for (size_t x = 0; x < count; x++, rgba += 4) {
            const unsigned pixel = word_at(from + 2 * x);
            for (int c = 0; c < 3; c++)
                rgba[c] = (uint8_t)(((pixel >> (10 - 5 * c) & 31) * 255 + 15) / 31);
            rgba[3] = opaque || pixel >> 15 ? 255 : 0;
        }
    }
}

static bool read_map(tga_reader *reader, uint64_t offset) {
    const mt_input *input = reader->decoding->input;
    const uint8_t *stored =
        mt_view(input, offset, reader->map_length * bytes_for(reader->map_bits));
    reader->map = stored ? mt_allocate(input->call, 4 * (size_t)reader->map_length) : NULL;
    if (!reader->map)
        return false;
    widen_colors(stored, reader->map_length, reader->map_bits, reader->decoding->picture.opaque,
                 reader->map);
    mt_release(input->call, stored);
    return true;
}

static bool start_run(tga_reader *reader, size_t size) {
    const uint8_t *packet = mt_take(&reader->buffer, 1);
    if (!packet)
        return false;
    reader->run_left = (*packet & 0x7FU) + 1;
    reader->run_repeats = *packet & 0x80;
    if (!reader->run_repeats)
        return true;
    const uint8_t *pixel = mt_take(&reader->buffer, size);
    reader->repeated = 0;
    for (size_t i = 0; pixel && i < size; i++)
        reader->repeated |= (uint32_t)pixel[i] << 8 * i;
    return pixel != NULL;
}

/* The next row's pixels as stored, or NULL. `scratch` holds a row and four bytes more. */
static const uint8_t *next_row(tga_reader *reader, size_t width, uint8_t *scratch) {
    const size_t size = bytes_for(reader->pixel_bits);
    if (!(reader->type & TYPE_RUN_LENGTH))
        return mt_take(&reader->buffer, width * size);
    for (size_t x = 0; x < width;) {
        if (!reader->run_left && !start_run(reader, size))
            return NULL;
        const size_t count = mt_min_size(reader->run_left, width - x);
        if (reader->run_repeats) {
            for (size_t i = x; i < x + count; i++)
                memcpy(scratch + i * size, &reader->repeated, sizeof reader->repeated);
        } else {
            const uint8_t *pixels = mt_take(&reader->buffer, count * size);
            if (!pixels)
                return NULL;
            memcpy(scratch + x * size, pixels, count * size);
        }
        reader->run_left -= count;
        x += count;
    }
    return scratch;
}

static bool widen_row(const tga_reader *reader, const uint8_t *pixels, size_t width, uint8_t *row) {
    const mt_picture *picture = &reader->decoding->picture;
    const size_t size = bytes_for(reader->pixel_bits);
    if (kind_of(reader) == TYPE_TRUE_COLOR) {
        widen_colors(pixels, width, reader->pixel_bits, picture->opaque, row);
    } else if (kind_of(reader) == TYPE_MAPPED) {
        for (size_t x = 0; x < width; x++) {
            const unsigned entry =
                (size == 2 ? word_at(pixels + 2 * x) : pixels[x]) - reader->map_first;
            if (entry >= reader->map_length)
                return mt_fail_damaged(reader->decoding, "an index outside its colour map");
            memcpy(row + 4 * x, reader->map + 4 * entry, 4);
        }
    } else if (size == mt_format_of(picture->image.format)->block_size) {
        memcpy(row, pixels, width * size);
    } else {
        for (size_t x = 0; x < width; x++)
            row[x] = pixels[2 * x];
    }
    return true;
}

static bool read_rows(tga_reader *reader, uint64_t offset) {
    mt_decoding *decoding = reader->decoding;
    const mt_image stored = decoding->picture.image;
    const mt_image image = reader->descriptor & TOP_TO_BOTTOM ? stored : mt_flipped(stored);
    const size_t width = (size_t)image.width;
    uint8_t *scratch = mt_allocate(decoding->call, 4 * width + 4);
    if (!scratch || !mt_open_read_buffer(decoding->input, offset, &reader->buffer))
        return false;
    for (int y = 0; y < image.height; y++) {
        const uint8_t *pixels = next_row(reader, width, scratch);
        if (!pixels || !widen_row(reader, pixels, width, mt_row(&image, y)) ||
            !mt_advance(decoding->call, 1))
            return false;
    }
    mt_close_read_buffer(&reader->buffer);
    mt_release(decoding->call, scratch);
    mt_release(decoding->call, reader->map);
    return true;
}

/* Some writers store alpha and leave the fields for it 0; others leave the byte as padding. Padding
 * is the same in every pixel, and dropping a real alpha would lose the picture's outline. */
static void judge_undeclared_alpha(mt_picture *picture) {
    const size_t step = picture->grey ? 2 : 4;
    const size_t size = mt_image_bytes(&picture->image);
    uint8_t *bytes = picture->image.data;
    for (size_t at = step - 1; at < size; at += step) {
        if (bytes[at] != bytes[step - 1]) {
            picture->notes |= MULTUM_NOTE_ALPHA_UNDECLARED;
            return;
        }
    }
    for (size_t at = step - 1; at < size; at += step)
        bytes[at] = 255;
    picture->opaque = !picture->grey;
}

/* The table has 256 entries of 16-bit alpha, red, green and blue. */
static bool correct_colors(const tga_reader *reader) {
    const mt_picture *picture = &reader->decoding->picture;
    const size_t channels = mt_format_of(picture->image.format)->channels;
    const size_t size = mt_image_bytes(&picture->image);
    uint16_t table[256][4];
    if (!mt_read(reader->decoding->input, reader->correction_offset, table, sizeof table))
        return false;
    for (uint8_t *texel = picture->image.data; texel < picture->image.data + size;
         texel += channels)
        for (size_t c = 0; c < (picture->grey ? 1 : 3); c++)
            texel[c] = (uint8_t)(table[texel[c]][c + 1] >> 8);
    return true;
}

static bool read_tga(mt_decoding *decoding) {
    mt_picture *picture = &decoding->picture;
    uint8_t header[HEADER_SIZE];
    if (!mt_read(decoding->input, 0, header, sizeof header))
        return false;
    tga_reader reader = {.decoding = decoding,
                         .type = header[2],
                         .map_first = word_at(header + 3),
                         .map_length = header[1] ? word_at(header + 5) : 0,
                         .map_bits = header[7],
                         .pixel_bits = header[16],
                         .descriptor = header[17]};
    /* Some writers give the wrong one of these two types, and the depth shows it. */
    if (kind_of(&reader) == TYPE_TRUE_COLOR && reader.pixel_bits == 8)
        reader.type += TYPE_GREY - TYPE_TRUE_COLOR;
    if (kind_of(&reader) == TYPE_GREY && reader.pixel_bits > 16)
        reader.type -= TYPE_GREY - TYPE_TRUE_COLOR;
    if (header[1] > 1 || !is_valid(&reader))
        return mt_fail_damaged(decoding, "a bad header, or a variant that is not supported");
    if (reader.descriptor & INTERLEAVED)
        return MT_FAIL(decoding->call, UNSUPPORTED,
                       "this TGA has interleaved rows; save it again without interleaving");
    picture->grey = kind_of(&reader) == TYPE_GREY;
    if (!read_extension(&reader))
        return false;
    interpret_alpha(&reader);
    const int grey_channels = picture->opaque ? 1 : 2;
    const int channels = picture->grey ? grey_channels : 4;
    picture->opaque &= !picture->grey;
    const uint64_t width = word_at(header + 12);
    const uint64_t height = word_at(header + 14);
    const uint64_t map_offset = HEADER_SIZE + header[0];
    const uint64_t pixels_offset = map_offset + reader.map_length * bytes_for(reader.map_bits);
    /* A tiny file cannot claim a huge image. */
    if (!mt_admit(decoding, (int64_t)width, (int64_t)height, mt_plain_format(MT_U8, channels), 0) ||
        !mt_check_range(decoding->input, pixels_offset, width * height / LONGEST_RUN) ||
        (kind_of(&reader) == TYPE_MAPPED && !read_map(&reader, map_offset)) ||
        !mt_allocate_image(decoding->call, &picture->image) || !read_rows(&reader, pixels_offset) ||
        (reader.correction_offset && !correct_colors(&reader)))
        return false;
    if (reader.alpha_undeclared)
        judge_undeclared_alpha(picture);
    if (reader.descriptor & RIGHT_TO_LEFT)
        mt_mirror(&picture->image);
    return true;
}

void mt_decode_tga(mt_decoding *decoding) {
    read_tga(decoding);
}
