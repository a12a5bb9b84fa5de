/* TIFF and BigTIFF through libtiff: the file's first image.
 *
 * libtiff undoes compression, prediction and byte order, and hands over one strip or tile at a
 * time, here called a chunk. A chunk holds all samples of its pixels, or one of them if the file is
 * planar. Each sample is moved to its channel and widened to 8 or 16 bits or a float. What depends
 * on the photometric interpretation (palettes, inks, white as zero) is done on the whole picture
 * afterwards. libtiff's own RGBA interface is not used: it cuts samples to 8 bits and
 * premultiplies.
 */
#include "base/memory.h"
#include "import/image/image.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

typedef struct reader {
    mt_decoding *decoding;
    TIFF *tiff;
    uint64_t offset;
    bool starved; /* libtiff asked for bytes past the file's end */
    char problem[200];
    uint16_t bits, samples, sample_format, photometric, compression;
    bool planar, tiled;
    int colors;       /* the samples before the extra ones */
    int alpha_sample; /* or -1 */
    uint32_t width, height, chunk_width, chunk_height;
} reader;

/* libtiff's view of the input */

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size) {
    reader *r = handle;
    const size_t count = mt_read_some(r->decoding->input, r->offset, bytes, (size_t)size);
    r->offset += count;
    r->starved |= count < (size_t)size;
    return (tmsize_t)count;
}

static tmsize_t write_nothing(thandle_t handle, void *bytes, tmsize_t size) {
    (void)handle;
    (void)bytes;
    (void)size;
    return -1;
}

