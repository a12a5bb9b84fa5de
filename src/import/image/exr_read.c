/* OpenEXR: the first part's full-size level. The C core reads the header, which it can do without
 * taking memory for the sizes claimed there, and bands of rows are then decoded in parallel. */
#include "base/ascii.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/image/exr.h"
#include "import/image/exr_bridge.h"

#include <stdio.h>
#include <string.h>

typedef struct exr_reader {
    mt_decoding *decoding;
    exr_context_t exr;
    mt_exr_request request;
    exr_attr_box2i_t window;
    mt_image data; /* the data window */
    int band_rows;
} exr_reader;

static int64_t read_bytes(exr_const_context_t exr, void *input, void *bytes, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)exr;
    (void)report;
    return (int64_t)mt_read_some(input, offset, bytes, size);
}

static int64_t file_size(exr_const_context_t exr, void *input) {
    (void)exr;
    return (int64_t)((const mt_input *)input)->size;
}

static bool check(const exr_reader *reader, exr_result_t result) {
    return result == EXR_ERR_SUCCESS ||
           mt_fail_damaged(reader->decoding, exr_get_default_error_message(result));
}

/* Channels that make a picture together, best first. The first `required` must be there. */
typedef struct channel_set {
    const char *names[3];
    int required;
    bool is_color;
} channel_set;

/* X, Y and Z are a vector, such as a normal or a position: CIE XYZ is stored as R, G and B. */
static const channel_set channel_sets[] = {
    {.names = {"R", "G", "B"}, .required = 1, .is_color = true},
    {.names = {"red", "green", "blue"}, .required = 1, .is_color = true},
    {.names = {"X", "Y", "Z"}, .required = 2},
    {.names = {"U", "V", "W"}, .required = 2},
    {.names = {"Y"}, .required = 1, .is_color = true}};

/* A layer is what its channels' names start with, up to and with the last dot. */
typedef struct layer {
    const char *name;
    size_t length;
} layer;

static layer layer_of(const char *channel) {
    const char *dot = strrchr(channel, '.');
    return (layer){.name = channel, .length = dot ? (size_t)(dot - channel) + 1 : 0};
}

static int find_channel(const exr_attr_chlist_t *list, layer in, const char *name) {
    for (int i = 0; name && i < list->num_channels; i++) {
        const char *whole = list->entries[i].name.str;
        if (strncmp(whole, in.name, in.length) == 0 && mt_same_folded(whole + in.length, name))
            return i;
    }
    return -1;
}

/* The file's channel for each of ours, or -1. */
typedef struct selection {
    const channel_set *set; /* NULL if the layer has none */
    int channels[4];
} selection;

static selection select_in_layer(const exr_attr_chlist_t *list, layer in) {
    selection chosen = {.channels = {-1, -1, -1, find_channel(list, in, "A")}};
    if (chosen.channels[3] < 0)
        chosen.channels[3] = find_channel(list, in, "alpha");
    for (const channel_set *set = channel_sets; set < channel_sets + MT_COUNT(channel_sets);
         set++) {
        int present = 0;
        for (int c = 0; c < 3; c++) {
            chosen.channels[c] = find_channel(list, in, set->names[c]);
            present += chosen.channels[c] >= 0;
        }
        /* A vector needs its first two: Y beside Z is luminance with depth. */
        const bool starts_whole =
            set->is_color || (chosen.channels[0] >= 0 && chosen.channels[1] >= 0);
        if (present >= set->required && starts_whole) {
            chosen.set = set;
            break;
        }
    }
    return chosen;
}

/* Layers are not searched in a file with more, as the work grows with the square. */
enum { MAX_CHANNELS = 1024 };

/* An unnamed Y without alpha gives way to the only layer that has RGB. If it is kept although there
 * are such layers, the picture gets a note. */
