/* Reads the frames of a sprite sheet from TexturePacker's JSON: as a hash or an array, on one page
 * or several, as rectangles or polygons. A sheet that was exported at another scale than its image
 * is scaled to fit. The end of the file tells which images a JSON file is the sheet of. */
#include "import/sheet.h"

#include "base/input.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/json.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

/* jansson's tree is several times the text, and is outside the memory cap. */
enum { MAX_MEBIBYTES = 64 };

typedef struct sheet_reader {
    mt_call *call;
    mt_sheet *sheet;
    size_t polygons, triangles; /* counted before the frames are read */
    double scale;               /* texels of the image to one of the file's */
} sheet_reader;

static json_t *parse(mt_call *call, const char *text, size_t size) {
    json_error_t error;
    json_t *root =
        mt_parse_json(text, size, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (root)
        return root;
    const enum json_error_code code = json_error_code(&error);
    const char *fix =
        "give TexturePacker's JSON as it was exported, or a .gltf, .glb or .obj model";
    if (code == json_error_duplicate_key)
        fix = "give each frame its own name";
    else if (code == json_error_invalid_utf8 || memchr(text, 0, mt_min_size(size, 4)))
        fix = "save it as UTF-8";
    mt_record_error(call, MULTUM_ERROR_CORRUPT, "cannot be read as JSON (line %d: %s); %s",
                    error.line, error.text, fix);
    return NULL;
}

static bool names_image(const json_t *name, const char *path) {
    return path && json_is_string(name) && mt_have_same_stem(json_string_value(name), path);
}

/* A multipack lists its pages under "textures". */
static json_t *find_page(const sheet_reader *reader, json_t *root) {
    const json_t *pages = json_object_get(root, "textures");
    const char *path = reader->sheet->image_path;
    if (!json_array_size(pages))
        return root;
    for (size_t i = 0; i < json_array_size(pages); i++) {
        json_t *page = json_array_get(pages, i);
        if (json_array_size(pages) == 1 || names_image(json_object_get(page, "image"), path) ||
            names_image(json_object_get(page, "normalMap"), path))
            return page;
    }
    mt_record_error(reader->call, MULTUM_ERROR_UNSUPPORTED,
                    "none of its %zu textures is '%s'; give the image the name that it has there",
                    json_array_size(pages), path ? mt_file_name(path) : "an image with no path");
    return NULL;
}

/* A sheet at another size by a whole factor is a scaled one. Any other may be padded or cropped. */
static bool find_scale(sheet_reader *reader, json_t *size) {
    const int width = reader->sheet->width;
    const int height = reader->sheet->height;
    double w = 0;
    double h = 0;
    reader->scale = 1;
    if (json_unpack(size, "{sFsF}", "w", &w, "h", &h) != 0 || w < 1 || h < 1)
        return true;
    reader->scale = width / w;
    return (width * h == height * w && (fmod(width, w) == 0 || fmod(w, width) == 0)) ||
           MT_FAIL(reader->call, UNSUPPORTED,
                   "it describes a sheet of %gx%g, but the image is %dx%d; export the two together",
                   w, h, width, height);
}

static bool add_frame(sheet_reader *reader, const char *name, json_t *frame) {
    mt_sheet *sheet = reader->sheet;
    double x, y, w, h;
    if (json_unpack(frame, "{s{sFsFsFsF}}", "frame", "x", &x, "y", &y, "w", &w, "h", &h) != 0)
        return MT_FAIL(
            reader->call, CORRUPT,
            "frame '%.100s' lacks a \"frame\" with the numbers x, y, w and h; export the "
            "sheet again",
            name);
    const json_t *rotated = json_object_get(frame, "rotated");
    if (rotated && !json_is_boolean(rotated) && !json_is_null(rotated))
        return MT_FAIL(
            reader->call, CORRUPT,
            "frame '%.100s' has a \"rotated\" that is neither true nor false; export the "
            "sheet again",
            name);
    /* A rotated frame gives the sprite's own sides, not those that it takes up. */
    const double width = json_is_true(rotated) ? h : w;
    const double height = json_is_true(rotated) ? w : h;
    const double left = round(x * reader->scale);
    const double right = round((x + width) * reader->scale);
    const double top = round(y * reader->scale);
    const double bottom = round((y + height) * reader->scale);
    if (w < 0 || h < 0 || left < 0 || top < 0 || right > sheet->width || bottom > sheet->height)
        return MT_FAIL(reader->call, CORRUPT,
                       "frame '%.100s', %gx%g at %g,%g, does not lie within the %dx%d image; give "
                       "the JSON that was exported with it",
                       name, right - left, bottom - top, left, top, sheet->width, sheet->height);
    if (left < right && top < bottom)
        sheet->frames[sheet->count++] = (mt_box){
            .left = (int)left, .top = (int)top, .right = (int)right, .bottom = (int)bottom};
    return true;
}

static bool count_polygon(sheet_reader *reader, const char *name, json_t *frame) {
    (void)name;
    const size_t triangles = json_array_size(json_object_get(frame, "triangles"));
    reader->polygons += triangles && json_object_get(frame, "verticesUV");
    reader->triangles += triangles;
    return true;
}

static bool add_polygon(sheet_reader *reader, const char *name, json_t *frame) {
    mt_sheet *sheet = reader->sheet;
    const json_t *triangles = json_object_get(frame, "triangles");
    const json_t *corners = json_object_get(frame, "verticesUV");
    for (size_t i = 0; i < 3 * json_array_size(triangles); i++) {
        const json_t *number = json_array_get(json_array_get(triangles, i / 3), i % 3);
        const double index = json_is_number(number) ? json_number_value(number) : -1;
        double x, y;
        if (index < 0 || index >= (double)json_array_size(corners) ||
            json_unpack(json_array_get(corners, (size_t)index), "[FF]", &x, &y) != 0 ||
            fabs(x) + fabs(y) > 0x1p24)
            return MT_FAIL(reader->call, CORRUPT,
                           "frame '%.100s' has a triangle without three \"verticesUV\"; export the "
                           "sheet again",
                           name);
        mt_uv_triangle *triangle = &sheet->triangles[sheet->triangle_count];
        triangle->uv[i % 3][0] = (float)(x * reader->scale / sheet->width);
        triangle->uv[i % 3][1] = (float)(y * reader->scale / sheet->height);
        triangle->wrap[0] = MULTUM_WRAP_CLAMP;
        triangle->wrap[1] = MULTUM_WRAP_CLAMP;
        sheet->triangle_count += i % 3 == 2;
    }
    return true;
}

/* Frames are a hash by name, or an array. */
static bool visit_frames(sheet_reader *reader, json_t *frames,
                         bool (*visit)(sheet_reader *, const char *name, json_t *frame)) {
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *frame = json_array_get(frames, i);
        const char *name = json_string_value(json_object_get(frame, "filename"));
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        if (!visit(reader, name ? name : number, frame))
            return false;
    }
    for (void *at = json_object_iter(frames); at; at = json_object_iter_next(frames, at))
        if (!visit(reader, json_object_iter_key(at), json_object_iter_value(at)))
            return false;
    return true;
}

