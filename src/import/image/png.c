/* PNG through libpng, which decodes our corpus about 15% faster than libspng.
 *
 * Of the chunks that describe colour, the first that is present counts, in the specification's
 * order: cICP, iCCP, sRGB, and gAMA with cHRM. */
#include "import/image/image.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

typedef struct png_reader {
    mt_decoding *decoding;
    uint64_t offset;
} png_reader;

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_failed(png_structp png, png_const_charp message) {
    mt_fail_damaged(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    png_reader *reader = png_get_io_ptr(png);
    if (!mt_read(reader->decoding->input, reader->offset, bytes, size))
        png_longjmp(png, 1);
    reader->offset += size;
}

/* The code points of ITU-T H.273. */
enum { CICP_PRIMARIES, CICP_TRANSFER, CICP_MATRIX, CICP_FULL_RANGE, CICP_SIZE };
enum { CICP_UNSPECIFIED = 2 };

static mt_color_space cicp_transfer(int code) {
    switch (code) {
    case 1:
    case 6:
    case 14:
    case 15: return (mt_color_space){.name = "cICP BT.709", .transfer = MT_TRANSFER_BT709};
    case 4:
        return (mt_color_space){
            .name = "cICP gamma 2.2", .transfer = MT_TRANSFER_GAMMA, .gamma = 2.2F};
    case 5:
        return (mt_color_space){
            .name = "cICP gamma 2.8", .transfer = MT_TRANSFER_GAMMA, .gamma = 2.8F};
    case 7: return (mt_color_space){.name = "cICP ST 240", .transfer = MT_TRANSFER_ST240};
    case 8: return (mt_color_space){.name = "cICP primaries", .transfer = MT_TRANSFER_LINEAR};
    case CICP_UNSPECIFIED:
    case 13: return (mt_color_space){.name = "cICP primaries", .transfer = MT_TRANSFER_SRGB};
    case 16: return (mt_color_space){.name = "cICP PQ", .transfer = MT_TRANSFER_PQ};
    case 18: return (mt_color_space){.name = "cICP HLG", .transfer = MT_TRANSFER_HLG_DISPLAY};
    default:
        return (mt_color_space){.name = "by cICP with a logarithmic, xvYCC, BT.1361, ST 428 or "
                                        "unknown transfer function",
                                .transfer = MT_TRANSFER_UNSUPPORTED};
    }
}

static mt_color_space cicp_color_space(const png_byte *cicp) {
    static const struct {
        uint8_t code;
        mt_gamut gamut;
    } primaries[] = {{1, MT_GAMUT_BT709},     {2, MT_GAMUT_UNSPECIFIED}, {4, MT_GAMUT_NTSC_1953},
                     {5, MT_GAMUT_BT601_EBU}, {6, MT_GAMUT_BT601_SMPTE}, {7, MT_GAMUT_BT601_SMPTE},
                     {8, MT_GAMUT_FILM},      {9, MT_GAMUT_BT2020},      {10, MT_GAMUT_CIE_XYZ},
                     {11, MT_GAMUT_DCI_P3},   {12, MT_GAMUT_DISPLAY_P3}, {22, MT_GAMUT_EBU_3213}};
    mt_color_space space = cicp_transfer(cicp[CICP_TRANSFER]);
    for (size_t i = 0; i < MT_COUNT(primaries) && !cicp[CICP_MATRIX]; i++) {
        if (primaries[i].code == cicp[CICP_PRIMARIES]) {
            space.chromaticities = mt_chromaticities_of(primaries[i].gamut);
            return space;
        }
    }
    return (mt_color_space){.name = cicp[CICP_MATRIX] ? "by cICP with YCbCr matrix coefficients"
                                                      : "by cICP with unknown primaries",
                            .transfer = MT_TRANSFER_UNSUPPORTED};
}

/* Versions of libpng before 1.6.45 do not know the chunk, so all are told to keep it as it is. */
static const png_byte *find_cicp(png_structp png, png_infop info) {
    png_unknown_chunkp chunks;
    const int count = png_get_unknown_chunks(png, info, &chunks);
    for (int i = 0; i < count; i++)
        if (memcmp(chunks[i].name, "cICP", 4) == 0 && chunks[i].size == CICP_SIZE)
            return chunks[i].data;
    return NULL;
}

static bool read_color_chunks(mt_decoding *decoding, png_structp png, png_infop info) {
    const png_byte *cicp = find_cicp(png, info);
    if (cicp &&
        (cicp[CICP_PRIMARIES] != CICP_UNSPECIFIED || cicp[CICP_TRANSFER] != CICP_UNSPECIFIED)) {
        mt_tag_integers(&decoding->picture, cicp_color_space(cicp));
        return true;
    }
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    int compression;
    if (png_get_iCCP(png, info, &name, &compression, &profile, &size))
        return mt_keep_profile(decoding, profile, size);
    if (png_get_valid(png, info, PNG_INFO_sRGB))
        return true;
    double encoding_gamma = 1 / 2.2;
    double n[8] = {0};
    png_get_gAMA(png, info, &encoding_gamma);
    png_get_cHRM(png, info, &n[0], &n[1], &n[2], &n[3], &n[4], &n[5], &n[6], &n[7]);
    const mt_chromaticities xy = {.white = {(float)n[0], (float)n[1]},
                                  .red = {(float)n[2], (float)n[3]},
                                  .green = {(float)n[4], (float)n[5]},
                                  .blue = {(float)n[6], (float)n[7]}};
    mt_tag_gamma(&decoding->picture, "gAMA and cHRM", (float)(1 / encoding_gamma), &xy);
    return true;
}

/* How a channel's samples fall short of the full range. */
typedef struct sample_range {
    int unused_bits; /* by sBIT */
    bool is_narrow;  /* by cICP: black is 16 and white 235, of 256 */
} sample_range;

/* False if all channels have the full range. */
static bool find_ranges(const mt_picture *picture, png_structp png, png_infop info,
                        sample_range ranges[4]) {
    const int type = png_get_color_type(png, info);
    const int depth = type == PNG_COLOR_TYPE_PALETTE ? 8 : png_get_bit_depth(png, info);
    const png_byte *cicp = find_cicp(png, info);
    png_color_8p given = &(png_color_8){0};
    png_get_sBIT(png, info, &given);
    const int alpha_bits = type & PNG_COLOR_MASK_ALPHA ? given->alpha : 0;
    const int bits[4] = {picture->grey ? given->gray : given->red,
                         picture->grey ? alpha_bits : given->green, picture->grey ? 0 : given->blue,
                         picture->grey ? 0 : alpha_bits};
    bool any = false;
    for (int c = 0; c < 4; c++) {
        ranges[c] = (sample_range){
            .unused_bits = depth >= 8 && bits[c] && bits[c] < depth ? depth - bits[c] : 0,
            .is_narrow = cicp && !cicp[CICP_FULL_RANGE] && c < (picture->grey ? 1 : 3)};
        any |= ranges[c].unused_bits || ranges[c].is_narrow;
    }
    return any;
}

static uint32_t sample_at(const mt_image *image, size_t index, bool deep) {
    return deep ? ((const uint16_t *)image->data)[index] : image->data[index];
}

/* A writer is to scale samples of fewer bits up to the full range, but may just shift them. Only
 * then are all their unused bits 0, and only then is there anything to do. */
static void stretch_channel(const mt_image *image, int channel, sample_range range) {
    const mt_format *format = mt_format_of(image->format);
    const bool deep = format->sample == MT_U16;
    const size_t count = (size_t)image->width * (size_t)image->height * format->channels;
    const uint32_t one = deep ? UINT16_MAX : UINT8_MAX;
    uint32_t unused = (1U << range.unused_bits) - 1;
    for (size_t i = (size_t)channel; unused && i < count; i += format->channels)
        if (sample_at(image, i, deep) & unused)
            unused = 0;
    const uint32_t black = range.is_narrow ? 16U << 8 * deep : 0;
    const uint32_t white = range.is_narrow ? 235U << 8 * deep : one - unused;
    if (white == one || white <= black)
        return;
    for (size_t i = (size_t)channel; i < count; i += format->channels) {
        const uint32_t stored =
            (uint32_t)mt_clamp((int)sample_at(image, i, deep), (int)black, (int)white);
        const uint32_t value = ((stored - black) * one + (white - black) / 2) / (white - black);
        if (deep)
            ((uint16_t *)image->data)[i] = (uint16_t)value;
        else
            image->data[i] = (uint8_t)value;
    }
}

static void read_exif(mt_decoding *decoding, png_structp png, png_infop info) {
    png_bytep exif;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &exif))
        mt_read_orientation(decoding, exif, size);
}