static void prefer_rgb_to_y(const exr_attr_chlist_t *list, selection *chosen, mt_picture *picture) {
    selection rgb = {0};
    int count = 0;
    for (int i = 0; i < list->num_channels && list->num_channels <= MAX_CHANNELS; i++) {
        const selection own = select_in_layer(list, layer_of(list->entries[i].name.str));
        if (own.set && own.set->is_color && own.channels[0] == i && own.channels[1] >= 0) {
            rgb = own;
            count++;
        }
    }
    if (count == 1 && chosen->channels[3] < 0)
        *chosen = rgb;
    else if (count)
        picture->notes |= MULTUM_NOTE_MORE_IMAGES;
}

/* The picture is in the unnamed layer, or else in the only layer that holds one, where colour
 * comes before vectors; or it is the only channel. */
static bool select_channels(const exr_reader *reader, const exr_attr_chlist_t *list,
                            selection *chosen) {
    *chosen = select_in_layer(list, (layer){.name = ""});
    const bool is_luminance = chosen->set && !chosen->set->names[1];
    if (is_luminance)
        prefer_rgb_to_y(list, chosen, &reader->decoding->picture);
    if (chosen->set)
        return true;
    if (list->num_channels == 1) {
        *chosen = (selection){.channels = {0, -1, -1, -1}};
        return true;
    }
    int ties = 0;
    for (int i = 0; i < list->num_channels && list->num_channels <= MAX_CHANNELS; i++) {
        const selection own = select_in_layer(list, layer_of(list->entries[i].name.str));
        if (!own.set || own.channels[0] != i)
            continue;
        if (!chosen->set || own.set->is_color > chosen->set->is_color) {
            *chosen = own;
            ties = 0;
        } else if (own.set->is_color == chosen->set->is_color) {
            ties++;
        }
    }
    if (chosen->set && !ties)
        return true;
    char names[160] = "";
    for (int i = 0; i < list->num_channels; i++) {
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                 list->entries[i].name.str);
    }
    return MT_FAIL(reader->decoding->call, UNSUPPORTED,
                   "the EXR has no single RGB, XYZ or Y picture among its channels (%s); export "
                   "one layer",
                   names);
}

static bool choose_channels(exr_reader *reader, multum_format *format) {
    mt_picture *picture = &reader->decoding->picture;
    const exr_attr_chlist_t *list;
    selection chosen;
    if (!check(reader, exr_get_channels(reader->exr, 0, &list)) ||
        !select_channels(reader, list, &chosen))
        return false;
    int *sources = chosen.channels;
    const bool is_yuv = chosen.set && chosen.set->names[0][0] == 'U' &&
                        find_channel(list, layer_of(list->entries[sources[0]].name.str), "Y") >= 0;
    const bool has_alpha = sources[3] >= 0;
    if (list->num_channels == 1)
        memcpy(sources, (int[]){0, -1, -1, -1}, sizeof chosen.channels);
    picture->says_data = chosen.set && !chosen.set->is_color;
    picture->premultiplied = has_alpha && !picture->says_data;
    picture->grey = sources[1] < 0 && sources[2] < 0;
    picture->opaque = !picture->grey && !has_alpha;
    if (picture->grey) {
        sources[1] = sources[3];
        sources[3] = -1;
    }
    mt_sample sample = MT_F16;
    for (int i = 0; i < list->num_channels; i++) {
        const exr_attr_chlist_entry_t *entry = &list->entries[i];
        const char *name = entry->name.str + layer_of(entry->name.str).length;
        if (entry->x_sampling != 1 || entry->y_sampling != 1 || strcmp(name, "RY") == 0 || is_yuv)
            return MT_FAIL(reader->decoding->call, UNSUPPORTED,
                           "the EXR holds luminance and chroma; save it as RGB");
        if (entry->pixel_type != EXR_PIXEL_HALF &&
            (i == sources[0] || i == sources[1] || i == sources[2] || i == sources[3]))
            sample = MT_F32;
    }
    for (int c = 0; c < 4; c++)
        reader->request.names[c] = sources[c] < 0 ? NULL : list->entries[sources[c]].name.str;
    *format = mt_plain_format(sample, picture->grey ? 1 + has_alpha : 4);
    return true;
}

