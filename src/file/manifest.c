#include "file/manifest.h"

#include "base/memory.h"
#include "file/input.h"

static json_t *parse(mt_call *call, const char *path) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return NULL;
    char *text = mt_allocate(call, input.size);
    const bool is_read = text && mt_read(&input, 0, text, input.size);
    mt_close_input(&input);
    if (!is_read)
        return NULL;
    mt_respell_surrogates(text, input.size);
    json_t *manifest = mt_parse_json(text, input.size, 0, NULL);
    mt_release(call, text);
    return manifest;
}

json_t *mt_read_manifest_document(mt_call *call, const char *path) {
    json_t *manifest = parse(call, path);
    const json_t *textures = json_object_get(manifest, "textures");
    const json_int_t version = json_integer_value(json_object_get(manifest, "version"));
    bool valid = version == 1 && json_is_array(textures);
    for (size_t i = 0; i < json_array_size(textures); i++)
        valid &= json_is_string(json_object_get(json_array_get(textures, i), "source"));
    if (valid)
        return manifest;
    json_decref(manifest);
    mt_record_error(call, version > 1 ? MULTUM_ERROR_UNSUPPORTED : MULTUM_ERROR_CORRUPT,
                    "is not a manifest of version 1; %s, or remove it",
                    version > 1 ? "use the Multum that wrote it" : "bake the project again");
    return NULL;
}

json_t *mt_read_manifest(mt_call *call, const char *path) {
    static const char *const names[] = {"source", "output", "normal", "atlas"};
    json_t *manifest = mt_read_manifest_document(call, path);
    json_t *textures = json_incref(json_object_get(manifest, "textures"));
    json_decref(manifest);
    for (size_t i = 0; i < json_array_size(textures); i++) {
        for (size_t k = 0; k < sizeof names / sizeof names[0]; k++) {
            json_t *value = json_object_get(json_array_get(textures, i), names[k]);
            const char *name = mt_name_from_json(call, value);
            if (name)
                json_string_set_nocheck(value, name);
            mt_release(call, name);
        }
    }
    return textures;
}
