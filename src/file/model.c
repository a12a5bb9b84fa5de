/* Models through assimp's C API. The library is loaded on first need: linking it would add half as
 * much again to the start-up of every other command. */
#include "file/model.h"

#include "base/list.h"
#include "base/maths.h"
#include "base/memory.h"
#include "file/gltf.h"
#include "file/path.h"

#include <assimp/GltfMaterial.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define ASSIMP_FUNCTIONS(X)    \
    X(aiImportFile)            \
    X(aiReleaseImport)         \
    X(aiGetErrorString)        \
    X(aiGetMaterialFloatArray) \
    X(aiGetMaterialIntegerArray) X(aiGetMaterialString) X(aiMultiplyMatrix4)

enum { MAX_NODE_DEPTH = 256 };

/* u' = m[0][0] u + m[0][1] v + m[0][2], and so on, on one of a mesh's UV sets. */
typedef struct uv_mapping {
    float m[2][3];
    int set;
} uv_mapping;

typedef struct reader {
#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    ASSIMP_FUNCTIONS(POINTER)
    mt_call *call;
    const char *path;
    bool gltf;
    const struct aiScene *scene;
    multum_source *embedded;
    mt_model *model;
    const char *image_path; /* this and the rest are for reading UVs alone */
    mt_uv_triangle *triangles;
    size_t triangle_count;
} reader;

bool mt_is_model(const char *path) {
    return mt_is_gltf(path) || strcasecmp(mt_extension(path), ".obj") == 0;
}

/* An absent key leaves the values alone, or gives back the one passed. */
static void read_floats(const reader *r, const struct aiMaterial *m, const char *key, unsigned type,
                        unsigned index, unsigned count, float *values) {
    r->aiGetMaterialFloatArray(m, key, type, index, values, &count);
}

static int read_int(const reader *r, const struct aiMaterial *m, const char *key, unsigned type,
                    unsigned index, int value) {
    r->aiGetMaterialIntegerArray(m, key, type, index, &value, &(unsigned){1});
    return value;
}

static bool read_text(const reader *r, const struct aiMaterial *m, const char *key, unsigned type,
                      unsigned index, struct aiString *text) {
    return r->aiGetMaterialString(m, key, type, index, text) == aiReturn_SUCCESS && text->length;
}

