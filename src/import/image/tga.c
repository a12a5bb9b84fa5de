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

/* The extension area's attributes type. */
enum { NO_ALPHA, IGNORABLE_DATA, RETAINED_DATA, STRAIGHT_ALPHA, PREMULTIPLIED_ALPHA, NOT_STATED };

typedef struct reader {
    mt_decoding *decoding;
    mt_read_buffer buffer;
    unsigned type, pixel_bits, descriptor;
    unsigned map_first, map_length, map_bits;
    unsigned attributes_type;
    uint32_t correction_offset;
    bool
        alpha_undeclared; /* pixels have a byte for it, but the headers do not say that it is one */
    uint8_t *map;         /* RGBA */
    /* The packet that is being read. */
    size_t run_left;
    bool run_repeats;
    uint32_t repeated;
} reader;

static unsigned word_at(const uint8_t *bytes) {
    return bytes[0] | (unsigned)bytes[1] << 8;
}

static uint32_t long_at(const uint8_t *bytes) {
    return word_at(bytes) | (uint32_t)word_at(bytes + 2) << 16;
}

static size_t bytes_for(unsigned bits) {
    return (bits + 7) / 8;
}

static unsigned kind_of(const reader *r) {
    return r->type & ~(unsigned)TYPE_RUN_LENGTH;
}