/* The names that the Color Interop Forum gives linear colour spaces. */
static mt_color_space space_with_id(const char *id) {
    static const struct {
        const char *id;
        mt_gamut gamut;
    } known[] = {
        {"lin_rec709_scene", MT_GAMUT_BT709},      {"lin_rec2020_scene", MT_GAMUT_BT2020},
        {"lin_p3d65_scene", MT_GAMUT_DISPLAY_P3},  {"lin_ap0_scene", MT_GAMUT_ACES_AP0},
        {"lin_ap1_scene", MT_GAMUT_ACES_AP1},      {"lin_adobergb_scene", MT_GAMUT_ADOBE_RGB},
        {"lin_ciexyzd65_scene", MT_GAMUT_CIE_XYZ}, {"unknown", MT_GAMUT_UNSPECIFIED}};
    for (size_t i = 0; i < MT_COUNT(known); i++)
        if (strcmp(id, known[i].id) == 0)
            return (mt_color_space){.name = "colorInteropID",
                                    .chromaticities = mt_chromaticities_of(known[i].gamut)};
    return (mt_color_space){.name = "with a colorInteropID that is not a common linear one",
                            .transfer = MT_TRANSFER_UNSUPPORTED};
}

static void read_color_attributes(const exr_reader *reader) {
    mt_picture *picture = &reader->decoding->picture;
    exr_attr_chromaticities_t xy;
    const char *id = NULL;
    if (exr_attr_get_string(reader->exr, 0, "colorInteropID", NULL, &id) != EXR_ERR_SUCCESS)
        id = NULL;
    if (picture->says_data || (id && strcmp(id, "data") == 0)) {
        picture->says_data = true;
        picture->primaries = MULTUM_PRIMARIES_NONE;
    } else if (exr_attr_get_chromaticities(reader->exr, 0, "chromaticities", &xy) ==
               EXR_ERR_SUCCESS) {
        mt_tag_floats(picture,
                      (mt_color_space){.name = "chromaticities",
                                       .chromaticities = {.red = {xy.red_x, xy.red_y},
                                                          .green = {xy.green_x, xy.green_y},
                                                          .blue = {xy.blue_x, xy.blue_y},
                                                          .white = {xy.white_x, xy.white_y}}});
    } else if (id && *id) {
        mt_tag_floats(picture, space_with_id(id));
    }
}

static bool read_exactly(const void *input, uint64_t offset, void *bytes, size_t size) {
    return mt_read(input, offset, bytes, size);
}

static void decode_band(void *argument, int index, int worker) {
    (void)worker;
    const exr_reader *reader = argument;
    const int top = index * reader->band_rows;
    const int end = mt_min(top + reader->band_rows, reader->data.height);
    char problem[MT_EXR_PROBLEM_SIZE];
    if (mt_exr_read_rows(&reader->request, top, end, problem))
        mt_advance(reader->decoding->call, (size_t)(end - top));
    else
        mt_fail_damaged(reader->decoding, problem);
}

static bool decode_data_window(exr_reader *reader) {
    mt_call *call = reader->decoding->call;
    if (!mt_allocate_image(call, &reader->data))
        return false;
    const mt_format *format = mt_format_of(reader->data.format);
    mt_exr_request *request = &reader->request;
    request->read = read_exactly;
    request->input = reader->decoding->input;
    request->channels = format->channels;
    request->half = format->sample == MT_F16;
    request->texels = reader->data.data;
    request->pitch = (size_t)reader->data.pitch;
    /* Each band opens the file anew, so there are few. They start where the usual chunks do. */
    enum { DECODE_COST = 16, BANDS_PER_WORKER = 4, CHUNK_ROWS = 32 };
    const int workers = mt_workers_for(call, DECODE_COST * (uint64_t)reader->data.width *
                                                 (uint64_t)reader->data.height);
    reader->band_rows = (int)mt_round_up(
        (size_t)mt_ceil_div(reader->data.height, BANDS_PER_WORKER * workers), CHUNK_ROWS);
    return mt_parallel_for(call, workers, mt_ceil_div(reader->data.height, reader->band_rows),
                           decode_band, reader);
}