/* Where each importer, and each version of it, files a map. */
static enum aiTextureType find_map(const reader *r, const struct aiMaterial *m, int map,
                                   struct aiString *name) {
    const enum aiTextureType types[MT_MAPS][2] = {
        {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
        {aiTextureType_NORMALS, aiTextureType_NORMALS},
        {aiTextureType_DIFFUSE_ROUGHNESS,
         r->gltf ? aiTextureType_UNKNOWN : aiTextureType_DIFFUSE_ROUGHNESS}};
    for (int i = 0; i < 2; i++)
        if (read_text(r, m, AI_MATKEY_TEXTURE(types[map][i], 0), name))
            return types[map][i];
    return aiTextureType_NONE;
}

static multum_sampler read_sampler(const reader *r, const struct aiMaterial *m,
                                   enum aiTextureType type) {
    enum {
        NEAREST = 9728,
        LINEAR,
        NEAREST_MIP_NEAREST = 9984,
        LINEAR_MIP_NEAREST,
        NEAREST_MIP_LINEAR,
        LINEAR_MIP_LINEAR
    };
    const int min = read_int(r, m, AI_MATKEY_GLTF_MAPPINGFILTER_MIN(type, 0), LINEAR_MIP_LINEAR);
    multum_sampler s = {
        .method = min == LINEAR_MIP_LINEAR ? MULTUM_METHOD_ANISOTROPIC : MULTUM_METHOD_ISOTROPIC,
        .mag = read_int(r, m, AI_MATKEY_GLTF_MAPPINGFILTER_MAG(type, 0), LINEAR) == NEAREST
                   ? MULTUM_TEXEL_NEAREST
                   : MULTUM_TEXEL_LINEAR,
        .min = min % 2 ? MULTUM_TEXEL_LINEAR : MULTUM_TEXEL_NEAREST,
        .mip = min <= LINEAR               ? MULTUM_LEVEL_NONE
               : min <= LINEAR_MIP_NEAREST ? MULTUM_LEVEL_NEAREST
                                           : MULTUM_LEVEL_LINEAR};
    for (int axis = 0; axis < 2; axis++) {
        const int mode =
            read_int(r, m, axis ? _AI_MATKEY_MAPPINGMODE_V_BASE : _AI_MATKEY_MAPPINGMODE_U_BASE,
                     type, 0, aiTextureMapMode_Wrap);
        s.wrap[axis] = mode == aiTextureMapMode_Wrap     ? MULTUM_WRAP_REPEAT
                       : mode == aiTextureMapMode_Mirror ? MULTUM_WRAP_MIRROR
                                                         : MULTUM_WRAP_CLAMP;
    }
    return s;
}

static enum aiTextureType first_map(const reader *r, const struct aiMaterial *m) {
    struct aiString name;
    enum aiTextureType type = aiTextureType_NONE;
    for (int map = 0; map < MT_MAPS && !type; map++)
        type = find_map(r, m, map, &name);
    return type;
}

static float map_uv(const uv_mapping *mapping, struct aiVector3D uv, int axis) {
    return mapping->m[axis][0] * uv.x + mapping->m[axis][1] * uv.y + mapping->m[axis][2];
}

/* assimp turns v upside down, and restates KHR_texture_transform about the picture's centre; both
 * are undone here. */
static uv_mapping read_uv_mapping(const reader *r, const struct aiMaterial *m,
                                  enum aiTextureType type) {
    float t[5] = {0, 0, 1, 1, 0}; /* translation, scale, rotation */
    read_floats(r, m, AI_MATKEY_UVTRANSFORM(type, 0), 5, t);
    const float c = cosf(t[4]), s = sinf(-t[4]);
    const float u = t[0] - t[2] * (s - c + 1) / 2, v = t[3] * (s + c - 1) / 2 + 1 - t[3] - t[1];
    return (uv_mapping){{{c * t[2], -s * t[3], u + s * t[3]}, {-s * t[2], -c * t[3], v + c * t[3]}},
                        mt_clamp(read_int(r, m, AI_MATKEY_UVWSRC(type, 0), 0), 0,
                                 AI_MAX_NUMBER_OF_TEXTURECOORDS - 1)};
}

static const char *resolve_name(const reader *r, const char *name) {
    return name[0] == '*' ? mt_text(r->call, "%s", name)
                          : mt_resolve_model_name(r->call, r->path, name);
}

static bool read_image(const reader *r, const char *name, multum_source *image) {
    image->path = resolve_name(r, name);
    if (!image->path || name[0] != '*')
        return image->path;
    const unsigned long index = strtoul(name + 1, NULL, 10);
    if (index >= r->scene->mNumTextures || r->scene->mTextures[index]->mHeight)
        return MT_FAIL(r->call, CORRUPT, "its embedded image %s is missing; export the model again",
                       name);
    const struct aiTexture *texture = r->scene->mTextures[index];
    multum_source *copy = &r->embedded[index];
    if (!copy->data) {
        void *bytes = mt_allocate(r->call, texture->mWidth);
        if (!bytes)
            return false;
        *copy = (multum_source){image->path, memcpy(bytes, texture->pcData, texture->mWidth),
                                texture->mWidth};
    }
    *image = *copy;
    return true;
}

static void read_factors(const reader *r, const struct aiMaterial *m, multum_material *out) {
    *out = (multum_material){
        {1, 1, 1, 1}, .roughness = 1, .cutoff = 0.5F, .opacity = MULTUM_OPACITY_OPAQUE};
    struct aiString text;
    read_floats(r, m, AI_MATKEY_COLOR_DIFFUSE, 4, out->color);
    if (r->gltf) {
        read_floats(r, m, AI_MATKEY_ROUGHNESS_FACTOR, 1, &out->roughness);
        read_floats(r, m, AI_MATKEY_METALLIC_FACTOR, 1, &out->metalness);
        read_floats(r, m, AI_MATKEY_GLTF_ALPHACUTOFF, 1, &out->cutoff);
        if (read_text(r, m, AI_MATKEY_GLTF_ALPHAMODE, &text) && strcmp(text.data, "OPAQUE") != 0)
            out->opacity =
                strcmp(text.data, "MASK") == 0 ? MULTUM_OPACITY_TEST : MULTUM_OPACITY_BLEND;
    } else {
        float shininess = 0;
        read_floats(r, m, AI_MATKEY_SHININESS, 1, &shininess);
        read_floats(r, m, AI_MATKEY_OPACITY, 1, &out->color[3]);
        out->roughness = find_map(r, m, MT_ROUGHNESS_MAP, &text)
                             ? 1
                             : powf(2 / (fmaxf(shininess, 0) + 2), 0.25F);
        if (out->color[3] < 1)
            out->opacity = MULTUM_OPACITY_BLEND;
        else if (read_text(r, m, AI_MATKEY_TEXTURE(aiTextureType_OPACITY, 0), &text))
            out->opacity = MULTUM_OPACITY_TEST;
    }
    out->double_sided = read_int(r, m, AI_MATKEY_TWOSIDED, !r->gltf);
    out->lit = read_int(r, m, AI_MATKEY_SHADING_MODEL, 0) != aiShadingMode_Unlit || !r->gltf;
}

static bool read_material(const reader *r, const struct aiMaterial *m, mt_model_material *out) {
    *out = (mt_model_material){0};
    read_factors(r, m, &out->material);
    for (int map = 0; map < MT_MAPS; map++) {
        struct aiString name;
        const enum aiTextureType type = find_map(r, m, map, &name);
        if (type && !read_image(r, name.data, &out->images[map]))
            return false;
        mt_map_of(&out->material, map)->sampler = read_sampler(r, m, type);
    }
    return true;
}

static void read_vertices(const reader *r, const struct aiMesh *mesh, const float m[3][4],
                          const float cofactors[3][3], multum_vertex *out) {
    const struct aiMaterial *material = r->scene->mMaterials[mesh->mMaterialIndex];
    /* The first map's serves them all. */
    const uv_mapping mapping = read_uv_mapping(r, material, first_map(r, material));
    const struct aiVector3D *uvs = mesh->mTextureCoords[mapping.set];
    for (unsigned i = 0; i < mesh->mNumVertices; i++, out++) {
        const struct aiVector3D p = mesh->mVertices[i], n = mesh->mNormals
                                                                ? mesh->mNormals[i]
                                                                : (struct aiVector3D){0, 1, 0};
        *out = (multum_vertex){.color = {1, 1, 1, 1}};
        for (int k = 0; k < 3; k++) {
            out->position[k] = m[k][0] * p.x + m[k][1] * p.y + m[k][2] * p.z + m[k][3];
            out->normal[k] = cofactors[k][0] * n.x + cofactors[k][1] * n.y + cofactors[k][2] * n.z;
            if (uvs && k < 2)
                out->uv[k] = map_uv(&mapping, uvs[i], k);
        }
        if (mesh->mColors[0])
            memcpy(out->color, &mesh->mColors[0][i], sizeof out->color);
    }
}

static bool add_mesh(const reader *r, const struct aiMesh *mesh,
                     const struct aiMatrix4x4 *to_world) {
    multum_vertex *vertices = mt_allocate(r->call, (uint64_t)mesh->mNumVertices * sizeof *vertices);
    uint32_t *indices = mt_allocate(r->call, (uint64_t)mesh->mNumFaces * sizeof(uint32_t[3]));
    if (!vertices || !indices)
        return false;
    float m[3][4], cofactors[3][3];
    memcpy(m, to_world, sizeof m);
    for (int i = 0; i < 9; i++) {
        const int a = (i / 3 + 1) % 3, b = (i / 3 + 2) % 3, c = (i + 1) % 3, d = (i + 2) % 3;
        cofactors[i / 3][i % 3] = m[a][c] * m[b][d] - m[a][d] * m[b][c];
    }
    const bool mirrored =
        m[0][0] * cofactors[0][0] + m[0][1] * cofactors[0][1] + m[0][2] * cofactors[0][2] < 0;
    for (int i = 0; mirrored && i < 9; i++)
        cofactors[i / 3][i % 3] *= -1;
    read_vertices(r, mesh, (const float(*)[4])m, (const float(*)[3])cofactors, vertices);
    size_t count = 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        if (face->mNumIndices == 3)
            memcpy(indices + 3 * count++,
                   (uint32_t[]){face->mIndices[0], face->mIndices[1 + mirrored],
                                face->mIndices[2 - mirrored]},
                   sizeof(uint32_t[3]));
    mt_model_material *material = &r->model->materials[mesh->mMaterialIndex];
    material->used = true;
    r->model->meshes[r->model->mesh_count++] =
        (multum_mesh){vertices, mesh->mNumVertices, indices, count, &material->material};
    return true;
}

/* Only counts the meshes, until the model has room for them. */
static bool walk(const reader *r, const struct aiNode *node, struct aiMatrix4x4 to_world,
                 int depth) {
    if (depth > MAX_NODE_DEPTH)
        return MT_FAIL(r->call, LIMIT, "its nodes nest over %d deep; flatten them", MAX_NODE_DEPTH);
    r->aiMultiplyMatrix4(&to_world, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = r->scene->mMeshes[node->mMeshes[i]];
        if (!(mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE))
            continue;
        if (!r->model->meshes)
            r->model->mesh_count++;
        else if (!add_mesh(r, mesh, &to_world))
            return false;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!walk(r, node->mChildren[i], to_world, depth + 1))
            return false;
    return true;
}

static bool read_scene(reader *r) {
    const struct aiScene *scene = r->scene;
    const struct aiMatrix4x4 identity = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    mt_model *model = r->model;
    if (scene->mRootNode && !walk(r, scene->mRootNode, identity, 0))
        return false;
    if (!model->mesh_count || !scene->mRootNode)
        return MT_FAIL(r->call, UNSUPPORTED, "the model has no triangles; export its meshes too");
    *model = (mt_model){mt_allocate(r->call, model->mesh_count * sizeof *model->meshes), 0,
                        mt_allocate(r->call, scene->mNumMaterials * sizeof *model->materials),
                        scene->mNumMaterials};
    r->embedded = mt_allocate(r->call, scene->mNumTextures * sizeof *r->embedded);
    if (!model->meshes || !model->materials || !r->embedded)
        return false;
    memset(r->embedded, 0, scene->mNumTextures * sizeof *r->embedded);
    for (size_t i = 0; i < model->material_count; i++)
        if (!read_material(r, scene->mMaterials[i], &model->materials[i]))
            return false;
    return walk(r, scene->mRootNode, identity, 0);
}

/* Under what type a material has the image, if it does. */
static enum aiTextureType find_image(const reader *r, const struct aiMaterial *m) {
    for (unsigned type = 1; r->image_path && type <= AI_TEXTURE_TYPE_MAX; type++) {
        struct aiString name;
        const char *path =
            read_text(r, m, AI_MATKEY_TEXTURE(type, 0), &name) ? resolve_name(r, name.data) : NULL;
        const unsigned long index =
            path && path[0] == '*' ? strtoul(path + 1, NULL, 10) : ULONG_MAX;
        const bool same = path && mt_have_same_stem(index < r->scene->mNumTextures
                                                        ? r->scene->mTextures[index]->mFilename.data
                                                        : path,
                                                    r->image_path);
        mt_release(r->call, path);
        if (same)
            return (enum aiTextureType)type;
    }
    return aiTextureType_NONE;
}

static void add_uv_triangles(reader *r, const struct aiMesh *mesh, enum aiTextureType type) {
    const struct aiMaterial *material = r->scene->mMaterials[mesh->mMaterialIndex];
    const uv_mapping mapping = read_uv_mapping(r, material, type);
    const multum_sampler sampler = read_sampler(r, material, type);
    const struct aiVector3D *uvs = mesh->mTextureCoords[mapping.set];
    for (unsigned i = 0; uvs && i < mesh->mNumFaces; i++) {
        mt_uv_triangle *t = &r->triangles[r->triangle_count];
        bool drawn = mesh->mFaces[i].mNumIndices == 3;
        for (int k = 0; drawn && k < 6; k++) {
            t->uv[k / 2][k % 2] = map_uv(&mapping, uvs[mesh->mFaces[i].mIndices[k / 2]], k % 2);
            drawn = isfinite(t->uv[k / 2][k % 2]);
        }
        t->wrap[0] = sampler.wrap[0], t->wrap[1] = sampler.wrap[1];
        r->triangle_count += drawn;
    }
}

static bool read_uvs(reader *r) {
    const struct aiScene *scene = r->scene;
    enum aiTextureType *types = mt_allocate(r->call, scene->mNumMaterials * sizeof *types);
    if (!types)
        return false;
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        types[i] = find_image(r, scene->mMaterials[i]);
    uint64_t faces = 0;
    bool named = false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        faces += scene->mMeshes[i]->mNumFaces;
        named |= types[scene->mMeshes[i]->mMaterialIndex] != aiTextureType_NONE;
    }
    r->triangles = mt_allocate(r->call, faces * sizeof *r->triangles);
    for (unsigned i = 0; r->triangles && i < scene->mNumMeshes; i++) {
        const unsigned material = scene->mMeshes[i]->mMaterialIndex;
        if (types[material] || !named)
            add_uv_triangles(r, scene->mMeshes[i],
                             named ? types[material] : first_map(r, scene->mMaterials[material]));
    }
    mt_release(r->call, types);
    return r->triangle_count ||
           MT_FAIL(r->call, UNSUPPORTED, "%s no triangles with UVs; unwrap and export it with them",
                   named ? "the meshes that use the image have" : "the model has");
}

