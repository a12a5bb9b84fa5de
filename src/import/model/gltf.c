/* Opening a glTF or GLB file, and typed access to its JSON. Nothing is checked until it is asked
 * for, so a bake is not refused for a fault in a mesh that it never reads. */
#include "import/model/gltf.h"

#include "base/memory.h"
#include "base/path.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct glb_header {
    char magic[4];
    uint32_t version, size;
} glb_header;

typedef struct chunk_header {
    uint32_t size;
    char type[4];
} chunk_header;

bool mt_is_gltf(const char *path) {
    return mt_has_extension(path, ".gltf .glb ");
}

static bool refuse_version(mt_call *call) {
    return MT_FAIL(call, UNSUPPORTED, "is not glTF 2; export it as that");
}

/* A GLB's first chunk is its JSON, and its second, if that is binary, is buffer 0. */
static bool find_chunks(const mt_input *input, mt_gltf *gltf, mt_gltf_bytes *json) {
    glb_header header = {0};
    chunk_header first;
    chunk_header second = {0};
    *json = (mt_gltf_bytes){.size = input->size};
    mt_read_some(input, 0, &header, sizeof header);
    if (memcmp(header.magic, "glTF", 4) != 0)
        return true;
    if (!mt_read(input, sizeof header, &first, sizeof first))
        return false;
    if (header.version != 2)
        return refuse_version(input->call);
    if (memcmp(first.type, "JSON", 4) != 0)
        return MT_FAIL(input->call, CORRUPT, "its first chunk is not JSON; export it again");
    *json = (mt_gltf_bytes){.offset = sizeof header + sizeof first, .size = first.size};
    const uint64_t next = json->offset + json->size;
    mt_read_some(input, next, &second, sizeof second);
    if (memcmp(second.type, "BIN", 4) == 0)
        gltf->chunk = (mt_gltf_bytes){
            .file = gltf->path,
            .offset = next + sizeof second,
            .size = second.size,
        };
    return true;
}

static bool parse(mt_call *call, mt_gltf *gltf) {
    mt_input input;
    mt_gltf_bytes range;
    if (!mt_open_input(call, &(multum_source){.path = gltf->path}, &input))
        return false;
    const char *text = NULL;
    if (mt_check_not_lfs_pointer(&input) && find_chunks(&input, gltf, &range))
        text = (const char *)mt_view(&input, range.offset, range.size);
    mt_close_input(&input);
    if (!text)
        return false;
    json_error_t error;
    /* Some writers pad the JSON chunk with zeros instead of spaces. */
    gltf->json = mt_parse_json(text, (size_t)range.size, JSON_DISABLE_EOF_CHECK, &error);
    mt_release(call, text);
    return gltf->json ||
           MT_FAIL(call, CORRUPT,
                   "cannot be read as glTF (line %d: %s); export it again, or save it as UTF-8",
                   error.line, error.text);
}

static bool check_version(mt_call *call, const json_t *json) {
    const json_t *asset = json_object_get(json, "asset");
    const char *version = json_string_value(json_object_get(asset, "version"));
    const char *least = json_string_value(json_object_get(asset, "minVersion"));
    if (!version || version[0] != '2' || (version[1] && version[1] != '.'))
        return refuse_version(call);
    if (least && strcmp(least, "2.0") > 0)
        return MT_FAIL(call, UNSUPPORTED, "it needs glTF %s; export it as glTF 2.0", least);
    return true;
}

bool mt_open_gltf(mt_call *call, const char *path, mt_gltf *gltf) {
    *gltf = (mt_gltf){.path = path};
    if (parse(call, gltf) && check_version(call, gltf->json)) {
        const size_t count = mt_gltf_count(mt_gltf_root(call, gltf), "buffers");
        gltf->buffers = mt_allocate_zeroed(call, count * sizeof *gltf->buffers);
        gltf->damage = mt_allocate_zeroed(call, count * sizeof *gltf->damage);
        gltf->folders = mt_allocate(call, sizeof *gltf->folders);
        if (gltf->folders)
            *gltf->folders = (mt_folder_cache){.call = call};
    }
    if (!mt_ok(call))
        mt_close_gltf(gltf);
    return mt_ok(call);
}

void mt_close_gltf(mt_gltf *gltf) {
    json_decref(gltf->json);
    gltf->json = NULL;
}

bool mt_gltf_refuse(mt_gltf_object object, const char *format, ...) {
    char cause[MULTUM_ERROR_SIZE];
    char place[128] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (object.list)
        snprintf(place, sizeof place, "%s[%zu]%s%.64s: ", object.list, object.index,
                 object.member ? ", " : "", object.member ? object.member : "");
    object.call->subject = object.gltf->path;
    return MT_FAIL(object.call, CORRUPT, "%s%s; export the model again", place, cause);
}

/* Some exporters write null for a member that they mean to leave out. */
static const json_t *member_of(mt_gltf_object object, const char *key) {
    const json_t *value = json_object_get(object.json, key);
    return json_is_null(value) ? NULL : value;
}

