/* OpenEXR: the first part's full-size level. The C core reads the header, which it can do without
 * taking memory for the sizes claimed there, and bands of rows are then decoded in parallel. */
#include "base/memory.h"
#include "base/parallel.h"
#include "file/image/exr.h"
#include "file/image/exr_bridge.h"

#include <math.h>
#include <string.h>

typedef struct reader {
    mt_decoding *decoding;
    exr_context_t exr;
    mt_exr_request request;
    exr_attr_box2i_t window;
    mt_image data; /* the data window */
    int band_rows;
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
    int of[4]; /* the file's channel for each of ours, or -1 */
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
    for (int c = 0; c < 4; c++)
        r->request.names[c] = of[c] < 0 ? NULL : list->entries[of[c]].name.str;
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

static bool read_exactly(const void *input, uint64_t offset, void *bytes, size_t size) {
    return mt_read(input, offset, bytes, size);
}

static void decode_band(void *argument, int index, int worker) {
    (void)worker;
    const reader *r = argument;
    const int top = index * r->band_rows, end = mt_min(top + r->band_rows, r->data.height);
    char problem[MT_EXR_PROBLEM_SIZE];
    if (mt_exr_read_rows(&r->request, top, end, problem))
        mt_advance(r->decoding->call, (size_t)(end - top));
    else
        mt_fail_damaged(r->decoding, problem);
}

static bool decode_data_window(reader *r) {
    mt_call *call = r->decoding->call;
    if (!mt_allocate_image(call, &r->data))
        return false;
    const mt_format *format = mt_format_of(r->data.format);
    mt_exr_request *request = &r->request;
    request->read = read_exactly, request->input = r->decoding->input;
    request->channels = format->channels, request->half = format->sample == MT_F16;
    request->texels = r->data.data, request->pitch = (size_t)r->data.pitch;
    /* Each band opens the file anew, so there are few. They start where the usual chunks do. */
    enum { DECODE_COST = 16, BANDS_PER_WORKER = 4, CHUNK_ROWS = 32 };
    const int workers =
        mt_workers_for(call, DECODE_COST * (uint64_t)r->data.width * (uint64_t)r->data.height);
    r->band_rows = (int)mt_round_up((size_t)mt_ceil_div(r->data.height, BANDS_PER_WORKER * workers),
                                    CHUNK_ROWS);
    return mt_parallel_for(call, workers, mt_ceil_div(r->data.height, r->band_rows), decode_band,
                           r);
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

/* The picture is the display window; compositors store only the part of it that is not empty. */
static bool place_in_display_window(const reader *r, exr_attr_box2i_t display) {
    mt_image *image = &r->decoding->picture.image;
    if (!mt_allocate_image(r->decoding->call, image) ||
        !mt_for_bands(r->decoding->call, image->width, image->height, clear_band,
                      &r->decoding->picture))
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
    /* Otherwise it skips a bad attribute, whose size the C++ reader would then allocate. */
    settings.flags |= EXR_CONTEXT_FLAG_STRICT_HEADER;
    if (!check(&r, exr_start_read(&r.exr, "input", &settings)))
        return;
    read_exr(&r);
    exr_finish(&r.exr);
}
