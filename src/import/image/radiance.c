/* Radiance pictures (.hdr), after "Radiance File Formats" by Greg Ward.
 *
 * A text header is followed by a resolution string, whose axes and signs give the order of the
 * pixels, and then by scan lines of three mantissas and a shared exponent. A scan line is flat, has
 * the old runs of whole pixels, or has each of its four components run-length encoded in turn.
 * EXPOSURE and COLORCORR are factors that the pixels were multiplied by, so they are divided out.
 */
#include "base/memory.h"
#include "base/parse.h"
#include "import/image/image.h"
#include "import/image/read_buffer.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 256, LONGEST_RUN = 128, EXPONENT_BIAS = 128 + 8 };

typedef struct radiance_reader {
    mt_decoding *decoding;
    mt_read_buffer buffer;
    double factors[3];
    mt_color_space space;
    bool is_xyz;
    /* Of the resolution string: the axis across scan lines, and then the one along them. */
    char signs[2], axes[2];
    int64_t sizes[2];
} radiance_reader;

/* Without its line end, and cut to fit. */
static bool read_line(radiance_reader *reader, char line[LINE_SIZE]) {
    size_t length = 0;
    for (;;) {
        const uint8_t *next = mt_take(&reader->buffer, 1);
        if (!next)
            return false;
        if (*next == '\n')
            break;
        if (*next != '\r' && length + 1 < LINE_SIZE)
            line[length++] = (char)*next;
    }
    line[length] = '\0';
    return true;
}

/* What follows `name` at the start of a line, or NULL. */
static const char *value_of(const char *line, const char *name) {
    const size_t length = strlen(name);
    return strncmp(line, name, length) == 0 ? line + length + strspn(line + length, " \t") : NULL;
}

static bool parse_numbers(const char *text, int count, float low, float *numbers) {
    char error[MULTUM_ERROR_SIZE];
    char item[MT_ITEM_SIZE];
    for (int i = 0; i < count; i++)
        if (!text || !mt_parse_real((mt_parser){.option = "", .error = error},
                                    mt_next_item(&text, " \t", item), low, FLT_MAX, &numbers[i]))
            return false;
    return true;
}

/* Factors accumulate over a header's lines. A writer's 0 for "not known" is passed over. */
static void read_factors(radiance_reader *reader, const char *text, int count) {
    float factors[3];
    if (parse_numbers(text, count, FLT_MIN, factors))
        for (int c = 0; c < 3; c++)
            reader->factors[c] *= factors[c % count];
}

static bool read_variable(radiance_reader *reader, const char *line) {
    const char *format = value_of(line, "FORMAT=");
    if (format) {
        reader->is_xyz = value_of(format, "32-bit_rle_xyze");
        return reader->is_xyz || value_of(format, "32-bit_rle_rgbe") ||
               MT_FAIL(reader->decoding->call, UNSUPPORTED,
                       "its Radiance FORMAT is neither RGBE nor XYZE; export it as EXR");
    }
    read_factors(reader, value_of(line, "EXPOSURE="), 1);
    read_factors(reader, value_of(line, "COLORCORR="), 3);
    float n[8];
    if (parse_numbers(value_of(line, "PRIMARIES="), 8, -FLT_MAX, n))
        reader->space.chromaticities = (mt_chromaticities){.red = {n[0], n[1]},
                                                           .green = {n[2], n[3]},
                                                           .blue = {n[4], n[5]},
                                                           .white = {n[6], n[7]}};
    /* Not Radiance's own: ImageMagick writes sRGB values as they are, and says so with this. */
    if (parse_numbers(value_of(line, "GAMMA="), 1, 0, n) && fabsf(n[0] - 1 / 2.2F) < 0.001F)
        reader->space.transfer = MT_TRANSFER_SRGB;
    return true;
}

static bool parse_resolution(radiance_reader *reader, const char *text) {
    for (int i = 0; i < 2; i++) {
        text += strspn(text, " \t");
        if ((text[0] != '+' && text[0] != '-') || (text[1] != 'X' && text[1] != 'Y'))
            return false;
        char *end;
        reader->signs[i] = text[0];
        reader->axes[i] = text[1];
        reader->sizes[i] = strtoll(text + 2, &end, 10);
        text = end;
    }
    return reader->axes[0] != reader->axes[1];
}

static bool read_header(radiance_reader *reader) {
    char line[LINE_SIZE];
    do {
        if (!read_line(reader, line) || !read_variable(reader, line))
            return false;
    } while (line[0]);
    if (!read_line(reader, line))
        return false;
    if (!parse_resolution(reader, line))
        return mt_fail_damaged(reader->decoding, "a bad resolution string");
    if (reader->is_xyz)
        reader->space.chromaticities = mt_chromaticities_of(MT_GAMUT_CIE_XYZ);
    mt_tag_floats(&reader->decoding->picture, reader->space);
    return true;
}