static bool read_frames(sheet_reader *reader, json_t *frames) {
    mt_sheet *sheet = reader->sheet;
    const size_t count = json_array_size(frames) + json_object_size(frames);
    sheet->frames = mt_allocate(reader->call, count * sizeof *sheet->frames);
    if (!sheet->frames || !visit_frames(reader, frames, add_frame))
        return false;
    if (!sheet->count)
        return MT_FAIL(
            reader->call, UNSUPPORTED,
            "it has no \"frames\" with any texels; export it as JSON (Hash) or JSON (Array)");
    visit_frames(reader, frames, count_polygon);
    if (reader->polygons < count)
        return true;
    sheet->triangles = mt_allocate(reader->call, reader->triangles * sizeof *sheet->triangles);
    return sheet->triangles && visit_frames(reader, frames, add_polygon);
}

static const char *view_text(mt_call *call, const multum_source *source, size_t *size) {
    mt_input input;
    if (!mt_open_input(call, source, &input))
        return NULL;
    const uint8_t *text = NULL;
    *size = input.size;
    if (input.size <= MAX_MEBIBYTES * MT_MIB)
        text = mt_view(&input, 0, input.size);
    else
        mt_record_error(call, MULTUM_ERROR_LIMIT,
                        "it is over the %d MiB that an atlas's JSON may have; split the sheet",
                        MAX_MEBIBYTES);
    mt_close_input(&input);
    return (const char *)text;
}