static toff_t file_size(thandle_t handle) {
    return ((const reader *)handle)->decoding->input->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    reader *r = handle;
    r->offset = offset + (whence == SEEK_CUR ? r->offset : whence == SEEK_END ? file_size(r) : 0);
    return r->offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

/* Returning 1 keeps a message from libtiff's global handlers, which print. */
__attribute__((format(printf, 4, 0))) static int
keep_message(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments) {
    (void)tiff;
    (void)module;
    reader *r = user;
    if (r)
        vsnprintf(r->problem, sizeof r->problem, format, arguments);
    return 1;
}

static bool fail(const reader *r) {
    const mt_input *input = r->decoding->input;
    return r->starved ? mt_check_range(input, input->size, 1)
                      : mt_fail_damaged(r->decoding, r->problem[0] ? r->problem : "a bad header");
}

/* The header */

static uint16_t short_field(const reader *r, uint32_t tag, uint16_t absent) {
    uint16_t value;
    return TIFFGetField(r->tiff, tag, &value) ? value : absent;
}

static uint32_t long_field(const reader *r, uint32_t tag, uint32_t absent) {
    uint32_t value;
    return TIFFGetField(r->tiff, tag, &value) ? value : absent;
}

static bool is_float(const reader *r) {
    return r->sample_format == SAMPLEFORMAT_IEEEFP;
}

/* The first extra sample that is marked as alpha, or else the first of any kind, as data. */
static void find_alpha(reader *r) {
    mt_picture *picture = &r->decoding->picture;
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    TIFFGetField(r->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    r->alpha_sample = -1;
    for (int i = 0; i < count && r->alpha_sample < 0; i++) {
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED && r->samples - count + i >= r->colors) {
            r->alpha_sample = r->samples - count + i;
            picture->premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
            picture->multiplied_as_stored = picture->premultiplied && !is_float(r);
        }
    }
    if (r->alpha_sample < 0 && r->samples > r->colors && !picture->cmyk) {
        r->alpha_sample = r->colors;
        picture->alpha_is_data = true;
    }
}

/* The name of what the file has and we cannot read, or NULL. */
static const char *find_unsupported(const reader *r) {
    switch (r->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB: break;
    case PHOTOMETRIC_MINISWHITE:
        if (is_float(r) || r->bits > 16)
            return "white as zero in floats or 32 bits";
        break;
    case PHOTOMETRIC_PALETTE:
        if (is_float(r) || r->bits > 8)
            return "a palette of over 256 colours";
        break;
    case PHOTOMETRIC_SEPARATED:
        if (short_field(r, TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
            return "inks other than CMYK";
        if (r->alpha_sample >= 0 || is_float(r) || r->bits > 16)
            return "CMYK with alpha, in floats or in 32 bits";
        break;
    case PHOTOMETRIC_YCBCR: return "YCbCr outside interleaved JPEG";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB: return "Lab colour";
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV: return "LogLuv colour";
    default: return "a mask, camera raw data or an unknown photometric interpretation";
    }
    if (long_field(r, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE)
        return "a thumbnail as its first image";
    if (long_field(r, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return "an ImageDepth";
    if (!TIFFIsCODECConfigured(r->compression))
        return "a compression that this libtiff lacks";
    if (is_float(r))
        return r->bits == 16 || r->bits == 32 || r->bits == 64 ? NULL
                                                               : "24-bit or other odd floats";
    if (r->sample_format != SAMPLEFORMAT_UINT && r->sample_format != SAMPLEFORMAT_VOID)
        return "signed integer or complex samples";
    return (r->bits >= 1 && r->bits <= 16) || r->bits == 32 ? NULL : "integers of an odd size";
}

static bool read_layout(reader *r) {
    mt_picture *picture = &r->decoding->picture;
    r->width = long_field(r, TIFFTAG_IMAGEWIDTH, 0);
    r->height = long_field(r, TIFFTAG_IMAGELENGTH, 0);
    r->bits = short_field(r, TIFFTAG_BITSPERSAMPLE, 1);
    r->samples = short_field(r, TIFFTAG_SAMPLESPERPIXEL, 1);
    r->sample_format = short_field(r, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    r->compression = short_field(r, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    r->photometric = short_field(r, TIFFTAG_PHOTOMETRIC,
                                 r->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    r->planar = short_field(r, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    if (r->photometric == PHOTOMETRIC_YCBCR && r->compression == COMPRESSION_JPEG && !r->planar &&
        TIFFSetField(r->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        r->photometric = PHOTOMETRIC_RGB;
    r->tiled = TIFFIsTiled(r->tiff);
    const uint32_t strip_rows = long_field(r, TIFFTAG_ROWSPERSTRIP, r->height);
    r->chunk_width = r->tiled ? long_field(r, TIFFTAG_TILEWIDTH, 0) : r->width;
    r->chunk_height = r->tiled ? long_field(r, TIFFTAG_TILELENGTH, 0)
                               : (uint32_t)mt_min_size(strip_rows, r->height);
    picture->grey = r->photometric <= PHOTOMETRIC_MINISBLACK;
    picture->cmyk = r->photometric == PHOTOMETRIC_SEPARATED;
    r->colors = picture->cmyk ? 4 : r->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    find_alpha(r);
    picture->opaque = !picture->grey && r->alpha_sample < 0;
    const char *unsupported = find_unsupported(r);
    if (unsupported)
        return MT_FAIL(r->decoding->call, UNSUPPORTED,
                       "this TIFF has %s; save it as RGB or grey, with LZW or no compression",
                       unsupported);
    return (r->samples >= r->colors && r->chunk_width && r->chunk_height) || fail(r);
}

static multum_format choose_format(const reader *r) {
    const mt_picture *picture = &r->decoding->picture;
    const int channels = !picture->grey ? 4 : r->alpha_sample >= 0 ? 2 : 1;
    if (r->bits > 16)
        return mt_plain_format(MT_F32, channels);
    if (is_float(r))
        return mt_plain_format(MT_F16, channels);
    return mt_plain_format(r->bits > 8 && !picture->cmyk ? MT_U16 : MT_U8, channels);
}

static bool read_tags(const reader *r) {
    mt_picture *picture = &r->decoding->picture;
    picture->orientation = short_field(r, TIFFTAG_ORIENTATION, 0);
    uint32_t size;
    const void *profile;
    if (TIFFGetField(r->tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        return mt_keep_profile(r->decoding, profile, size);
    if (picture->cmyk)
        return true;
    mt_color_space space = {.name = "by its TIFF fields",
                            .transfer = is_float(r) ? MT_TRANSFER_LINEAR : MT_TRANSFER_SRGB,
                            .chromaticities = mt_chromaticities_of(MT_GAMUT_BT709)};
    const float *xy;
    if (TIFFGetField(r->tiff, TIFFTAG_PRIMARYCHROMATICITIES, &xy)) {
        memcpy(space.chromaticities.red, xy, sizeof(float[2]));
        memcpy(space.chromaticities.green, xy + 2, sizeof(float[2]));
        memcpy(space.chromaticities.blue, xy + 4, sizeof(float[2]));
    }
    if (TIFFGetField(r->tiff, TIFFTAG_WHITEPOINT, &xy))
        memcpy(space.chromaticities.white, xy, sizeof(float[2]));
    const uint16_t *tables[3];
    if (TIFFGetField(r->tiff, TIFFTAG_TRANSFERFUNCTION, &tables[0], &tables[1], &tables[2])) {
        space.name = "with a TransferFunction table";
        space.transfer = MT_TRANSFER_UNSUPPORTED;
    }
    /* No integer format holds 32 bits, so those become floats too. */
    if (is_float(r) || r->bits > 16)
        mt_tag_floats(picture, space);
    else
        mt_tag_integers(picture, space);
    return true;
}

static uint64_t chunk_row_size(const reader *r) {
    return ((uint64_t)r->chunk_width * (r->planar ? 1 : r->samples) * r->bits + 7) / 8;
}

/* Refuses a file that is cut short, or too small to hold what it claims however well compressed. */
static bool check_stored_size(const reader *r) {
    const mt_input *input = r->decoding->input;
    uint64_t ratio = 1 << 16;
    if (r->compression == COMPRESSION_NONE)
        ratio = 1;
    if (r->compression == COMPRESSION_PACKBITS || r->compression == COMPRESSION_LZW ||
        r->compression == COMPRESSION_DEFLATE || r->compression == COMPRESSION_ADOBE_DEFLATE)
        ratio = 4096;
    if (!mt_check_range(input, 0,
                        (uint64_t)r->width * r->height * r->samples * r->bits / 8 / ratio))
        return false;
    if (!mt_check_range(input, 0, chunk_row_size(r) * r->chunk_height / ratio))
        return false;
    const uint32_t chunks = r->tiled ? TIFFNumberOfTiles(r->tiff) : TIFFNumberOfStrips(r->tiff);
    for (uint32_t i = 0; i < chunks; i++) {
        const uint64_t size = TIFFGetStrileByteCount(r->tiff, i);
        if (!size)
            return mt_fail_damaged(r->decoding, "a strip or tile is missing");
        if (!mt_check_range(input, TIFFGetStrileOffset(r->tiff, i), size))
            return false;
    }
    return true;
}

/* The samples */

/* One sample of each pixel in a row of a chunk. */
typedef struct sample_run {
    const uint8_t *row;
    size_t first, stride, count; /* in samples */
    uint8_t *to;
    size_t step; /* in bytes */
} sample_run;

static inline void copy_samples(sample_run run, size_t size) {
    for (size_t x = 0; x < run.count; x++)
        memcpy(run.to + x * run.step, run.row + (run.first + x * run.stride) * size, size);
}

/* Samples that are not whole bytes are packed from the high bit down. */
static uint32_t integer_at(const uint8_t *row, size_t index, unsigned bits) {
    if (bits == 16)
        return ((const uint16_t *)row)[index];
    uint32_t value = 0;
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1U);
    return value;
}

static void move_samples(const reader *r, sample_run run, mt_sample sample, bool are_indices) {
    if (r->bits == 8) {
        copy_samples(run, 1);
    } else if (r->bits == 16 && sample != MT_U8) {
        copy_samples(run, 2);
    } else if (r->bits == 32 && is_float(r)) {
        copy_samples(run, 4);
    } else if (r->bits > 16) {
        for (size_t x = 0, i = run.first; x < run.count; x++, i += run.stride) {
            const double value = is_float(r) ? ((const double *)run.row)[i]
                                             : ((const uint32_t *)run.row)[i] / (double)UINT32_MAX;
            *(float *)(run.to + x * run.step) = (float)value;
        }
    } else {
        const uint32_t largest = (1U << r->bits) - 1;
        const uint32_t one = are_indices ? largest : (uint32_t)mt_sample_one(sample);
        for (size_t x = 0, i = run.first; x < run.count; x++, i += run.stride) {
            const uint32_t value = (integer_at(run.row, i, r->bits) * one + largest / 2) / largest;
            if (sample == MT_U8)
                run.to[x * run.step] = (uint8_t)value;
            else
                *(uint16_t *)(run.to + x * run.step) = (uint16_t)value;
        }
    }
}

static void fill_opaque(sample_run run, mt_sample sample) {
    const uint32_t one = sample == MT_F32 ? 0x3F800000 : sample == MT_F16 ? 0x3C00 : 0xFFFF;
    run.row = (const uint8_t *)&one;
    run.first = 0;
    run.stride = 0;
    if (sample == MT_U8)
        copy_samples(run, 1);
    else if (sample == MT_F32)
        copy_samples(run, 4);
    else
        copy_samples(run, 2);
}

/* `plane` is the sample that a planar file's chunk holds. */
static void place_row(const reader *r, const uint8_t *row, int plane, uint32_t left, uint32_t y) {
    const mt_image *image = &r->decoding->picture.image;
    const mt_format *format = mt_format_of(image->format);
    for (int c = 0; c < format->channels; c++) {
        const bool is_alpha = c == format->channels - 1 && c >= r->colors;
        const int sample = is_alpha ? r->alpha_sample : c;
        const sample_run run = {.row = row,
                                .first = r->planar ? 0 : (size_t)sample,
                                .stride = r->planar ? 1 : r->samples,
                                .count = mt_min_size(r->chunk_width, r->width - left),
                                .to = mt_texel(image, (int)left, (int)y) +
                                      c * mt_sample_size(format->sample),
                                .step = format->block_size};
        if (sample < 0 && plane == 0)
            fill_opaque(run, format->sample);
        else if (sample >= 0 && (is_alpha || c < r->colors) && (!r->planar || sample == plane))
            move_samples(r, run, format->sample, r->photometric == PHOTOMETRIC_PALETTE && c == 0);
    }
}

static bool read_chunk(const reader *r, uint8_t *chunk, int plane, uint32_t left, uint32_t top) {
    const uint32_t rows = (uint32_t)mt_min_size(r->chunk_height, r->height - top);
    const tmsize_t size = (tmsize_t)(chunk_row_size(r) * (r->tiled ? r->chunk_height : rows));
    TIFF *tiff = r->tiff;
    const uint16_t sample = (uint16_t)plane;
    const tmsize_t decoded =
        r->tiled
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, sample), chunk, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, sample), chunk, size);
    if (decoded != size)
        return fail(r);
    for (uint32_t y = 0; y < rows; y++)
        place_row(r, chunk + y * chunk_row_size(r), plane, left, top + y);
    return mt_advance(r->decoding->call, left == 0 && plane == 0 ? rows : 0);
}

static bool read_chunks(const reader *r) {
    uint8_t *chunk = mt_allocate(r->decoding->call, chunk_row_size(r) * r->chunk_height);
    if (!chunk)
        return false;
    const int planes = r->planar ? mt_max(r->colors, r->alpha_sample + 1) : 1;
    for (uint32_t top = 0; top < r->height; top += r->chunk_height)
        for (uint32_t left = 0; left < r->width; left += r->chunk_width)
            for (int plane = 0; plane < planes; plane++)
                if (!read_chunk(r, chunk, plane, left, top))
                    return false;
    mt_release(r->decoding->call, chunk);
    return true;
}

/* Each texel has its index in red. */
static bool look_up_palette(const reader *r) {
    const mt_image *image = &r->decoding->picture.image;
    const uint16_t *map[3];
    if (!TIFFGetField(r->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return mt_fail_damaged(r->decoding, "its palette is missing");
    /* Entries have 16 bits, but old writers stored 8. */
    int shift = 0;
    for (int i = 0; i < 1 << r->bits; i++)
        if ((map[0][i] | map[1][i] | map[2][i]) > UINT8_MAX)
            shift = 8;
    const uint8_t *end = image->data + mt_image_bytes(image);
    for (uint8_t *texel = image->data; texel < end; texel += 4) {
        const uint8_t index = texel[0];
        for (int c = 0; c < 3; c++)
            texel[c] = (uint8_t)(map[c][index] >> shift);
    }
    return true;
}

/* For inks, and for grey that counts from white. */
static void invert_colors(const reader *r) {
    const mt_image *image = &r->decoding->picture.image;
    const mt_format *format = mt_format_of(image->format);
    const int color_bytes = r->colors * mt_sample_size(format->sample);
    const uint8_t *end = image->data + mt_image_bytes(image);
    for (uint8_t *texel = image->data; texel < end; texel += format->block_size)
        for (int i = 0; i < color_bytes; i++)
            texel[i] ^= 0xFF;
}

static bool read_tiff(reader *r) {
    mt_decoding *decoding = r->decoding;
    /* libtiff passes over a tag that it cannot read, even one that the file's end has cut off. */
    if (r->starved)
        return fail(r);
    if (!read_layout(r) || !read_tags(r) ||
        (r->tiled && !mt_check_sides(decoding->call, r->chunk_width, r->chunk_height)) ||
        !mt_admit(decoding, r->width, r->height, choose_format(r),
                  chunk_row_size(r) * r->chunk_height) ||
        !check_stored_size(r) || !mt_allocate_image(decoding->call, &decoding->picture.image) ||
        !read_chunks(r) || (r->photometric == PHOTOMETRIC_PALETTE && !look_up_palette(r)))
        return false;
    if (r->photometric == PHOTOMETRIC_MINISWHITE || decoding->picture.cmyk)
        invert_colors(r);
    /* Smaller images are thumbnails or mip levels. */
    if (TIFFReadDirectory(r->tiff) && long_field(r, TIFFTAG_IMAGEWIDTH, 0) >= r->width)
        decoding->picture.notes |= MULTUM_NOTE_MORE_IMAGES;
    return true;
}

void mt_decode_tiff(mt_decoding *decoding) {
    reader r = {.decoding = decoding};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        mt_record_error(decoding->call, MULTUM_ERROR_MEMORY, "out of memory starting libtiff");
        return;
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, &r);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    if (decoding->call->context->memory_limit)
        TIFFOpenOptionsSetMaxSingleMemAlloc(
            options, (tmsize_t)mt_min_size(decoding->call->context->memory_limit, PTRDIFF_MAX));
    r.tiff = TIFFClientOpenExt("input", "rm", &r, read_bytes, write_nothing, seek, close_nothing,
                               file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!r.tiff) {
        fail(&r);
        return;
    }
    read_tiff(&r);
    TIFFClose(r.tiff);
}
