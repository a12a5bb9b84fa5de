/* Reads the flattened picture of a Photoshop file: grey or RGB, of 8 or 16 bits.
 *
 * A PSD is a header and four sections, of which the first three start with their lengths: colour
 * mode data, image resources, layers, and the flattened picture. That is stored a channel at a
 * time, raw or in PackBits. The other sections are read only to learn what a further channel means.
 *
 * stb_image is not used, because it makes noise of a packed 16-bit file, takes a painted alpha
 * channel for the layers' transparency, and reads no grey. */
#include "base/memory.h"
#include "import/image/image.h"

#include <string.h>

enum { HEADER_SIZE = 26, MODE_GREY = 1, MODE_RGB = 3, LONGEST_RUN = 128 };
enum {
    OLD_DISPLAY_RESOURCE = 1007,
    ICC_RESOURCE = 1039,
    VERSION_RESOURCE = 1057,
    DISPLAY_RESOURCE = 1077
};

/* Big-endian. Past the end of the file it fails the call and gives 0. */
static uint64_t number_at(const mt_input *input, uint64_t offset, size_t size) {
    uint8_t bytes[4];
    uint64_t value = 0;
    if (!mt_read(input, offset, bytes, size))
        return 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* The end of something that starts with its length. */
static uint64_t end_of(const mt_input *input, uint64_t offset) {
    return offset + 4 + number_at(input, offset, 4);
}

/* The offset of a resource's length, which its data follows; 0 if there is none. */
static uint64_t find_resource(const mt_input *input, uint64_t resources, unsigned id) {
    const uint64_t end = end_of(input, resources);
    for (uint64_t at = resources + 4; at < end && mt_ok(input->call);) {
        const uint64_t data = at + 8 + (number_at(input, at + 6, 1) & ~1U); /* past its name */
        if (number_at(input, at + 4, 2) == id)
            return data;
        at = data + 4 + mt_round_up(number_at(input, data, 4), 2);
    }
    return 0;
}

/* Saved without "Maximize Compatibility", a file has a blank in its place. */
static bool has_picture(const mt_input *input, uint64_t resources) {
    const uint64_t version = find_resource(input, resources, VERSION_RESOURCE);
    return !version || number_at(input, version + 8, 1);
}

static bool read_profile(mt_decoding *decoding, uint64_t resources) {
    const mt_input *input = decoding->input;
    const uint64_t at = find_resource(input, resources, ICC_RESOURCE);
    const size_t size = at ? number_at(input, at, 4) : 0;
    const uint8_t *profile = size ? mt_view(input, at + 4, size) : NULL;
    if (profile)
        mt_keep_profile(decoding, profile, size);
    mt_release(decoding->call, profile);
    return mt_ok(decoding->call);
}

/* Whether the first extra channel is a spot ink. Its kind is the 13th byte of its display record,
 * and the newer resource has a version before the records. */
static bool has_spot_channel(const mt_input *input, uint64_t resources) {
    enum { KIND_OFFSET = 12, SPOT = 2 };
    const uint64_t newer = find_resource(input, resources, DISPLAY_RESOURCE);
    const uint64_t at = newer ? newer : find_resource(input, resources, OLD_DISPLAY_RESOURCE);
    const uint64_t kind = (newer ? 4 : 0) + KIND_OFFSET;
    return at && number_at(input, at, 4) > kind && number_at(input, at + 4 + kind, 1) == SPOT;
}

/* Whether alpha is the layers' transparency, and not a channel that was painted. A negative count
 * of layers says so or, in a 16-bit file, a block named Mt16. */
static bool has_transparency(const mt_input *input, uint64_t layers) {
    enum { MT16 = 0x4D743136 };
    const uint64_t end = end_of(input, layers);
    if (end < layers + 12)
        return false;
    if (number_at(input, layers + 4, 4))
        return number_at(input, layers + 8, 1) & 0x80;
    for (uint64_t at = end_of(input, layers + 8); at + 12 <= end && mt_ok(input->call);
         at += 12 + mt_round_up(number_at(input, at + 8, 4), 4))
        if (number_at(input, at + 4, 4) == MT16)
            return true;
    return false;
}

/* Photoshop and GIMP lay a transparent picture over white. ImageMagick does not, and no flag says
 * so, but it alone lists a layer's transparency after its colours. */
static bool is_from_imagemagick(const mt_input *input, uint64_t layers) {
    enum { RECORD = 10, CHANNEL_COUNT = RECORD + 16, CHANNELS = CHANNEL_COUNT + 2 };
    enum { CHANNEL_SIZE = 6, TRANSPARENCY = 0xFFFF };
    if (number_at(input, layers + 4, 4) < CHANNELS + CHANNEL_SIZE)
        return false;
    const uint64_t count = number_at(input, layers + CHANNEL_COUNT, 2);
    for (uint64_t i = 1; i < count && i <= 3; i++)
        if (number_at(input, layers + CHANNELS + i * CHANNEL_SIZE, 2) == TRANSPARENCY)
            return true;
    return false;
}

/* Over white, no colour can be darker than the white that shows through it. */
static bool could_have_white_matte(const mt_image *image) {
    const mt_format *format = mt_format_of(image->format);
    const size_t bytes = (size_t)mt_sample_size(format->sample);
    const size_t alpha = format->block_size - 1U;
    enum { ROUNDING = 3 };
    const uint8_t *end = image->data + mt_image_bytes(image);
    for (const uint8_t *texel = image->data; texel < end; texel += format->block_size)
        for (size_t high_byte = bytes - 1; texel[alpha] && high_byte < alpha; high_byte += bytes)
            if (texel[high_byte] + texel[alpha] + ROUNDING < UINT8_MAX)
                return false;
    return true;
}

/* PackBits. False unless it fills the row exactly. */
static bool unpack_bits(const uint8_t *from, size_t size, uint8_t *row, size_t row_size) {
    const uint8_t *end = from + size;
    while (row_size && from < end) {
        const unsigned code = *from++;
        const bool repeats = code > 128;
        /* A code of 128 means nothing, and gives a count of 0. */
        const size_t count = repeats ? 257 - code : (code + 1) % 129;
        const size_t taken = repeats ? 1 : count;
        if (count > row_size || taken > (size_t)(end - from))
            return false;
        if (repeats)
            memset(row, *from, count);
        else
            memcpy(row, from, count);
        from += taken;
        row += count;
        row_size -= count;
    }
    return !row_size;
}

/* The channels lie one after another, and before them the sizes of all their rows if packed. */
static bool read_channels(mt_decoding *decoding, uint64_t start, size_t stored, size_t wanted) {
    const mt_input *input = decoding->input;
    const mt_image *image = &decoding->picture.image;
    const mt_format *format = mt_format_of(image->format);
    const size_t bytes = (size_t)mt_sample_size(format->sample);
    const size_t height = (size_t)image->height;
    const size_t row_size = bytes * (size_t)image->width;
    const size_t step = bytes * (size_t)format->channels;
    const uint64_t packed = number_at(input, start, 2);
    if (packed > 1)
        return mt_fail_damaged(decoding, "an unknown compression");
    const uint8_t *sizes = mt_view(input, start + 2, packed * 2 * wanted * height);
    uint8_t *row = mt_allocate(decoding->call, row_size + UINT16_MAX);
    uint64_t at = start + 2 + packed * 2 * stored * height;
    for (size_t i = 0; sizes && row && i < wanted * height; i++) {
        const size_t size = packed ? (size_t)(sizes[2 * i] << 8 | sizes[2 * i + 1]) : row_size;
        if (!mt_read(input, at, row + packed * row_size, size))
            return false;
        if (packed && !unpack_bits(row + row_size, size, row, row_size))
            return mt_fail_damaged(decoding, "a damaged row");
        uint8_t *out = mt_row(image, (int)(i % height)) + i / height * bytes;
        if (i < height && decoding->picture.opaque)
            memset(out, 0xFF, 4 * row_size);
        /* Samples are big-endian. With one byte, both lines copy it. */
        for (const uint8_t *in = row; in < row + row_size; in += bytes, out += step) {
            out[bytes - 1] = in[0];
            out[0] = in[bytes - 1];
        }
        at += size;
    }
    mt_release(decoding->call, sizes);
    mt_release(decoding->call, row);
    return mt_ok(decoding->call);
}

/* Undoes the compositing over white, which leaves straight colour. */
static void remove_white_matte(const mt_image *image) {
    const mt_format *format = mt_format_of(image->format);
    const size_t bytes = (size_t)mt_sample_size(format->sample);
    const size_t last = (size_t)format->channels - 1;
    const uint32_t one = bytes == 2 ? UINT16_MAX : UINT8_MAX;
    uint8_t *texel = image->data;
    for (const uint8_t *end = texel + mt_image_bytes(image); texel < end;
         texel += (last + 1) * bytes) {
        const uint32_t alpha = bytes == 2 ? ((uint16_t *)texel)[last] : texel[last];
        for (size_t c = 0; alpha && alpha < one && c < last; c++) {
            const uint32_t mixed = bytes == 2 ? ((uint16_t *)texel)[c] : texel[c];
            const uint32_t own =
                mixed + alpha > one ? ((mixed + alpha - one) * one + alpha / 2) / alpha : 0;
            texel[c * bytes + bytes - 1] = (uint8_t)(own >> 8);
            texel[c * bytes] = (uint8_t)own;
        }
    }
}

/* The name of what the header has and we cannot read, or NULL. */
static const char *find_unsupported(uint64_t version, uint64_t mode, uint64_t depth) {
    static const char *const modes[] = {
        [0] = "Bitmap mode",       [2] = "Indexed mode", [4] = "CMYK mode",
        [7] = "Multichannel mode", [8] = "Duotone mode", [9] = "Lab mode"};
    if (version != 1)
        return "the large document format, PSB";
    if (mode != MODE_GREY && mode != MODE_RGB)
        return mode < MT_COUNT(modes) && modes[mode] ? modes[mode] : "an unknown mode";
    if (depth == 8 || depth == 16)
        return NULL;
    return depth == 32 ? "32 bits" : "an unknown depth";
}

static bool read_psd(mt_decoding *decoding) {
    const mt_input *input = decoding->input;
    mt_picture *picture = &decoding->picture;
    const uint64_t stored = number_at(input, 12, 2);
    const uint64_t height = number_at(input, 14, 4);
    const uint64_t width = number_at(input, 18, 4);
    const uint64_t depth = number_at(input, 22, 2);
    const uint64_t mode = number_at(input, 24, 2);
    const uint64_t colors = mode == MODE_GREY ? 1 : 3;
    const char *unsupported = find_unsupported(number_at(input, 4, 2), mode, depth);
    if (unsupported)
        return MT_FAIL(decoding->call, UNSUPPORTED,
                       "is in %s, and only RGB and grey PSDs of 8 or 16 bits are read; change its "
                       "mode, or export it as PNG, TIFF or EXR",
                       unsupported);
    if (stored < colors)
        return mt_fail_damaged(decoding, "too few channels");
    const uint64_t resources = end_of(input, HEADER_SIZE);
    const uint64_t layers = end_of(input, resources);
    const uint64_t start = end_of(input, layers);
    const bool transparent = stored > colors && has_transparency(input, layers);
    const bool has_alpha = transparent || (stored > colors && !has_spot_channel(input, resources));
    const uint64_t wanted = colors + has_alpha;
    if (!has_picture(input, resources))
        return MT_FAIL(decoding->call, UNSUPPORTED,
                       "it has only layers; save it with Maximize Compatibility on");
    picture->grey = mode == MODE_GREY;
    picture->opaque = wanted == 3;
    const multum_format format = mt_plain_format(depth == 16 ? MT_U16 : MT_U8, (int)wanted);
    /* A tiny file cannot claim a huge image. */
    if (!read_profile(decoding, resources) ||
        !mt_admit(decoding, (int64_t)width, (int64_t)height, format, 0) ||
        !mt_check_range(input, start, wanted * height * width * depth / 8 / LONGEST_RUN * 2) ||
        !mt_allocate_image(decoding->call, &picture->image) ||
        !read_channels(decoding, start, stored, wanted))
        return false;
    if (transparent && !is_from_imagemagick(input, layers) &&
        could_have_white_matte(&picture->image))
        remove_white_matte(&picture->image);
    return mt_ok(decoding->call);
}

void mt_decode_psd(mt_decoding *decoding) {
    read_psd(decoding);
}
