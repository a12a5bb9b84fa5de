#include "file/manifest.h"

#include "base/memory.h"
#include "file/input.h"

json_t *mt_read_manifest(mt_call *call, const char *path) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){path}, &input))
        return NULL;
    const char *text = (const char *)mt_view(&input, 0, input.size);
    mt_close_input(&input);
    json_t *manifest = text ? mt_parse_json(text, input.size, 0, NULL) : NULL,
           *textures = json_object_get(manifest, "textures");
    mt_release(call, text);
    bool valid =
        json_integer_value(json_object_get(manifest, "version")) == 1 && json_is_array(textures);
    for (size_t i = 0; i < json_array_size(textures); i++)
        valid &= json_is_string(json_object_get(json_array_get(textures, i), "source"));
    textures = valid ? json_incref(textures) : NULL;
    json_decref(manifest);
    if (!valid)
        mt_record_error(call, MULTUM_ERROR_CORRUPT,
                        "is not a manifest of version 1; bake the project again, or remove it");
    return textures;
}
