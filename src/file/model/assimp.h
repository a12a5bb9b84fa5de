/* Models through assimp's C API. The library is loaded on first need: linking it would add half as
 * much again to the start-up of every other command. */
#ifndef MT_FILE_MODEL_ASSIMP_H
#define MT_FILE_MODEL_ASSIMP_H

#include "file/model/model.h"
#include "file/model/opener.h"

#include <assimp/GltfMaterial.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#define MT_ASSIMP_FUNCTIONS(X) \
    X(aiImportFileEx)          \
    X(aiReleaseImport)         \
    X(aiGetErrorString)        \
    X(aiGetMaterialFloatArray) \
    X(aiGetMaterialIntegerArray) X(aiGetMaterialString) X(aiMultiplyMatrix4)

typedef struct mt_import {
#define MT_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    MT_ASSIMP_FUNCTIONS(MT_POINTER)
    mt_call *call;
    const char *path;
    bool gltf;
    mt_opener opener;
    void *library;
    const struct aiScene *scene;
} mt_import;

/* `steps` are assimp's, beyond triangulating. If this succeeds, mt_close_import must follow. */
bool mt_open_import(mt_call *call, const char *path, unsigned steps, mt_import *r);
void mt_close_import(const mt_import *r);

/* An absent key leaves the values alone, or gives back the one passed. */
void mt_material_floats(const mt_import *r, const struct aiMaterial *m, const char *key,
                        unsigned type, unsigned index, unsigned count, float *values);
int mt_material_int(const mt_import *r, const struct aiMaterial *m, const char *key, unsigned type,
                    unsigned index, int value);
bool mt_material_text(const mt_import *r, const struct aiMaterial *m, const char *key,
                      unsigned type, unsigned index, struct aiString *text);

/* Both give aiTextureType_NONE if the material has no such map. */
enum aiTextureType mt_find_map(const mt_import *r, const struct aiMaterial *m, int map,
                               struct aiString *name);
enum aiTextureType mt_first_map(const mt_import *r, const struct aiMaterial *m);

multum_sampler mt_read_sampler(const mt_import *r, const struct aiMaterial *m,
                               enum aiTextureType type);

/* A path, or "*0", "*1", ... for an embedded image. NULL on failure. */
const char *mt_resolve_image_name(const mt_import *r, const char *name);

/* u' = m[0][0] u + m[0][1] v + m[0][2], and so on, on one of a mesh's UV sets. */
typedef struct mt_uv_mapping {
    float m[2][3];
    int set;
} mt_uv_mapping;

mt_uv_mapping mt_read_uv_mapping(const mt_import *r, const struct aiMaterial *m,
                                 enum aiTextureType type);

static inline float mt_map_uv(const mt_uv_mapping *mapping, struct aiVector3D uv, int axis) {
    return mapping->m[axis][0] * uv.x + mapping->m[axis][1] * uv.y + mapping->m[axis][2];
}

#endif