/* `value` as an object at the place of another. */
static mt_gltf_object as_object(mt_gltf_object place, const json_t *value, const char *name) {
    if (value && !json_is_object(value))
        mt_gltf_refuse(place, "%s is not an object", name);
    place.json = json_is_object(value) ? value : NULL;
    return place;
}

mt_gltf_object mt_gltf_root(mt_call *call, const mt_gltf *gltf) {
    return (mt_gltf_object){.call = call, .gltf = gltf, .json = gltf->json};
}

size_t mt_gltf_count(mt_gltf_object from, const char *list) {
    return mt_gltf_length(mt_gltf_root(from.call, from.gltf), list);
}

mt_gltf_object mt_gltf_item(mt_gltf_object from, const char *list, size_t index) {
    from.list = list;
    from.index = index;
    from.member = NULL;
    return as_object(from, json_array_get(json_object_get(from.gltf->json, list), index), "it");
}

mt_gltf_object mt_gltf_child(mt_gltf_object object, const char *key) {
    return as_object(object, member_of(object, key), key);
}

mt_gltf_object mt_gltf_extension(mt_gltf_object object, const char *name) {
    return mt_gltf_child(mt_gltf_child(object, "extensions"), name);
}

size_t mt_gltf_length(mt_gltf_object object, const char *key) {
    const json_t *array = member_of(object, key);
    if (array && !json_is_array(array))
        mt_gltf_refuse(object, "%s is not an array", key);
    return json_array_size(array);
}

mt_gltf_object mt_gltf_element(mt_gltf_object object, const char *key, size_t index) {
    return as_object(object, json_array_get(member_of(object, key), index), key);
}

static bool is_whole(double number) {
    return number >= 0 && number <= 0x1p53 && number == floor(number);
}

static mt_gltf_object follow(mt_gltf_object object, const char *key, const json_t *value,
                             const char *list) {
    const double index = mt_json_number(value);
    const size_t count = value ? mt_gltf_count(object, list) : 0;
    if (is_whole(index) && index < (double)count)
        return mt_gltf_item(object, list, (size_t)index);
    if (is_whole(index))
        mt_gltf_refuse(object, "%s is %.0f, but there are %zu %s", key, index, count, list);
    else if (value)
        mt_gltf_refuse(object, "%s is not an index into the %s", key, list);
    object.json = NULL;
    return object;
}

mt_gltf_object mt_gltf_follow(mt_gltf_object object, const char *key, const char *list) {
    return follow(object, key, member_of(object, key), list);
}

mt_gltf_object mt_gltf_require(mt_gltf_object object, const char *key, const char *list) {
    if (!member_of(object, key))
        mt_gltf_refuse(object, "%s is missing", key);
    return mt_gltf_follow(object, key, list);
}

mt_gltf_object mt_gltf_follow_element(mt_gltf_object object, const char *key, size_t index,
                                      const char *list) {
    return follow(object, key, json_array_get(member_of(object, key), index), list);
}

uint64_t mt_gltf_whole(mt_gltf_object object, const char *key, uint64_t absent) {
    const json_t *value = member_of(object, key);
    if (is_whole(mt_json_number(value)))
        return (uint64_t)mt_json_number(value);
    if (value || absent == MT_GLTF_REQUIRED)
        mt_gltf_refuse(object, "%s is %s", key,
                       value ? "not a whole number from 0 to 2^53" : "missing");
    return absent == MT_GLTF_REQUIRED ? 0 : absent;
}

double mt_gltf_number(mt_gltf_object object, const char *key, double absent) {
    const json_t *value = member_of(object, key);
    const double number = mt_json_number(value);
    if (value && isnan(number))
        mt_gltf_refuse(object, "%s is not a number", key);
    return isnan(number) ? absent : number;
}

bool mt_gltf_flag(mt_gltf_object object, const char *key, bool absent) {
    const json_t *value = member_of(object, key);
    if (value && !json_is_boolean(value))
        mt_gltf_refuse(object, "%s is neither true nor false", key);
    return json_is_boolean(value) ? json_is_true(value) : absent;
}

const char *mt_gltf_text(mt_gltf_object object, const char *key, const char *absent) {
    const json_t *value = member_of(object, key);
    const char *text = json_string_value(value);
    if (text && strlen(text) == json_string_length(value))
        return text;
    if (value)
        mt_gltf_refuse(object, "%s is not plain text", key);
    return absent;
}

bool mt_gltf_numbers(mt_gltf_object object, const char *key, size_t count, double *values) {
    const json_t *array = member_of(object, key);
    if (!array)
        return false;
    bool sound = json_array_size(array) == count;
    for (size_t i = 0; sound && i < count; i++)
        sound = !isnan(mt_json_number(json_array_get(array, i)));
    if (!sound)
        return mt_gltf_refuse(object, "%s is not an array of %zu numbers", key, count);
    for (size_t i = 0; i < count; i++)
        values[i] = mt_json_number(json_array_get(array, i));
    return true;
}