static bool is_color_depth(unsigned bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static bool is_valid(const reader *r) {
    const bool one_or_two_bytes = r->pixel_bits == 8 || r->pixel_bits == 16;
    switch (kind_of(r)) {
    case TYPE_MAPPED: return one_or_two_bytes && r->map_length && is_color_depth(r->map_bits);
    case TYPE_TRUE_COLOR: return is_color_depth(r->pixel_bits);
    case TYPE_GREY: return one_or_two_bytes;
    default: return false;
    }
}

static bool read_extension(reader *r) {
    const mt_input *input = r->decoding->input;
    uint8_t footer[FOOTER_SIZE];
    uint8_t area[EXTENSION_SIZE];
    r->attributes_type = NOT_STATED;
    if (input->size < HEADER_SIZE + EXTENSION_SIZE + FOOTER_SIZE)
        return true;
    if (!mt_read(input, input->size - FOOTER_SIZE, footer, sizeof footer))
        return false;
    const uint32_t offset = long_at(footer);
    if (memcmp(footer + 8, "TRUEVISION-XFILE.", 18) != 0 || !offset ||
        mt_read_some(input, offset, area, sizeof area) < sizeof area ||
        word_at(area) < EXTENSION_SIZE)
        return true;
    r->attributes_type = area[494];
    r->correction_offset = long_at(area + 482);
    if (word_at(area + 478) && word_at(area + 480)) {
        const float gamma = (float)word_at(area + 478) / (float)word_at(area + 480);
        /* Writers disagree on which way up the ratio is, and 2.4 is sRGB's own exponent. */
        const float exponent = gamma < 1 ? 1 / gamma : gamma;
        mt_tag_gamma(&r->decoding->picture, "the TGA gamma",
                     exponent > 2.39F && exponent < 2.41F ? 2.2F : exponent, NULL);
    }
    return true;
}

static void settle_alpha(reader *r) {
    mt_picture *picture = &r->decoding->picture;
    const unsigned bits = kind_of(r) == TYPE_MAPPED ? r->map_bits : r->pixel_bits;
    const bool has_byte = bits == (picture->grey ? 16 : 32);
    const bool counted = r->descriptor & ATTRIBUTE_BITS;
    const bool denied = r->attributes_type == IGNORABLE_DATA;
    const bool declared =
        r->attributes_type < NOT_STATED ? r->attributes_type != NO_ALPHA : counted;
    const bool has_alpha = !denied && (has_byte || (bits == 16 && declared));
    picture->opaque = !has_alpha;
    picture->alpha_is_data = has_alpha && r->attributes_type == RETAINED_DATA;
    picture->premultiplied = has_alpha && r->attributes_type == PREMULTIPLIED_ALPHA;
    picture->multiplied_as_stored = picture->premultiplied;
    r->alpha_undeclared = has_alpha && !declared;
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

static bool read_map(reader *r, uint64_t offset) {
    const mt_input *input = r->decoding->input;
    const uint8_t *stored = mt_view(input, offset, r->map_length * bytes_for(r->map_bits));
    r->map = stored ? mt_allocate(input->call, 4 * (size_t)r->map_length) : NULL;
    if (!r->map)
        return false;
    widen_colors(stored, r->map_length, r->map_bits, r->decoding->picture.opaque, r->map);
    mt_release(input->call, stored);
    return true;
}

static bool start_run(reader *r, size_t size) {
    const uint8_t *packet = mt_take(&r->buffer, 1);
    if (!packet)
        return false;
    r->run_left = (*packet & 0x7FU) + 1;
    r->run_repeats = *packet & 0x80;
    if (!r->run_repeats)
        return true;
    const uint8_t *pixel = mt_take(&r->buffer, size);
    r->repeated = 0;
    for (size_t i = 0; pixel && i < size; i++)
        r->repeated |= (uint32_t)pixel[i] << 8 * i;
    return pixel != NULL;
}

/* The next row's pixels as stored, or NULL. `room` holds a row and four bytes more. */
static const uint8_t *next_row(reader *r, size_t width, uint8_t *room) {
    const size_t size = bytes_for(r->pixel_bits);
    if (!(r->type & TYPE_RUN_LENGTH))
        return mt_take(&r->buffer, width * size);
    for (size_t x = 0; x < width;) {
        if (!r->run_left && !start_run(r, size))
            return NULL;
        const size_t count = mt_min_size(r->run_left, width - x);
        if (r->run_repeats) {
            for (size_t i = x; i < x + count; i++)
                memcpy(room + i * size, &r->repeated, sizeof r->repeated);
        } else {
            const uint8_t *pixels = mt_take(&r->buffer, count * size);
            if (!pixels)
                return NULL;
            memcpy(room + x * size, pixels, count * size);
        }
        r->run_left -= count;
        x += count;
    }
    return room;
}

static bool widen_row(const reader *r, const uint8_t *pixels, size_t width, uint8_t *row) {
    const mt_picture *picture = &r->decoding->picture;
    const size_t size = bytes_for(r->pixel_bits);
    if (kind_of(r) == TYPE_TRUE_COLOR) {
        widen_colors(pixels, width, r->pixel_bits, picture->opaque, row);
    } else if (kind_of(r) == TYPE_MAPPED) {
        for (size_t x = 0; x < width; x++) {
            const unsigned entry = (size == 2 ? word_at(pixels + 2 * x) : pixels[x]) - r->map_first;
            if (entry >= r->map_length)
                return mt_fail_damaged(r->decoding, "an index outside its colour map");
            memcpy(row + 4 * x, r->map + 4 * entry, 4);
        }
    } else if (size == mt_format_of(picture->image.format)->block_size) {
        memcpy(row, pixels, width * size);
    } else {
        for (size_t x = 0; x < width; x++)
            row[x] = pixels[2 * x];
    }
    return true;
}

static bool read_rows(reader *r, uint64_t offset) {
    mt_decoding *decoding = r->decoding;
    const mt_image stored = decoding->picture.image;
    const mt_image image = r->descriptor & TOP_TO_BOTTOM ? stored : mt_flipped(stored);
    const size_t width = (size_t)image.width;
    uint8_t *room = mt_allocate(decoding->call, 4 * width + 4);
    if (!room || !mt_open_read_buffer(decoding->input, offset, &r->buffer))
        return false;
    for (int y = 0; y < image.height; y++) {
        const uint8_t *pixels = next_row(r, width, room);
        if (!pixels || !widen_row(r, pixels, width, mt_row(&image, y)) ||
            !mt_advance(decoding->call, 1))
            return false;
    }
    mt_close_read_buffer(&r->buffer);
    mt_release(decoding->call, room);
    mt_release(decoding->call, r->map);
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
static bool correct_colors(const reader *r) {
    const mt_picture *picture = &r->decoding->picture;
    const size_t channels = mt_format_of(picture->image.format)->channels;
    const size_t size = mt_image_bytes(&picture->image);
    uint16_t table[256][4];
    if (!mt_read(r->decoding->input, r->correction_offset, table, sizeof table))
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
    reader r = {.decoding = decoding,
                .type = header[2],
                .map_first = word_at(header + 3),
                .map_length = header[1] ? word_at(header + 5) : 0,
                .map_bits = header[7],
                .pixel_bits = header[16],
                .descriptor = header[17]};
    /* Some writers give the wrong one of these two types, and the depth shows it. */
    if (kind_of(&r) == TYPE_TRUE_COLOR && r.pixel_bits == 8)
        r.type += TYPE_GREY - TYPE_TRUE_COLOR;
    if (kind_of(&r) == TYPE_GREY && r.pixel_bits > 16)
        r.type -= TYPE_GREY - TYPE_TRUE_COLOR;
    if (header[1] > 1 || !is_valid(&r))
        return mt_fail_damaged(decoding, "a bad header, or a variant that is not supported");
    if (r.descriptor & INTERLEAVED)
        return MT_FAIL(decoding->call, UNSUPPORTED,
                       "this TGA has interleaved rows; save it again without interleaving");
    picture->grey = kind_of(&r) == TYPE_GREY;
    if (!read_extension(&r))
        return false;
    settle_alpha(&r);
    const int channels = !picture->grey ? 4 : picture->opaque ? 1 : 2;
    picture->opaque &= !picture->grey;
    const uint64_t width = word_at(header + 12);
    const uint64_t height = word_at(header + 14);
    const uint64_t map_offset = HEADER_SIZE + header[0];
    const uint64_t pixels_offset = map_offset + r.map_length * bytes_for(r.map_bits);
    /* A tiny file cannot claim a huge image. */
    if (!mt_admit(decoding, (int64_t)width, (int64_t)height, mt_plain_format(MT_U8, channels), 0) ||
        !mt_check_range(decoding->input, pixels_offset, width * height / LONGEST_RUN) ||
        (kind_of(&r) == TYPE_MAPPED && !read_map(&r, map_offset)) ||
        !mt_allocate_image(decoding->call, &picture->image) || !read_rows(&r, pixels_offset) ||
        (r.correction_offset && !correct_colors(&r)))
        return false;
    if (r.alpha_undeclared)
        judge_undeclared_alpha(picture);
    if (r.descriptor & RIGHT_TO_LEFT)
        mt_mirror(&picture->image);
    return true;
}

void mt_decode_tga(mt_decoding *decoding) {
    read_tga(decoding);
}
