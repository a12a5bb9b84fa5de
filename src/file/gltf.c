#include "file/gltf.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/memory.h"
#include "file/json.h"
#include "file/path.h"

#include <ctype.h>
#include <math.h>
#include <nettle/base64.h>
#include <stdlib.h>

/* Of a GLB, with the header of its first chunk, which is the JSON. The second is buffer 0. */
typedef struct glb_header {
    char magic[4];
    uint32_t version, size, json_size, json_type;
} glb_header;

enum { CHUNK_HEADER = 8 };

bool mt_is_gltf(const char *path) {
    return mt_same_folded(mt_extension(path), ".gltf") ||
           mt_same_folded(mt_extension(path), ".glb");
}

/* These two are mended by hand, and a slip would quietly cost a cutout its coverage. */
static bool check_alpha(mt_call *call, const json_t *materials) {
    for (size_t i = 0; i < json_array_size(materials); i++) {
        const char *mode = "OPAQUE";
        double cutoff;
        if (json_unpack(json_array_get(materials, i), "{s?ss?F}", "alphaMode", &mode, "alphaCutoff",
                        &cutoff) != 0 ||
            (strcmp(mode, "OPAQUE") != 0 && strcmp(mode, "MASK") != 0 &&
             strcmp(mode, "BLEND") != 0))
            return MT_FAIL(call, CORRUPT,
                           "material %zu: make its alphaMode \"OPAQUE\", \"MASK\" or \"BLEND\", "
                           "and its alphaCutoff a number",
                           i);
    }
    return true;
}

/* `binary` gets where buffer 0 starts, if the file is a GLB. */
static json_t *read_json(mt_call *call, const char *path, uint64_t *binary) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){path}, &input))
        return NULL;
    glb_header header = {0};
    mt_read_some(&input, 0, &header, sizeof header);
    const bool is_glb = memcmp(header.magic, "glTF", 4) == 0;
    const uint64_t start = is_glb ? sizeof header : 0,
                   size = is_glb ? header.json_size : input.size;
    *binary = is_glb ? start + size + CHUNK_HEADER : 0;
    const char *text = (const char *)mt_view(&input, start, size);
    mt_close_input(&input);
    json_error_t error;
    json_t *gltf = text ? mt_parse_json(text, size, JSON_DISABLE_EOF_CHECK, &error) : NULL;
    if (text && !gltf)
        mt_record_error(
            call, MULTUM_ERROR_CORRUPT,
            "cannot be read as glTF (line %d: %s); export it again, or save it as UTF-8",
            error.line, error.text);
    mt_release(call, text);
    const char *version =
        json_string_value(json_object_get(json_object_get(gltf, "asset"), "version"));
    if (!version || version[0] != '2')
        mt_record_error(call, MULTUM_ERROR_UNSUPPORTED, "is not glTF 2; export it as that");
    else if (check_alpha(call, json_object_get(gltf, "materials")))
        return gltf;
    json_decref(gltf);
    return NULL;
}

json_t *mt_read_gltf(mt_call *call, const char *path) {
    return read_json(call, path, &(uint64_t){0});
}

char *mt_resolve_model_name(mt_call *call, const char *model, const char *name) {
    const bool is_uri = mt_is_gltf(model);
    name += !is_uri && name[0] == '"';
    const int folder = name[0] == '/' ? 0 : (int)(mt_file_name(model) - model);
    char *path = mt_text(call, "%.*s%s", folder, model, name);
    if (!path)
        return NULL;
    char *out = path + folder;
    for (; *name; name++) {
        if (is_uri && name[0] == '%' && isxdigit((unsigned char)name[1]) &&
            isxdigit((unsigned char)name[2])) {
            *out++ = (char)strtol((char[]){name[1], name[2], '\0'}, NULL, 16);
            name += 2;
        } else {
            *out++ = (char)(*name == '\\' ? '/' : *name);
        }
    }
    /* assimp leaves quotes, and the spaces at the end of an MTL's line, in the name. */
    while (!is_uri && out > path + folder && (isspace((unsigned char)out[-1]) || out[-1] == '"'))
        out--;
    *out = '\0';
    mt_match_letter_case(path, path + folder);
    return path;
}

static const char *uri_of(const json_t *object) {
    return json_string_value(json_object_get(object, "uri"));
}

static bool is_data(const char *uri) {
    return uri && strncmp(uri, "data:", 5) == 0;
}

