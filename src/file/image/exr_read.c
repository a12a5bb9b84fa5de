/* OpenEXR through its C core: the first part's full-size level, with chunks decoded in parallel. */
#include "base/memory.h"
#include "base/parallel.h"
#include "file/image/exr.h"

#include <math.h>
#include <string.h>

typedef struct reader {
    mt_decoding *decoding;
    exr_context_t exr;
    int channel_of[4]; /* the file's channel for each of ours, or -1 */
    exr_attr_box2i_t window;
    mt_image data; /* the data window */
    bool tiled;
    int chunk_width, chunk_height, chunks_across;
    exr_decode_pipeline_t *pipelines; /* one per worker */
} reader;

static int64_t read_bytes(exr_const_context_t exr, void *input, void *bytes, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)exr, (void)report;
    return (int64_t)mt_read_some(input, offset, bytes, size);
}

static int64_t file_size(exr_const_context_t exr, void *input) {
    (void)exr;
    return (int64_t)((const mt_input *)input)->size;
}

static bool check(const reader *r, exr_result_t result) {
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return MT_FAIL(r->decoding->call, UNSUPPORTED,
                       "the installed OpenEXR cannot read this compression (DWA needs 3.1.7); save "
                       "it with ZIP or PIZ");
    return result == EXR_ERR_SUCCESS ||
           mt_fail_damaged(r->decoding, exr_get_default_error_message(result));
}

static int find_channel(const exr_attr_chlist_t *list, const char *layer, size_t length,
                        char letter) {
    for (int i = 0; i < list->num_channels; i++) {
        const char *name = list->entries[i].name.str;
        if (strlen(name) == length + 1 && strncmp(name, layer, length) == 0 &&
            (name[length] & ~0x20) == letter)
            return i;
    }
    return -1;
}

/* The layer that the picture is in: the unnamed one, or else the only one with a red channel. */
static const char *find_layer(const exr_attr_chlist_t *list, size_t *length) {
    const char *layer = "";
    int found = 0;
    *length = 0;
    if (find_channel(list, "", 0, 'R') >= 0 || find_channel(list, "", 0, 'Y') >= 0)
        return layer;
    for (int i = 0; i < list->num_channels; i++) {
        const char *name = list->entries[i].name.str, *dot = strrchr(name, '.');
        if (dot && strcmp(dot, ".R") == 0)
            layer = name, *length = (size_t)(dot - name) + 1, found++;
    }
    return found > 1 ? NULL : layer;
}

static bool choose_channels(reader *r, multum_format *format) {
    mt_picture *picture = &r->decoding->picture;
    const exr_attr_chlist_t *list;
    if (!check(r, exr_get_channels(r->exr, 0, &list)))
        return false;
    size_t length;
    const char *layer = find_layer(list, &length);
    int *of = r->channel_of;
    for (int c = 0; c < 4; c++)
        of[c] = layer ? find_channel(list, layer, length, "RGBA"[c]) : -1;
    picture->premultiplied = of[3] >= 0 && list->num_channels > 1;
    picture->grey = of[1] < 0 && of[2] < 0;
    picture->opaque = !picture->grey && of[3] < 0;
    if (picture->grey) {
        if (of[0] < 0)
            of[0] = list->num_channels == 1 ? 0 : find_channel(list, "", 0, 'Y');
        of[1] = picture->premultiplied ? of[3] : -1;
        of[3] = -1;
        if (of[0] < 0)
            return MT_FAIL(r->decoding->call, UNSUPPORTED,
                           "the EXR has no single RGB or Y picture; export one layer");
    }
    mt_sample sample = MT_F16;
    for (int i = 0; i < list->num_channels; i++) {
        const exr_attr_chlist_entry_t *entry = &list->entries[i];
        if (entry->x_sampling != 1 || entry->y_sampling != 1 || strcmp(entry->name.str, "RY") == 0)
            return MT_FAIL(r->decoding->call, UNSUPPORTED,
                           "the EXR holds luminance and chroma; save it as RGB");
        if (entry->pixel_type != EXR_PIXEL_HALF &&
            (i == of[0] || i == of[1] || i == of[2] || i == of[3]))
            sample = MT_F32;
    }
    *format = mt_plain_format(sample, picture->grey ? 1 + picture->premultiplied : 4);
    return true;
}