static bool read_component(radiance_reader *reader, uint8_t *component, size_t length) {
    for (size_t x = 0; x < length;) {
        const uint8_t *code = mt_take(&reader->buffer, 1);
        if (!code)
            return false;
        const bool repeats = *code > LONGEST_RUN;
        const size_t count = repeats ? *code - LONGEST_RUN : *code;
        if (!count || count > length - x)
            return mt_fail_damaged(reader->decoding, "a run that does not fit its scan line");
        const uint8_t *values = mt_take(&reader->buffer, repeats ? 1 : count);
        if (!values)
            return false;
        if (repeats)
            memset(component + x, *values, count);
        else
            memcpy(component + x, values, count);
        x += count;
    }
    return true;
}

/* Mantissas of 1, 1, 1 repeat the pixel before. Several in a row are the bytes of one count. */
static bool read_whole_pixels(radiance_reader *reader, const uint8_t *pixel, uint8_t *planes,
                              size_t length) {
    int shift = 0;
    for (size_t x = 0; pixel; pixel = mt_take(&reader->buffer, 4)) {
        const bool repeats = x > 0 && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        const size_t count = repeats ? (size_t)pixel[3] << shift : 1;
        if (shift > 16 || count > length - x)
            return mt_fail_damaged(reader->decoding, "a run that does not fit its scan line");
        for (const size_t end = x + count; x < end; x++)
            for (size_t c = 0; c < 4; c++)
                planes[c * length + x] = repeats ? planes[c * length + x - 1] : pixel[c];
        shift = repeats ? shift + 8 : 0;
        if (x == length)
            return true;
    }
    return false;
}

/* Into four planes of `length` bytes. */
static bool read_scan_line(radiance_reader *reader, uint8_t *planes, size_t length) {
    const uint8_t *start = mt_take(&reader->buffer, 4);
    if (!start)
        return false;
    if (length < 8 || length > 0x7FFF || start[0] != 2 || start[1] != 2 || start[2] & 0x80)
        return read_whole_pixels(reader, start, planes, length);
    if ((size_t)(start[2] << 8 | start[3]) != length)
        return mt_fail_damaged(reader->decoding, "a scan line of the wrong length");
    for (size_t c = 0; c < 4; c++)
        if (!read_component(reader, planes + c * length, length))
            return false;
    return true;
}

static bool read_pixels(radiance_reader *reader) {
    mt_call *call = reader->decoding->call;
    const mt_image *image = &reader->decoding->picture.image;
    /* Radiance's Y points up. */
    uint8_t *first = image->data;
    ptrdiff_t steps[2];
    for (int i = 0; i < 2; i++) {
        steps[i] = reader->axes[i] == 'X' ? (ptrdiff_t)sizeof(float[4]) : image->pitch;
        if (reader->signs[i] == (reader->axes[i] == 'X' ? '-' : '+')) {
            first += (reader->sizes[i] - 1) * steps[i];
            steps[i] = -steps[i];
        }
    }
    float scales[256][3] = {{0}};
    for (int exponent = 1; exponent < 256; exponent++)
        for (int c = 0; c < 3; c++)
            scales[exponent][c] = (float)(ldexp(1, exponent - EXPONENT_BIAS) / reader->factors[c]);
    const size_t length = (size_t)reader->sizes[1];
    uint8_t *planes = mt_allocate(call, 4 * length);
    if (!planes || !mt_start_stage(call, "read", (size_t)reader->sizes[0]))
        return false;
    for (int64_t line = 0; line < reader->sizes[0]; line++) {
        if (!read_scan_line(reader, planes, length) || !mt_advance(call, 1))
            return false;
        for (size_t x = 0; x < length; x++) {
            const float *scale = scales[planes[3 * length + x]];
            float *texel = (float *)(first + line * steps[0] + (ptrdiff_t)x * steps[1]);
            for (size_t c = 0; c < 3; c++)
                texel[c] = (float)planes[c * length + x] * scale[c];
            texel[3] = 1;
        }
    }
    mt_release(call, planes);
    return true;
}

static bool read_radiance(radiance_reader *reader) {
    mt_decoding *decoding = reader->decoding;
    if (!read_header(reader))
        return false;
    const int64_t width = reader->sizes[reader->axes[0] == 'X' ? 0 : 1];
    const int64_t height = reader->sizes[reader->axes[0] == 'X' ? 1 : 0];
    decoding->picture.opaque = true;
    /* A tiny file cannot claim a huge image. */
    return mt_admit(decoding, width, height, MULTUM_FORMAT_RGBA32F, 0) &&
           mt_check_range(decoding->input, 0, (uint64_t)(width * height) / LONGEST_RUN) &&
           mt_allocate_image(decoding->call, &decoding->picture.image) && read_pixels(reader);
}

void mt_decode_radiance(mt_decoding *decoding) {
    radiance_reader reader = {.decoding = decoding, .factors = {1, 1, 1}};
    if (!mt_open_read_buffer(decoding->input, 0, &reader.buffer))
        return;
    read_radiance(&reader);
    mt_close_read_buffer(&reader.buffer);
}
