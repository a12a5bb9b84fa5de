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

typedef struct tiff_reader {
    mt_decoding *decoding;
    TIFF *tiff;
    uint64_t offset;
    bool ran_past_end; /* libtiff asked for bytes past the file's end */
    char problem[200];
    uint16_t bits, samples, sample_format, photometric, compression;
    bool planar, tiled;
    int colors;       /* the samples before the extra ones */
    int alpha_sample; /* or -1 */
    uint32_t width, height, chunk_width, chunk_height;
} tiff_reader;

/* libtiff's view of the input */

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t size) {
    tiff_reader *reader = handle;
    const size_t count = mt_read_some(reader->decoding->input, reader->offset, bytes, (size_t)size);
    reader->offset += count;
    reader->ran_past_end |= count < (size_t)size;
    return (tmsize_t)count;
}

static tmsize_t write_nothing(thandle_t handle, void *bytes, tmsize_t size) {
    (void)handle;
    (void)bytes;
    (void)size;
    return -1;
}

static toff_t file_size(thandle_t handle) {
    return ((const tiff_reader *)handle)->decoding->input->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    tiff_reader *reader = handle;
    if (whence == SEEK_CUR)
        offset += reader->offset;
    else if (whence == SEEK_END)
        offset += file_size(reader);
    reader->offset = offset;
    return reader->offset;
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
    tiff_reader *reader = user;
    if (reader)
        vsnprintf(reader->problem, sizeof reader->problem, format, arguments);
    return 1;
}

static bool fail(const tiff_reader *reader) {
    const mt_input *input = reader->decoding->input;
    return reader->ran_past_end
               ? mt_check_range(input, input->size, 1)
               : mt_fail_damaged(reader->decoding,
                                 reader->problem[0] ? reader->problem : "a bad header");
}

/* The header */

static uint16_t short_field(const tiff_reader *reader, uint32_t tag, uint16_t absent) {
    uint16_t value;
    return TIFFGetField(reader->tiff, tag, &value) ? value : absent;
}

static uint32_t long_field(const tiff_reader *reader, uint32_t tag, uint32_t absent) {
    uint32_t value;
    return TIFFGetField(reader->tiff, tag, &value) ? value : absent;
}

static bool is_float(const tiff_reader *reader) {
    return reader->sample_format == SAMPLEFORMAT_IEEEFP;
}

/* The first extra sample that is marked as alpha, or else the first of any kind, as data. */
static void find_alpha(tiff_reader *reader) {
    mt_picture *picture = &reader->decoding->picture;
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    TIFFGetField(reader->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    reader->alpha_sample = -1;
    for (int i = 0; i < count && reader->alpha_sample < 0; i++) {
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED && reader->samples - count + i >= reader->colors) {
            reader->alpha_sample = reader->samples - count + i;
            picture->premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
            picture->multiplied_as_stored = picture->premultiplied && !is_float(reader);
        }
    }
    if (reader->alpha_sample < 0 && reader->samples > reader->colors && !picture->cmyk) {
        reader->alpha_sample = reader->colors;
        picture->alpha_is_data = true;
    }
}