static multum_primaries find_primaries(exr_const_context_t exr) {
    static const struct {
        multum_primaries primaries;
        float red_x, green_x, green_y;
    } known[] = {{MULTUM_PRIMARIES_BT709, 0.64F, 0.3F, 0.6F},
                 {MULTUM_PRIMARIES_BT2020, 0.708F, 0.17F, 0.797F},
                 {MULTUM_PRIMARIES_DISPLAY_P3, 0.68F, 0.265F, 0.69F},
                 {MULTUM_PRIMARIES_ACES_AP0, 0.7347F, 0, 1},
                 {MULTUM_PRIMARIES_ACES_AP1, 0.713F, 0.165F, 0.83F}};
    exr_attr_chromaticities_t xy;
    if (exr_attr_get_chromaticities(exr, 0, "chromaticities", &xy) != EXR_ERR_SUCCESS)
        return MULTUM_PRIMARIES_BT709;
    for (size_t i = 0; i < MT_COUNT(known); i++)
        if (fabsf(xy.red_x - known[i].red_x) + fabsf(xy.green_x - known[i].green_x) +
                fabsf(xy.green_y - known[i].green_y) <
            0.005F)
            return known[i].primaries;
    return MULTUM_PRIMARIES_NONE;
}

static void point_at_image(const reader *r, exr_decode_pipeline_t *pipeline, int left, int top) {
    const mt_format *format = mt_format_of(r->data.format);
    const int size = mt_sample_size(format->sample);
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->decode_to_ptr = NULL;
        for (int c = 0; c < format->channels; c++)
            if (r->channel_of[c] == i)
                channel->decode_to_ptr = mt_row(&r->data, top) +
                                         (ptrdiff_t)left * format->block_size + (ptrdiff_t)c * size;
        channel->user_pixel_stride = format->block_size;
        channel->user_line_stride = (int32_t)r->data.pitch;
        channel->user_bytes_per_element = (int16_t)size;
        channel->user_data_type = size == 2 ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
    }
}

static void decode_chunk(void *argument, int index, int worker) {
    const reader *r = argument;
    exr_decode_pipeline_t *pipeline = &r->pipelines[worker];
    const int column = index % r->chunks_across, row = index / r->chunks_across;
    const int left = column * r->chunk_width, top = row * r->chunk_height;
    exr_chunk_info_t chunk;
    if (!check(r, r->tiled
                      ? exr_read_tile_chunk_info(r->exr, 0, column, row, 0, 0, &chunk)
                      : exr_read_scanline_chunk_info(r->exr, 0, r->window.min.y + top, &chunk)))
        return;
    if (chunk.width > r->data.width - left || chunk.height > r->data.height - top) {
        mt_fail_damaged(r->decoding, "a chunk lies outside the picture");
        return;
    }
    if (!check(r, (pipeline->channels ? exr_decoding_update
                                      : exr_decoding_initialize)(r->exr, 0, &chunk, pipeline)))
        return;
    point_at_image(r, pipeline, left, top);
    if (check(r, exr_decoding_choose_default_routines(r->exr, 0, pipeline)) &&
        check(r, exr_decoding_run(r->exr, 0, pipeline)))
        mt_advance(r->decoding->call, column ? 0 : (size_t)chunk.height);
}

/* Black and, where the file has no alpha, opaque. */
static void clear_band(void *argument, int first_row, int end_row) {
    const mt_picture *picture = argument;
    const mt_image *image = &picture->image;
    const size_t size = mt_format_of(image->format)->block_size,
                 bytes = (size_t)(image->pitch * (end_row - first_row));
    uint8_t *band = memset(mt_row(image, first_row), 0, bytes);
    const uint16_t high_bits_of_one = image->format == MULTUM_FORMAT_RGBA16F ? 0x3C00 : 0x3F80;
    for (size_t at = size - 2; picture->opaque && at < bytes; at += size)
        memcpy(band + at, &high_bits_of_one, 2);
}

static bool allocate_clear(const reader *r, mt_image *image) {
    mt_picture cleared = r->decoding->picture;
    if (!mt_allocate_image(r->decoding->call, image))
        return false;
    cleared.image = *image;
    return mt_for_bands(r->decoding->call, image->width, image->height, clear_band, &cleared);
}