static bool lacks_box(sheet_reader *reader, const char *name, json_t *frame) {
    (void)reader;
    (void)name;
    return !json_is_object(json_object_get(frame, "frame"));
}

/* Games keep other JSON beside their images too, such as an animation's list of frame numbers. */
static bool has_boxes(json_t *page) {
    return !visit_frames(NULL, json_object_get(page, "frames"), lacks_box);
}

static bool looks_like_a_sheet(const char *text, size_t size) {
    return (memmem(text, size, "\"frames\"", 8) && memmem(text, size, "\"frame\"", 7)) ||
           memmem(text, size, "\"\0f\0r\0a\0m\0e\0\"", 13); /* in UTF-16 */
}

static void add_named_images(mt_call *call, const char *sheet, const json_t *about,
                             mt_paths *images) {
    static const char *const keys[] = {"image", "normalMap"};
    for (size_t i = 0; i < MT_COUNT(keys); i++) {
        const char *name = json_string_value(json_object_get(about, keys[i]));
        if (!name || !*name)
            continue;
        /* TexturePacker can pack its image again, as in "hero.pvr.ccz". */
        const size_t length = mt_has_extension(name, ".ccz .gz ")
                                  ? (size_t)(mt_extension(name) - name)
                                  : strlen(name);
        mt_add_path(call, images,
                    mt_text(call, "%.*s%.*s", (int)(mt_file_name(sheet) - sheet), sheet,
                            (int)length, name));
    }
}

bool mt_list_sheet_images(mt_call *call, const char *path, mt_sheet_images *named) {
    *named = (mt_sheet_images){0};
    /* A call of its own, since a file that cannot be read is just no sheet. */
    mt_call reading;
    mt_begin(&reading, NULL);
    size_t size = 0;
    const char *text = view_text(&reading, &(multum_source){.path = path}, &size);
    json_t *root = text ? parse(&reading, text, size) : NULL;
    named->is_sheet = root ? has_boxes(root) : text && looks_like_a_sheet(text, size);
    add_named_images(call, path, json_object_get(root, "meta"), &named->images);
    const json_t *pages = json_object_get(root, "textures");
    for (size_t i = 0; i < json_array_size(pages); i++) {
        named->is_sheet |= has_boxes(json_array_get(pages, i));
        add_named_images(call, path, json_array_get(pages, i), &named->images);
    }
    json_decref(root);
    mt_end(&reading);
    return mt_ok(call);
}

static bool are_in_one_folder(const char *a, const char *b) {
    char folders[2][PATH_MAX];
    snprintf(folders[0], PATH_MAX, "%.*s.", (int)(mt_file_name(a) - a), a);
    snprintf(folders[1], PATH_MAX, "%.*s.", (int)(mt_file_name(b) - b), b);
    return mt_is_same_file(folders[0], folders[1]);
}

/* A sheet outlives a change of its image's format, and a move of both to another machine. */
mt_sheet_match mt_match_sheet(const mt_sheet_images *named, const char *image_path) {
    if (!named->is_sheet)
        return MT_NOT_ITS_IMAGE;
    mt_sheet_match best = named->images.count ? MT_NOT_ITS_IMAGE : MT_NAMED_ALIKE;
    for (size_t i = 0; i < named->images.count; i++) {
        const char *path = named->images.items[i];
        mt_file_id id;
        if (!mt_have_same_stem(path, image_path))
            continue;
        if (are_in_one_folder(path, image_path))
            return MT_ITS_IMAGE;
        if (!mt_identify_file(path, &id))
            best = MT_NAMED_ALIKE;
    }
    return best;
}

bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet) {
    size_t size = 0;
    const char *text = view_text(call, source, &size);
    json_t *root = text ? parse(call, text, size) : NULL;
    mt_release(call, text);
    sheet_reader reader = {.call = call, .sheet = sheet};
    json_t *page = root ? find_page(&reader, root) : NULL;
    const json_t *about = page == root ? json_object_get(root, "meta") : page;
    const bool done = page && find_scale(&reader, json_object_get(about, "size")) &&
                      read_frames(&reader, json_object_get(page, "frames"));
    json_decref(root);
    return done;
}
