/* PNG through libpng, which decodes our corpus about 15% faster than libspng. */
#include "file/image/image.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

typedef struct reader {
    mt_decoding *decoding;
    uint64_t offset;
} reader;

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void read_failed(png_structp png, png_const_charp message) {
    mt_fail_damaged(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    reader *r = png_get_io_ptr(png);
    if (!mt_read(r->decoding->input, r->offset, bytes, size))
        png_longjmp(png, 1);
    r->offset += size;
}

static bool read_color_chunks(mt_decoding *decoding, png_structp png, png_infop info) {
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    png_fixed_point gamma;
    int compression;
    if (png_get_iCCP(png, info, &name, &compression, &profile, &size))
        return mt_keep_profile(decoding, profile, size);
    if (!png_get_valid(png, info, PNG_INFO_sRGB) && png_get_gAMA_fixed(png, info, &gamma)) {
        if (abs(gamma - PNG_FP_1) < 2000)
            decoding->picture.transfer = MULTUM_TRANSFER_LINEAR;
        else
            decoding->picture.odd_gamma = abs(gamma - 45455) > 2000;
    }
    return true;
}

static bool read_exif(mt_decoding *decoding, png_structp png, png_infop info) {
    png_bytep exif;
    png_uint_32 size;
    return !png_get_eXIf_1(png, info, &size, &exif) || mt_read_orientation(decoding, exif, size);
}

static void read_png(mt_decoding *decoding, png_structp png, png_infop info) {
    png_set_user_limits(png, PNG_UINT_31_MAX,
                        PNG_UINT_31_MAX); /* mt_admit has the clearer message */
#ifdef PNG_IGNORE_ADLER32
    png_set_option(png, PNG_IGNORE_ADLER32,
                   PNG_OPTION_ON); /* the chunk CRCs cover the same bytes */
#endif
    static const png_byte text_chunks[] = "tEXt\0zTXt\0iTXt";
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, text_chunks, 3);
    png_read_info(png, info);

    mt_picture *picture = &decoding->picture;
    const int type = png_get_color_type(png, info);
    const bool alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    picture->grey = !(type & PNG_COLOR_MASK_COLOR);
    picture->opaque = !picture->grey && !alpha;
    const multum_format format = mt_plain_format(
        png_get_bit_depth(png, info) == 16 ? MT_U16 : MT_U8, picture->grey ? 1 + alpha : 4);
    if (!read_color_chunks(decoding, png, info) || !read_exif(decoding, png, info) ||
        !mt_admit(decoding, png_get_image_width(png, info), png_get_image_height(png, info), format,
                  0) ||
        !mt_allocate_image(decoding->call, &picture->image))
        return;

    png_set_expand(png);
    png_set_swap(png);
    if (picture->opaque)
        png_set_filler(png, 0xFFFF, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 1; pass <= passes; pass++) {
        for (int y = 0; y < picture->image.height; y++) {
            png_read_row(png, mt_row(&picture->image, y), NULL);
            if (!(pass == passes ? mt_rows_decoded(decoding, y, y + 1)
                                 : mt_advance(decoding->call, 0)))
                return;
        }
    }
    png_read_end(png, info);
    read_exif(decoding, png, info); /* some writers put it after the texels */
}

void mt_decode_png(mt_decoding *decoding) {
    reader r = {decoding, 0};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, read_failed, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        mt_record_error(decoding->call, MULTUM_ERROR_MEMORY, "out of memory starting libpng");
    } else if (!setjmp(png_jmpbuf(png))) {
        png_set_read_fn(png, &r, read_bytes);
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