/* Runs `read` while the scene is in memory. */
static bool import(reader *r, unsigned steps, bool (*read)(reader *)) {
    mt_call *call = r->call;
    const char *path = r->path;
    mt_input input;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return false;
    mt_close_input(&input);
    void *library = dlopen(MT_ASSIMP_LIBRARY, RTLD_NOW | RTLD_NODELETE), *symbol = library;
#define FIND(name)                                  \
    symbol = symbol ? dlsym(library, #name) : NULL; \
    memcpy(&r->name, &symbol, sizeof symbol);
    ASSIMP_FUNCTIONS(FIND)
    if (!symbol)
        return MT_FAIL(call, UNSUPPORTED, "models need %s; install assimp", MT_ASSIMP_LIBRARY);
    r->scene =
        r->aiImportFile(path, aiProcess_Triangulate | aiProcess_ValidateDataStructure | steps);
    if (r->scene) {
        read(r);
        r->aiReleaseImport(r->scene);
    } else {
        mt_record_error(call, MULTUM_ERROR_CORRUPT,
                        "cannot be read as a model (%s); export it again", r->aiGetErrorString());
    }
    dlclose(library);
    return mt_ok(call);
}

bool mt_read_model(mt_call *call, const char *path, mt_model *model) {
    *model = (mt_model){0};
    reader r = {.call = call, .path = path, .gltf = mt_is_gltf(path), .model = model};
    return import(&r, aiProcess_GenNormals | (r.gltf ? 0 : aiProcess_JoinIdenticalVertices),
                  read_scene);
}

bool mt_read_uv_triangles(mt_call *call, const char *path, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count) {
    reader r = {.call = call, .path = path, .gltf = mt_is_gltf(path), .image_path = image_path};
    const bool done = import(&r, 0, read_uvs);
    *triangles = r.triangles, *count = r.triangle_count;
    return done;
}
