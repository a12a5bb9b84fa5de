#include "file/sheet.h"

#include "base/memory.h"
#include "file/input.h"
#include "file/path.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

/* jansson's tree is several times the text, and is outside the memory cap. */
enum { MAX_MEBIBYTES = 64 };

typedef struct reader {
    mt_call *call;
    mt_sheet *sheet;
    double scale; /* texels of the image to one of the file's */
} reader;

static json_t *parse(mt_call *call, const char *text, size_t size) {
    const size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = json_loadb(text + mark, size - mark,
                              JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (root)
        return root;
    const enum json_error_code code = json_error_code(&error);
    const char *mend = code == json_error_duplicate_key ? "give each frame its own name"
                       : code == json_error_invalid_utf8 || memchr(text, 0, mt_min_size(size, 4))
                           ? "save it as UTF-8"
                           : "give TexturePacker's JSON, or a .gltf, .glb or .obj model";
    mt_record_error(call, MULTUM_ERROR_CORRUPT, "cannot be read as JSON (line %d: %s); %s",
                    error.line, error.text, mend);
    return NULL;
}

static bool names_image(const json_t *name, const char *path) {
    return path && json_is_string(name) && mt_have_same_stem(json_string_value(name), path);
}

/* A multipack lists its pages under "textures". */
static json_t *find_page(const reader *r, json_t *root) {
    const json_t *pages = json_object_get(root, "textures");
    const char *path = r->sheet->image_path;
    if (!json_array_size(pages))
        return root;
    for (size_t i = 0; i < json_array_size(pages); i++) {
        json_t *page = json_array_get(pages, i);
        if (json_array_size(pages) == 1 || names_image(json_object_get(page, "image"), path) ||
            names_image(json_object_get(page, "normalMap"), path))
            return page;
    }
    mt_record_error(r->call, MULTUM_ERROR_UNSUPPORTED,
                    "none of its %zu textures is '%s'; give the image the name that it has there",
                    json_array_size(pages), path ? mt_file_name(path) : "an image with no path");
    return NULL;
}

/* A sheet at another size by a whole factor is a scaled one. Any other may be padded or cropped. */
static bool find_scale(reader *r, json_t *size) {
    const int width = r->sheet->width, height = r->sheet->height;
    double w = 0, h = 0;
    r->scale = 1;
    if (json_unpack(size, "{sFsF}", "w", &w, "h", &h) != 0 || w < 1 || h < 1)
        return true;
    r->scale = width / w;
    return (width * h == height * w && (fmod(width, w) == 0 || fmod(w, width) == 0)) ||
           MT_FAIL(r->call, UNSUPPORTED,
                   "it describes a sheet of %gx%g, but the image is %dx%d; export the two together",
                   w, h, width, height);
}

static bool add_frame(const reader *r, const char *name, json_t *frame) {
    mt_sheet *sheet = r->sheet;
    double x, y, w, h;
    if (json_unpack(frame, "{s{sFsFsFsF}}", "frame", "x", &x, "y", &y, "w", &w, "h", &h) != 0)
        return MT_FAIL(
            r->call, CORRUPT,
            "frame '%.100s' lacks a \"frame\" with the numbers x, y, w and h; export the "
            "sheet again",
            name);
    const json_t *rotated = json_object_get(frame, "rotated");
    if (rotated && !json_is_boolean(rotated) && !json_is_null(rotated))
        return MT_FAIL(
            r->call, CORRUPT,
            "frame '%.100s' has a \"rotated\" that is neither true nor false; export the "
            "sheet again",
            name);
    /* A rotated frame gives the sprite's own sides, not those that it takes up. */
    const double width = json_is_true(rotated) ? h : w, height = json_is_true(rotated) ? w : h;
    const double left = round(x * r->scale), right = round((x + width) * r->scale),
                 top = round(y * r->scale), bottom = round((y + height) * r->scale);
    if (w < 0 || h < 0 || left < 0 || top < 0 || right > sheet->width || bottom > sheet->height)
        return MT_FAIL(r->call, CORRUPT,
                       "frame '%.100s', %gx%g at %g,%g, does not lie within the %dx%d image; give "
                       "the JSON that was exported with it",
                       name, right - left, bottom - top, left, top, sheet->width, sheet->height);
    if (left < right && top < bottom)
        sheet->frames[sheet->count++] = (mt_box){(int)left, (int)top, (int)right, (int)bottom};
    return true;
}

static bool read_frames(const reader *r, json_t *frames) {
    const size_t count = json_array_size(frames) + json_object_size(frames);
    r->sheet->frames = mt_allocate(r->call, count * sizeof(mt_box));
    r->sheet->count = 0;
    for (size_t i = 0; i < json_array_size(frames) && mt_ok(r->call); i++) {
        json_t *frame = json_array_get(frames, i);
        const char *name = json_string_value(json_object_get(frame, "filename"));
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        add_frame(r, name ? name : number, frame);
    }
    for (void *at = json_object_iter(frames); at && mt_ok(r->call);
         at = json_object_iter_next(frames, at))
        add_frame(r, json_object_iter_key(at), json_object_iter_value(at));
    return mt_ok(r->call) &&
           (r->sheet->count ||
            MT_FAIL(
                r->call, UNSUPPORTED,
                "it has no \"frames\" with any texels; export it as JSON (Hash) or JSON (Array)"));
}

bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet) {
    mt_input input;
    if (!mt_open_input(call, source, &input))
        return false;
    const uint8_t *text = NULL;
    if (input.size <= MAX_MEBIBYTES * MT_MIB)
        text = mt_view(&input, 0, input.size);
    else
        mt_record_error(call, MULTUM_ERROR_LIMIT,
                        "it is over the %d MiB that an atlas's JSON may have; split the sheet",
                        MAX_MEBIBYTES);
    mt_close_input(&input);
    json_t *root = text ? parse(call, (const char *)text, (size_t)input.size) : NULL;
    mt_release(call, text);
    reader r = {call, sheet};
    json_t *page = root ? find_page(&r, root) : NULL;
    const json_t *about = page == root ? json_object_get(root, "meta") : page;
    const bool done = page && find_scale(&r, json_object_get(about, "size")) &&
                      read_frames(&r, json_object_get(page, "frames"));
    json_decref(root);
    return done;
}
