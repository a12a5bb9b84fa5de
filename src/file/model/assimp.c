#include "file/model/assimp.h"

#include "base/list.h"
#include "base/maths.h"
#include "file/gltf.h"
#include "file/path.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

bool mt_is_model(const char *path) {
    return mt_is_gltf(path) || mt_same_folded(mt_extension(path), ".obj");
}

bool mt_open_import(mt_call *call, const char *path, unsigned steps, mt_import *r) {
    /* assimp says only that no reader suits damaged JSON, and takes any alphaMode. */
    if (mt_is_gltf(path))
        json_decref(mt_read_gltf(call, path));
    if (!mt_ok(call))
        return false;
    call->subject = path;
    *r = (mt_import){.call = call,
                     .path = path,
                     .gltf = mt_is_gltf(path),
                     .opener = mt_model_opener(call, path),
                     .library = dlopen(MT_ASSIMP_LIBRARY, RTLD_NOW | RTLD_NODELETE)};
    void *symbol = r->library;
#define FIND(name)                                     \
    symbol = symbol ? dlsym(r->library, #name) : NULL; \
    memcpy(&r->name, &symbol, sizeof symbol);
    MT_ASSIMP_FUNCTIONS(FIND)
    if (!symbol)
        return MT_FAIL(call, UNSUPPORTED, "models need %s; install assimp", MT_ASSIMP_LIBRARY);
    r->scene = r->aiImportFileEx(
        path, aiProcess_Triangulate | aiProcess_ValidateDataStructure | steps, &r->opener.io);
    call->subject = path;
    if (r->scene && mt_ok(call))
        return true;
    mt_record_error(call, MULTUM_ERROR_CORRUPT, "cannot be read as a model (%s); export it again",
                    r->aiGetErrorString());
    mt_close_import(r);
    return false;
}

void mt_close_import(const mt_import *r) {
    r->aiReleaseImport(r->scene);
    dlclose(r->library);
}

void mt_material_floats(const mt_import *r, const struct aiMaterial *m, const char *key,
                        unsigned type, unsigned index, unsigned count, float *values) {
    r->aiGetMaterialFloatArray(m, key, type, index, values, &count);
}

int mt_material_int(const mt_import *r, const struct aiMaterial *m, const char *key, unsigned type,
                    unsigned index, int value) {
    r->aiGetMaterialIntegerArray(m, key, type, index, &value, &(unsigned){1});
    return value;
}

bool mt_material_text(const mt_import *r, const struct aiMaterial *m, const char *key,
                      unsigned type, unsigned index, struct aiString *text) {
    return r->aiGetMaterialString(m, key, type, index, text) == aiReturn_SUCCESS && text->length;
}

/* Where each importer, and each version of it, files a map. */
enum aiTextureType mt_find_map(const mt_import *r, const struct aiMaterial *m, int map,
                               struct aiString *name) {
    const enum aiTextureType types[MT_MAPS][2] = {
        {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
        {aiTextureType_NORMALS, aiTextureType_NORMALS},
        {aiTextureType_DIFFUSE_ROUGHNESS,
         r->gltf ? aiTextureType_UNKNOWN : aiTextureType_DIFFUSE_ROUGHNESS}};
    for (int i = 0; i < 2; i++)
        if (mt_material_text(r, m, AI_MATKEY_TEXTURE(types[map][i], 0), name))
            return types[map][i];
    return aiTextureType_NONE;
}

multum_sampler mt_read_sampler(const mt_import *r, const struct aiMaterial *m,
                               enum aiTextureType type) {
    enum {
        NEAREST = 9728,
        LINEAR,
        NEAREST_MIP_NEAREST = 9984,
        LINEAR_MIP_NEAREST,
        NEAREST_MIP_LINEAR,
        LINEAR_MIP_LINEAR
    };
    const int min =
        mt_material_int(r, m, AI_MATKEY_GLTF_MAPPINGFILTER_MIN(type, 0), LINEAR_MIP_LINEAR);
    multum_sampler s = {
        .method = min == LINEAR_MIP_LINEAR ? MULTUM_METHOD_ANISOTROPIC : MULTUM_METHOD_ISOTROPIC,
        .mag = mt_material_int(r, m, AI_MATKEY_GLTF_MAPPINGFILTER_MAG(type, 0), LINEAR) == NEAREST
                   ? MULTUM_TEXEL_NEAREST
                   : MULTUM_TEXEL_LINEAR,
        .min = min % 2 ? MULTUM_TEXEL_LINEAR : MULTUM_TEXEL_NEAREST,
        .mip = min <= LINEAR               ? MULTUM_LEVEL_NONE
               : min <= LINEAR_MIP_NEAREST ? MULTUM_LEVEL_NEAREST
                                           : MULTUM_LEVEL_LINEAR};
    for (int axis = 0; axis < 2; axis++) {
        const int mode = mt_material_int(
            r, m, axis ? _AI_MATKEY_MAPPINGMODE_V_BASE : _AI_MATKEY_MAPPINGMODE_U_BASE, type, 0,
            aiTextureMapMode_Wrap);
        s.wrap[axis] = mode == aiTextureMapMode_Wrap     ? MULTUM_WRAP_REPEAT
                       : mode == aiTextureMapMode_Mirror ? MULTUM_WRAP_MIRROR
                                                         : MULTUM_WRAP_CLAMP;
    }
    return s;
}

enum aiTextureType mt_first_map(const mt_import *r, const struct aiMaterial *m) {
    struct aiString name;
    enum aiTextureType type = aiTextureType_NONE;
    for (int map = 0; map < MT_MAPS && !type; map++)
        type = mt_find_map(r, m, map, &name);
    return type;
}

/* assimp turns v upside down, and restates KHR_texture_transform about the picture's centre; both
 * are undone here. */
mt_uv_mapping mt_read_uv_mapping(const mt_import *r, const struct aiMaterial *m,
                                 enum aiTextureType type) {
    float t[5] = {0, 0, 1, 1, 0}; /* translation, scale, rotation */
    mt_material_floats(r, m, AI_MATKEY_UVTRANSFORM(type, 0), 5, t);
    const float c = cosf(t[4]), s = sinf(-t[4]);
    const float u = t[0] - t[2] * (s - c + 1) / 2, v = t[3] * (s + c - 1) / 2 + 1 - t[3] - t[1];
    return (mt_uv_mapping){
        {{c * t[2], -s * t[3], u + s * t[3]}, {-s * t[2], -c * t[3], v + c * t[3]}},
        mt_clamp(mt_material_int(r, m, AI_MATKEY_UVWSRC(type, 0), 0), 0,
                 AI_MAX_NUMBER_OF_TEXTURECOORDS - 1)};
}

/* Beside the MTL or the model. Exporters also write their own machine's absolute paths, of which
 * the longest end that is there counts. */
static const char *find_obj_image(const mt_import *r, const char *name) {
    const char *const beside[] = {r->opener.found.count ? r->opener.found.items[0] : r->path,
                                  r->path};
    const char *start = name + (name[0] == '"');
    const bool is_absolute = start[0] == '/' || start[0] == '\\' || (start[0] && start[1] == ':');
    for (const char *end = name; *end; end += strcspn(end, "/\\"), end += strspn(end, "/\\")) {
        for (int i = 0; i < 2; i++) {
            const char *path = mt_resolve_model_name(r->call, beside[i], end);
            if (!path || access(path, F_OK) == 0)
                return path;
        }
        if (!is_absolute)
            break;
    }
    return mt_resolve_model_name(r->call, beside[0], name);
}

const char *mt_resolve_image_name(const mt_import *r, const char *name) {
    return name[0] == '*' ? mt_text(r->call, "%s", name)
           : r->gltf      ? mt_resolve_model_name(r->call, r->path, name)
                          : find_obj_image(r, name);
}