static bool decode_data_window(reader *r) {
    mt_call *call = r->decoding->call;
    r->chunk_width = r->data.width;
    exr_chunk_info_t last;
    if (!check(r, r->tiled ? exr_get_tile_sizes(r->exr, 0, 0, 0, &r->chunk_width, &r->chunk_height)
                           : exr_get_scanlines_per_chunk(r->exr, 0, &r->chunk_height)))
        return false;
    r->chunks_across = mt_ceil_div(r->data.width, r->chunk_width);
    const int chunks_down = mt_ceil_div(r->data.height, r->chunk_height);
    /* Finds a file that is cut short before memory is touched for it. */
    if (!check(r, r->tiled ? exr_read_tile_chunk_info(r->exr, 0, r->chunks_across - 1,
                                                      chunks_down - 1, 0, 0, &last)
                           : exr_read_scanline_chunk_info(r->exr, 0, r->window.max.y, &last)))
        return false;
    const int workers =
        mt_workers_for(call, 16 * (uint64_t)r->data.width * (uint64_t)r->data.height);
    r->pipelines = mt_allocate(call, (size_t)workers * sizeof *r->pipelines);
    if (!r->pipelines || !allocate_clear(r, &r->data))
        return false;
    memset(r->pipelines, 0, (size_t)workers * sizeof *r->pipelines);
    mt_parallel_for(call, workers, r->chunks_across * chunks_down, decode_chunk, r);
    for (int i = 0; i < workers; i++)
        exr_decoding_destroy(r->exr, &r->pipelines[i]);
    return mt_ok(call);
}

/* The picture is the display window; compositors store only the part of it that is not empty. */
static bool place_in_display_window(const reader *r, exr_attr_box2i_t display) {
    mt_image *image = &r->decoding->picture.image;
    if (!allocate_clear(r, image))
        return false;
    const ptrdiff_t size = mt_format_of(image->format)->block_size;
    const int left = mt_max(display.min.x, r->window.min.x),
              right = mt_min(display.max.x, r->window.max.x);
    for (int y = mt_max(display.min.y, r->window.min.y);
         left <= right && y <= mt_min(display.max.y, r->window.max.y); y++)
        memcpy(mt_row(image, y - display.min.y) + (left - display.min.x) * size,
               mt_row(&r->data, y - r->window.min.y) + (left - r->window.min.x) * size,
               (size_t)((right - left + 1) * size));
    mt_release(r->decoding->call, r->data.data);
    return true;
}

static bool read_exr(reader *r) {
    mt_decoding *decoding = r->decoding;
    exr_storage_t storage;
    exr_attr_box2i_t display;
    multum_format format;
    if (!check(r, exr_get_storage(r->exr, 0, &storage)) ||
        !check(r, exr_get_data_window(r->exr, 0, &r->window)) ||
        !check(r, exr_get_display_window(r->exr, 0, &display)) || !choose_channels(r, &format))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return MT_FAIL(decoding->call, UNSUPPORTED, "this is a deep EXR; flatten it first");
    r->tiled = storage == EXR_STORAGE_TILED;
    decoding->picture.primaries = find_primaries(r->exr);
    const int64_t width = (int64_t)r->window.max.x - r->window.min.x + 1,
                  height = (int64_t)r->window.max.y - r->window.min.y + 1;
    if (!mt_check_sides(decoding->call, width, height))
        return false;
    r->data = (mt_image){.width = (int)width, .height = (int)height, .format = format};
    const bool same_window = memcmp(&display, &r->window, sizeof display) == 0;
    if (!mt_admit(decoding, (int64_t)display.max.x - display.min.x + 1,
                  (int64_t)display.max.y - display.min.y + 1, format,
                  same_window ? 0 : mt_image_bytes(&r->data)) ||
        !decode_data_window(r))
        return false;
    if (same_window)
        decoding->picture.image = r->data;
    return same_window || place_in_display_window(r, display);
}

void mt_decode_exr(mt_decoding *decoding) {
    reader r = {.decoding = decoding};
    exr_context_initializer_t settings = mt_exr_settings(decoding->input);
    settings.read_fn = read_bytes;
    settings.size_fn = file_size;
    if (!check(&r, exr_start_read(&r.exr, "input", &settings)))
        return;
    read_exr(&r);
    exr_finish(&r.exr);
}