/* Black and, where the file has no alpha, opaque. */
static void clear_band(void *argument, int first_row, int end_row) {
    const mt_picture *picture = argument;
    const mt_image *image = &picture->image;
    const size_t size = mt_format_of(image->format)->block_size;
    const size_t bytes = (size_t)(image->pitch * (end_row - first_row));
    uint8_t *band = memset(mt_row(image, first_row), 0, bytes);
    const uint16_t high_bits_of_one = image->format == MULTUM_FORMAT_RGBA16F ? 0x3C00 : 0x3F80;
    for (size_t at = size - 2; picture->opaque && at < bytes; at += size)
        memcpy(band + at, &high_bits_of_one, 2);
}

/* The picture is the display window; compositors store only the part of it that is not empty. */
static bool place_in_display_window(const exr_reader *reader, exr_attr_box2i_t display) {
    mt_image *image = &reader->decoding->picture.image;
    if (!mt_allocate_image(reader->decoding->call, image) ||
        !mt_for_bands(reader->decoding->call, image->width, image->height, clear_band,
                      &reader->decoding->picture))
        return false;
    const ptrdiff_t size = mt_format_of(image->format)->block_size;
    const int left = mt_max(display.min.x, reader->window.min.x);
    const int right = mt_min(display.max.x, reader->window.max.x);
    for (int y = mt_max(display.min.y, reader->window.min.y);
         left <= right && y <= mt_min(display.max.y, reader->window.max.y); y++)
        memcpy(mt_row(image, y - display.min.y) + (left - display.min.x) * size,
               mt_row(&reader->data, y - reader->window.min.y) +
                   (left - reader->window.min.x) * size,
               (size_t)((right - left + 1) * size));
    mt_release(reader->decoding->call, reader->data.data);
    return true;
}

static bool read_exr(exr_reader *reader) {
    mt_decoding *decoding = reader->decoding;
    exr_storage_t storage;
    exr_attr_box2i_t display;
    multum_format format;
    if (!check(reader, exr_get_storage(reader->exr, 0, &storage)) ||
        !check(reader, exr_get_data_window(reader->exr, 0, &reader->window)) ||
        !check(reader, exr_get_display_window(reader->exr, 0, &display)) ||
        !choose_channels(reader, &format))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return MT_FAIL(decoding->call, UNSUPPORTED, "this is a deep EXR; flatten it first");
    read_color_attributes(reader);
    int parts = 1;
    exr_get_count(reader->exr, &parts);
    if (parts > 1)
        decoding->picture.notes |= MULTUM_NOTE_MORE_IMAGES;
    const int64_t width = (int64_t)reader->window.max.x - reader->window.min.x + 1;
    const int64_t height = (int64_t)reader->window.max.y - reader->window.min.y + 1;
    if (!mt_check_sides(decoding->call, width, height))
        return false;
    reader->data = (mt_image){.width = (int)width, .height = (int)height, .format = format};
    const bool same_window = memcmp(&display, &reader->window, sizeof display) == 0;
    if (!mt_admit(decoding, (int64_t)display.max.x - display.min.x + 1,
                  (int64_t)display.max.y - display.min.y + 1, format,
                  same_window ? 0 : mt_image_bytes(&reader->data)) ||
        !decode_data_window(reader))
        return false;
    if (same_window)
        decoding->picture.image = reader->data;
    return same_window || place_in_display_window(reader, display);
}

void mt_decode_exr(mt_decoding *decoding) {
    exr_reader reader = {.decoding = decoding};
    exr_context_initializer_t settings = mt_exr_settings(decoding->input);
    settings.read_fn = read_bytes;
    settings.size_fn = file_size;
    /* Otherwise it skips a bad attribute, whose size the C++ reader would then allocate. */
    settings.flags |= EXR_CONTEXT_FLAG_STRICT_HEADER;
    if (!check(&reader, exr_start_read(&reader.exr, "input", &settings)))
        return;
    read_exr(&reader);
    exr_finish(&reader.exr);
}
