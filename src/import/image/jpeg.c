/* JPEG through libjpeg-turbo. */
#include "base/memory.h"
#include "import/image/image.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

/* A progressive file costs a pass over the image per scan. Encoders write about ten. */
enum { MAX_SCANS = 500 };

enum { EXIF_MARKER = JPEG_APP0 + 1, ICC_MARKER = JPEG_APP0 + 2 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    mt_decoding *decoding;
} jpeg_reader;

static void failed(j_common_ptr common) {
    jpeg_reader *reader = (jpeg_reader *)common;
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    mt_fail_damaged(reader->decoding, message);
    longjmp(reader->escape, 1);
}

/* libjpeg only warns about lost data, and fills it in with grey. */
static void warned(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL && code != JWRN_BOGUS_ICC)
        failed(common);
}

static void watch_progress(j_common_ptr common) {
    jpeg_reader *reader = (jpeg_reader *)common;
    if (reader->jpeg.input_scan_number > MAX_SCANS)
        mt_record_error(reader->decoding->call, MULTUM_ERROR_LIMIT,
                        "the JPEG has over %d scans; export it again", MAX_SCANS);
    if (!mt_advance(reader->decoding->call, 0))
        longjmp(reader->escape, 1);
}

static bool read_markers(jpeg_reader *reader) {
    for (jpeg_saved_marker_ptr marker = reader->jpeg.marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_MARKER && marker->data_length > 6 &&
            memcmp(marker->data, "Exif", 5) == 0)
            mt_read_orientation(reader->decoding, marker->data, marker->data_length);
    JOCTET *profile;
    unsigned size;
    if (!jpeg_read_icc_profile(&reader->jpeg, &profile, &size))
        return true;
    const bool kept = mt_keep_profile(reader->decoding, profile, size);
    free(profile);
    return kept;
}

static uint64_t coefficient_bytes(struct jpeg_decompress_struct *jpeg) {
    uint64_t bytes = 0;
    for (int c = 0; jpeg_has_multiple_scans(jpeg) && c < jpeg->num_components; c++)
        bytes += sizeof(JBLOCK) * jpeg->comp_info[c].width_in_blocks *
                 jpeg->comp_info[c].height_in_blocks;
    return bytes;
}

static void read_jpeg(jpeg_reader *reader) {
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    mt_picture *picture = &reader->decoding->picture;
    jpeg_save_markers(jpeg, EXIF_MARKER, 0xFFFF);
    jpeg_save_markers(jpeg, ICC_MARKER, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    picture->grey = jpeg->out_color_space == JCS_GRAYSCALE;
    picture->cmyk = jpeg->out_color_space == JCS_CMYK;
    picture->opaque = !picture->grey;
    if (!picture->grey && !picture->cmyk)
        jpeg->out_color_space = JCS_EXT_RGBA;
    mt_image *image = &picture->image;
    if (!read_markers(reader) ||
        !mt_admit(reader->decoding, jpeg->image_width, jpeg->image_height,
                  picture->grey ? MULTUM_FORMAT_R8 : MULTUM_FORMAT_RGBA8,
                  coefficient_bytes(jpeg)) ||
        !mt_allocate_image(reader->decoding->call, image))
        return;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW rows[16];
        const int top = (int)jpeg->output_scanline;
        const int count = mt_min(MT_COUNT(rows), image->height - top);
        for (int i = 0; i < count; i++)
            rows[i] = mt_row(image, top + i);
        mt_rows_decoded(reader->decoding, top,
                        top + (int)jpeg_read_scanlines(jpeg, rows, (JDIMENSION)count));
    }
    /* Adobe's programs, which write nearly all CMYK files, store 255 for no ink; others store 0. */
    const size_t inverted = picture->cmyk && !jpeg->saw_Adobe_marker ? mt_image_bytes(image) : 0;
    for (size_t i = 0; i < inverted; i++)
        image->data[i] ^= 0xFF;
}

static void read_guarded(jpeg_reader *reader, const uint8_t *bytes) {
    if (setjmp(reader->escape))
        return;
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    jpeg_mem_src(&reader->jpeg, bytes, reader->decoding->input->size);
    read_jpeg(reader);
}

void mt_decode_jpeg(mt_decoding *decoding) {
    const uint8_t *bytes = mt_view(decoding->input, 0, decoding->input->size);
    if (!bytes)
        return;
    jpeg_reader reader = {.decoding = decoding, .progress = {.progress_monitor = watch_progress}};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = failed;
    reader.errors.emit_message = warned;
    read_guarded(&reader, bytes);
    jpeg_destroy_decompress(&reader.jpeg);
    mt_release(decoding->call, bytes);
}