static void read_png(mt_decoding *decoding, png_structp png, png_infop info) {
    /* mt_admit refuses a huge image, with a clearer message. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
#ifdef PNG_IGNORE_ADLER32
    /* The chunks' CRCs cover the same bytes. */
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    static const png_byte text_chunks[] = "tEXt\0zTXt\0iTXt";
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, text_chunks, 3);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "cICP", 1);
    png_read_info(png, info);

    mt_picture *picture = &decoding->picture;
    const int type = png_get_color_type(png, info);
    const bool alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    picture->grey = !(type & PNG_COLOR_MASK_COLOR);
    picture->opaque = !picture->grey && !alpha;
    const multum_format format = mt_plain_format(
        png_get_bit_depth(png, info) == 16 ? MT_U16 : MT_U8, picture->grey ? 1 + alpha : 4);
    read_exif(decoding, png, info);
    if (!read_color_chunks(decoding, png, info) ||
        !mt_admit(decoding, png_get_image_width(png, info), png_get_image_height(png, info), format,
                  0) ||
        !mt_allocate_image(decoding->call, &picture->image))
        return;

    sample_range ranges[4];
    const bool stretches = find_ranges(picture, png, info, ranges);
    png_set_expand(png);
    png_set_swap(png);
    if (picture->opaque)
        png_set_filler(png, 0xFFFF, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 1; pass <= passes; pass++) {
        for (int y = 0; y < picture->image.height; y++) {
            png_read_row(png, mt_row(&picture->image, y), NULL);
            const bool is_last = pass == passes;
            if (!(is_last && !stretches ? mt_rows_decoded(decoding, y, y + 1)
                                        : mt_advance(decoding->call, is_last)))
                return;
        }
    }
    for (int c = 0; stretches && c < mt_format_of(format)->channels; c++)
        stretch_channel(&picture->image, c, ranges[c]);
    png_read_end(png, info);
    read_exif(decoding, png, info); /* some writers put it after the texels */
}