json_int_t mt_gltf_whole(const json_t *value) {
    const double number = json_number_value(value);
    return fabs(number) < 0x1p53 ? (json_int_t)number : -1;
}

const json_t *mt_gltf_item(const json_t *gltf, const char *list, const json_t *index) {
    return json_is_number(index)
               ? json_array_get(json_object_get(gltf, list), (size_t)mt_gltf_whole(index))
               : NULL;
}

bool mt_add_gltf_buffers(mt_call *call, const char *model, const json_t *gltf, mt_paths *files) {
    const json_t *buffers = json_object_get(gltf, "buffers");
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const char *uri = uri_of(json_array_get(buffers, i));
        if (uri && !is_data(uri))
            mt_add_path(call, files, mt_resolve_model_name(call, model, uri));
    }
    return mt_ok(call);
}

bool mt_add_buffers_of(mt_call *call, const char *path, mt_paths *files) {
    json_t *gltf = mt_is_gltf(path) ? mt_read_gltf(call, path) : NULL;
    const bool done = mt_add_gltf_buffers(call, path, gltf, files);
    json_decref(gltf);
    return done;
}

const char *mt_gltf_image_path(mt_call *call, const char *model, const json_t *gltf, size_t index) {
    const char *uri = uri_of(json_array_get(json_object_get(gltf, "images"), index));
    return uri && !is_data(uri) ? mt_resolve_model_name(call, model, uri)
                                : mt_text(call, "%s#%zu", model, index);
}

const char *mt_embedded_mark(const char *path) {
    const char *extension = mt_extension(path), *mark = strchr(extension, '#');
    const bool of_model = mt_compare_folded(extension, ".gltf#", 6) == 0 ||
                          mt_compare_folded(extension, ".glb#", 5) == 0;
    return of_model && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] ? mark : NULL;
}

static bool decode_data(mt_call *call, const char *uri, multum_source *bytes) {
    const char *text = strstr(uri, ";base64,");
    if (!text)
        return MT_FAIL(call, UNSUPPORTED, "its data is not in base64; export the model again");
    const size_t length = strlen(text += strlen(";base64,"));
    uint8_t *data = mt_allocate(call, BASE64_DECODE_LENGTH(length));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    bytes->data = data;
    return data && (base64_decode_update(&decoder, &bytes->size, data, length, text) ||
                    MT_FAIL(call, CORRUPT, "its base64 data is damaged; export the model again"));
}

static bool read_view(mt_call *call, const char *model, const json_t *gltf, const json_t *view,
                      uint64_t binary, multum_source *image) {
    const json_t *buffer = mt_gltf_item(gltf, "buffers", json_object_get(view, "buffer"));
    const json_int_t offset = mt_gltf_whole(json_object_get(view, "byteOffset")),
                     size = mt_gltf_whole(json_object_get(view, "byteLength"));
    const char *uri = uri_of(buffer);
    if (!buffer || (!uri && !binary) || offset < 0 || size <= 0)
        return MT_FAIL(call, CORRUPT,
                       "the model has no such image; `multum bake MODEL --dry-run` lists them");
    multum_source whole = {uri && !is_data(uri) ? mt_resolve_model_name(call, model, uri) : model};
    mt_input input;
    if (!whole.path || (is_data(uri) && !decode_data(call, uri, &whole)) ||
        !mt_open_input(call, &whole, &input))
        return false;
    image->data =
        mt_view(&input, (uint64_t)offset + (uri ? 0 : binary), image->size = (size_t)size);
    mt_close_input(&input);
    return image->data;
}

bool mt_read_embedded_image(mt_call *call, const char *path, multum_source *image) {
    const char *mark = mt_embedded_mark(path),
               *model = mt_text(call, "%.*s", (int)(mark - path), path);
    uint64_t binary;
    json_t *gltf = model ? read_json(call, model, &binary) : NULL;
    if (!gltf)
        return false;
    const json_t *item =
        json_array_get(json_object_get(gltf, "images"), strtoull(mark + 1, NULL, 10));
    *image = (multum_source){call->subject = path};
    const bool done =
        is_data(uri_of(item))
            ? decode_data(call, uri_of(item), image)
            : read_view(call, model, gltf,
                        mt_gltf_item(gltf, "bufferViews", json_object_get(item, "bufferView")),
                        binary, image);
    json_decref(gltf);
    return done;
}