/* The name of a kind of colour that the file has and we cannot read, or NULL. */
static const char *find_unsupported_color(const tiff_reader *reader) {
    switch (reader->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB: break;
    case PHOTOMETRIC_MINISWHITE:
        if (is_float(reader) || reader->bits > 16)
            return "white as zero in floats or 32 bits";
        break;
    case PHOTOMETRIC_PALETTE:
        if (is_float(reader) || reader->bits > 8)
            return "a palette of over 256 colours";
        break;
    case PHOTOMETRIC_SEPARATED:
        if (short_field(reader, TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
            return "inks other than CMYK";
        if (reader->alpha_sample >= 0 || is_float(reader) || reader->bits > 16)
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
    return NULL;
}

static bool refuse(const tiff_reader *reader, const char *cause, const char *fix) {
    return MT_FAIL(reader->decoding->call, UNSUPPORTED, "this TIFF has %s; %s", cause, fix);
}

static bool check_supported(const tiff_reader *reader) {
    const int bits = reader->bits;
    const char *color = find_unsupported_color(reader);
    if (color)
        return refuse(reader, color, "save it as RGB or grey, with LZW or no compression");
    if (long_field(reader, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE)
        return refuse(reader, "a thumbnail as its first image",
                      "save the full-size image as a file of its own");
    if (long_field(reader, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return refuse(reader, "an ImageDepth", "save each slice as a file, and use --volume");
    if (!TIFFIsCODECConfigured(reader->compression))
        return refuse(reader, "a compression that this libtiff lacks",
                      "save it with LZW or no compression");
    if (is_float(reader))
        return bits == 16 || bits == 32 || bits == 64 ||
               refuse(reader, "24-bit or other odd floats", "save it with floats of 16 or 32 bits");
    if (reader->sample_format != SAMPLEFORMAT_UINT && reader->sample_format != SAMPLEFORMAT_VOID)
        return refuse(reader, "signed integer or complex samples",
                      "save it with unsigned integers or floats");
    return (bits >= 1 && bits <= 16) || bits == 32 ||
           refuse(reader, "integers of an odd size", "save it with 8, 16 or 32 bits a sample");
}

static bool read_layout(tiff_reader *reader) {
    mt_picture *picture = &reader->decoding->picture;
    reader->width = long_field(reader, TIFFTAG_IMAGEWIDTH, 0);
    reader->height = long_field(reader, TIFFTAG_IMAGELENGTH, 0);
    reader->bits = short_field(reader, TIFFTAG_BITSPERSAMPLE, 1);
    reader->samples = short_field(reader, TIFFTAG_SAMPLESPERPIXEL, 1);
    reader->sample_format = short_field(reader, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    reader->compression = short_field(reader, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    reader->photometric =
        short_field(reader, TIFFTAG_PHOTOMETRIC,
                    reader->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    reader->planar =
        short_field(reader, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    if (reader->photometric == PHOTOMETRIC_YCBCR && reader->compression == COMPRESSION_JPEG &&
        !reader->planar && TIFFSetField(reader->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        reader->photometric = PHOTOMETRIC_RGB;
    reader->tiled = TIFFIsTiled(reader->tiff);
    const uint32_t strip_rows = long_field(reader, TIFFTAG_ROWSPERSTRIP, reader->height);
    reader->chunk_width = reader->tiled ? long_field(reader, TIFFTAG_TILEWIDTH, 0) : reader->width;
    reader->chunk_height = reader->tiled ? long_field(reader, TIFFTAG_TILELENGTH, 0)
                                         : (uint32_t)mt_min_size(strip_rows, reader->height);
    picture->grey = reader->photometric <= PHOTOMETRIC_MINISBLACK;
    picture->cmyk = reader->photometric == PHOTOMETRIC_SEPARATED;
    reader->colors = reader->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    if (picture->cmyk)
        reader->colors = 4;
    find_alpha(reader);
    picture->opaque = !picture->grey && reader->alpha_sample < 0;
    if (!check_supported(reader))
        return false;
    return (reader->samples >= reader->colors && reader->chunk_width && reader->chunk_height) ||
           fail(reader);
}

static multum_format choose_format(const tiff_reader *reader) {
    const mt_picture *picture = &reader->decoding->picture;
    const int grey_channels = reader->alpha_sample >= 0 ? 2 : 1;
    const int channels = picture->grey ? grey_channels : 4;
    if (reader->bits > 16)
        return mt_plain_format(MT_F32, channels);
    if (is_float(reader))
        return mt_plain_format(MT_F16, channels);
    return mt_plain_format(reader->bits > 8 && !picture->cmyk ? MT_U16 : MT_U8, channels);
}

static bool read_tags(const tiff_reader *reader) {
    mt_picture *picture = &reader->decoding->picture;
    picture->orientation = short_field(reader, TIFFTAG_ORIENTATION, 0);
    uint32_t size;
    const void *profile;
    if (TIFFGetField(reader->tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        return mt_keep_profile(reader->decoding, profile, size);
    if (picture->cmyk)
        return true;
    mt_color_space space = {.name = "by its TIFF fields",
                            .transfer = is_float(reader) ? MT_TRANSFER_LINEAR : MT_TRANSFER_SRGB,
                            .chromaticities = mt_chromaticities_of(MT_GAMUT_BT709)};
    const float *xy;
    if (TIFFGetField(reader->tiff, TIFFTAG_PRIMARYCHROMATICITIES, &xy)) {
        memcpy(space.chromaticities.red, xy, sizeof(float[2]));
        memcpy(space.chromaticities.green, xy + 2, sizeof(float[2]));
        memcpy(space.chromaticities.blue, xy + 4, sizeof(float[2]));
    }
    if (TIFFGetField(reader->tiff, TIFFTAG_WHITEPOINT, &xy))
        memcpy(space.chromaticities.white, xy, sizeof(float[2]));
    const uint16_t *tables[3];
    if (TIFFGetField(reader->tiff, TIFFTAG_TRANSFERFUNCTION, &tables[0], &tables[1], &tables[2])) {
        space.name = "with a TransferFunction table";
        space.transfer = MT_TRANSFER_UNSUPPORTED;
    }
    /* No integer format holds 32 bits, so those become floats too. */
    if (is_float(reader) || reader->bits > 16)
        mt_tag_floats(picture, space);
    else
        mt_tag_integers(picture, space);
    return true;
}

static uint64_t chunk_row_size(const tiff_reader *reader) {
    return ((uint64_t)reader->chunk_width * (reader->planar ? 1 : reader->samples) * reader->bits +
            7) /
           8;
}

/* Refuses a file that is cut short, or too small to hold what it claims however well compressed. */
static bool check_stored_size(const tiff_reader *reader) {
    const mt_input *input = reader->decoding->input;
    uint64_t ratio = 1 << 16;
    if (reader->compression == COMPRESSION_NONE)
        ratio = 1;
    if (reader->compression == COMPRESSION_PACKBITS || reader->compression == COMPRESSION_LZW ||
        reader->compression == COMPRESSION_DEFLATE ||
        reader->compression == COMPRESSION_ADOBE_DEFLATE)
        ratio = 4096;
    if (!mt_check_range(input, 0,
                        (uint64_t)reader->width * reader->height * reader->samples * reader->bits /
                            8 / ratio))
        return false;
    if (!mt_check_range(input, 0, chunk_row_size(reader) * reader->chunk_height / ratio))
        return false;
    const uint32_t chunks =
        reader->tiled ? TIFFNumberOfTiles(reader->tiff) : TIFFNumberOfStrips(reader->tiff);
    for (uint32_t i = 0; i < chunks; i++) {
        const uint64_t size = TIFFGetStrileByteCount(reader->tiff, i);
        if (!size)
            return mt_fail_damaged(reader->decoding, "a strip or tile is missing");
        if (!mt_check_range(input, TIFFGetStrileOffset(reader->tiff, i), size))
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

static void move_samples(const tiff_reader *reader, sample_run run, mt_sample sample,
                         bool are_indices) {
    if (reader->bits == 8) {
        copy_samples(run, 1);
    } else if (reader->bits == 16 && sample != MT_U8) {
        copy_samples(run, 2);
    } else if (reader->bits == 32 && is_float(reader)) {
        copy_samples(run, 4);
    } else if (reader->bits > 16) {
        for (size_t x = 0, i = run.first; x < run.count; x++, i += run.stride) {
            const double value = is_float(reader)
                                     ? ((const double *)run.row)[i]
                                     : ((const uint32_t *)run.row)[i] / (double)UINT32_MAX;
            *(float *)(run.to + x * run.step) = (float)value;
        }
    } else {
        const uint32_t largest = (1U << reader->bits) - 1;
        const uint32_t one = are_indices ? largest : (uint32_t)mt_sample_one(sample);
        for (size_t x = 0, i = run.first; x < run.count; x++, i += run.stride) {
            const uint32_t value =
                (integer_at(run.row, i, reader->bits) * one + largest / 2) / largest;
            if (sample == MT_U8)
                run.to[x * run.step] = (uint8_t)value;
            else
                *(uint16_t *)(run.to + x * run.step) = (uint16_t)value;
        }
    }
}

static void fill_opaque(sample_run run, mt_sample sample) {
    static const uint32_t bits_of_one[] = {
        [MT_U8] = 0xFF, [MT_U16] = 0xFFFF, [MT_F16] = 0x3C00, [MT_F32] = 0x3F800000};
    run.row = (const uint8_t *)&bits_of_one[sample];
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
static void place_row(const tiff_reader *reader, const uint8_t *row, int plane, uint32_t left,
                      uint32_t y) {
    const mt_image *image = &reader->decoding->picture.image;
    const mt_format *format = mt_format_of(image->format);
    for (int c = 0; c < format->channels; c++) {
        const bool is_alpha = c == format->channels - 1 && c >= reader->colors;
        const int sample = is_alpha ? reader->alpha_sample : c;
        const sample_run run = {.row = row,
                                .first = reader->planar ? 0 : (size_t)sample,
                                .stride = reader->planar ? 1 : reader->samples,
                                .count = mt_min_size(reader->chunk_width, reader->width - left),
                                .to = mt_texel(image, (int)left, (int)y) +
                                      c * mt_sample_size(format->sample),
                                .step = format->block_size};
        if (sample < 0 && plane == 0)
            fill_opaque(run, format->sample);
        else if (sample >= 0 && (is_alpha || c < reader->colors) &&
                 (!reader->planar || sample == plane))
            move_samples(reader, run, format->sample,
                         reader->photometric == PHOTOMETRIC_PALETTE && c == 0);
    }
}

static bool read_chunk(const tiff_reader *reader, uint8_t *chunk, int plane, uint32_t left,
                       uint32_t top) {
    const uint32_t rows = (uint32_t)mt_min_size(reader->chunk_height, reader->height - top);
    const tmsize_t size =
        (tmsize_t)(chunk_row_size(reader) * (reader->tiled ? reader->chunk_height : rows));
    TIFF *tiff = reader->tiff;
    const uint16_t sample = (uint16_t)plane;
    const tmsize_t decoded =
        reader->tiled
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, sample), chunk, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, sample), chunk, size);
    if (decoded != size)
        return fail(reader);
    for (uint32_t y = 0; y < rows; y++)
        place_row(reader, chunk + y * chunk_row_size(reader), plane, left, top + y);
    return mt_advance(reader->decoding->call, left == 0 && plane == 0 ? rows : 0);
}

static bool read_chunks(const tiff_reader *reader) {
    uint8_t *chunk =
        mt_allocate(reader->decoding->call, chunk_row_size(reader) * reader->chunk_height);
    if (!chunk)
        return false;
    const int planes = reader->planar ? mt_max(reader->colors, reader->alpha_sample + 1) : 1;
    for (uint32_t top = 0; top < reader->height; top += reader->chunk_height)
        for (uint32_t left = 0; left < reader->width; left += reader->chunk_width)
            for (int plane = 0; plane < planes; plane++)
                if (!read_chunk(reader, chunk, plane, left, top))
                    return false;
    mt_release(reader->decoding->call, chunk);
    return true;
}

/* Each texel has its index in red. */
static bool look_up_palette(const tiff_reader *reader) {
    const mt_image *image = &reader->decoding->picture.image;
    const uint16_t *map[3];
    if (!TIFFGetField(reader->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return mt_fail_damaged(reader->decoding, "its palette is missing");
    /* Entries have 16 bits, but old writers stored 8. */
    int shift = 0;
    for (int i = 0; i < 1 << reader->bits; i++)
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
static void invert_colors(const tiff_reader *reader) {
    const mt_image *image = &reader->decoding->picture.image;
    const mt_format *format = mt_format_of(image->format);
    const int color_bytes = reader->colors * mt_sample_size(format->sample);
    const uint8_t *end = image->data + mt_image_bytes(image);
    for (uint8_t *texel = image->data; texel < end; texel += format->block_size)
        for (int i = 0; i < color_bytes; i++)
            texel[i] ^= 0xFF;
}

static bool read_tiff(tiff_reader *reader) {
    mt_decoding *decoding = reader->decoding;
    /* libtiff passes over a tag that it cannot read, even one that the file's end has cut off. */
    if (reader->ran_past_end)
        return fail(reader);
    if (!read_layout(reader) || !read_tags(reader) ||
        (reader->tiled &&
         !mt_check_sides(decoding->call, reader->chunk_width, reader->chunk_height)) ||
        !mt_admit(decoding, reader->width, reader->height, choose_format(reader),
                  chunk_row_size(reader) * reader->chunk_height) ||
        !check_stored_size(reader) ||
        !mt_allocate_image(decoding->call, &decoding->picture.image) || !read_chunks(reader) ||
        (reader->photometric == PHOTOMETRIC_PALETTE && !look_up_palette(reader)))
        return false;
    if (reader->photometric == PHOTOMETRIC_MINISWHITE || decoding->picture.cmyk)
        invert_colors(reader);
    /* Smaller images are thumbnails or mip levels. */
    if (TIFFReadDirectory(reader->tiff) &&
        long_field(reader, TIFFTAG_IMAGEWIDTH, 0) >= reader->width)
        decoding->picture.notes |= MULTUM_NOTE_MORE_IMAGES;
    return true;
}

void mt_decode_tiff(mt_decoding *decoding) {
    tiff_reader reader = {.decoding = decoding};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        mt_record_error(decoding->call, MULTUM_ERROR_MEMORY, "out of memory starting libtiff");
        return;
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, &reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    if (decoding->call->context->memory_limit)
        TIFFOpenOptionsSetMaxSingleMemAlloc(
            options, (tmsize_t)mt_min_size(decoding->call->context->memory_limit, PTRDIFF_MAX));
    reader.tiff = TIFFClientOpenExt("input", "rm", &reader, read_bytes, write_nothing, seek,
                                    close_nothing, file_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!reader.tiff) {
        fail(&reader);
        return;
    }
    read_tiff(&reader);
    TIFFClose(reader.tiff);
}