void mt_decode_png(mt_decoding *decoding) {
    png_reader reader = {.decoding = decoding};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, read_failed, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        mt_record_error(decoding->call, MULTUM_ERROR_MEMORY, "out of memory starting libpng");
    } else if (!setjmp(png_jmpbuf(png))) {
        png_set_read_fn(png, &reader, read_bytes);
        png_set_compression_buffer_size(png, (size_t)1 << 16);
        read_png(decoding, png, info);
    }
    png_destroy_read_struct(&png, &info, NULL);
}

static void write_failed(png_structp png, png_const_charp message) {
    mt_record_error(png_get_error_ptr(png), MULTUM_ERROR_IO, "cannot write the PNG: %s", message);
    png_longjmp(png, 1);
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    if (!mt_write(png_get_io_ptr(png), bytes, size))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_rows(mt_call *call, const multum_texture *texture, png_structp png,
                       png_infop info) {
    const mt_format *format = mt_format_of(texture->format);
    const mt_image image = mt_top_first(texture);
    png_set_IHDR(png, info, texture->width, texture->height, 8 * mt_sample_size(format->sample),
                 format->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB_ALPHA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (texture->srgb)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    /* These files are for looking at, so speed counts for more than size. */
    png_set_compression_level(png, 1);
    png_set_compression_strategy(png, Z_RLE);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_buffer_size(png, (size_t)1 << 18);
    png_write_info(png, info);
    png_set_swap(png);
    mt_start_stage(call, "write", texture->height);
    for (int y = 0; y < image.height; y++) {
        png_write_row(png, mt_row(&image, y));
        if (!mt_advance(call, 1))
            return;
    }
    png_write_end(png, NULL);
}

bool mt_write_png(mt_output *output, const multum_texture *texture) {
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, output->call, write_failed, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        mt_record_error(output->call, MULTUM_ERROR_MEMORY, "out of memory starting libpng");
    } else if (!setjmp(png_jmpbuf(png))) {
        png_set_write_fn(png, output, write_bytes, flush_nothing);
        write_rows(output->call, texture, png, info);
    }
    png_destroy_write_struct(&png, &info);
    return mt_ok(output->call);
}
