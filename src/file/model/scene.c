/* A model's meshes and materials. */
#include "base/memory.h"
#include "file/gltf.h"
#include "file/model/assimp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NODE_DEPTH = 256 };

typedef struct reader {
    mt_import import;
    multum_source *embedded;
    mt_model *model;
} reader;

static bool read_image(const reader *r, const char *name, multum_source *image) {
    image->path = mt_resolve_image_name(&r->import, name);
    if (!image->path || name[0] != '*')
        return image->path;
    const unsigned long index = strtoul(name + 1, NULL, 10);
    if (index >= r->import.scene->mNumTextures || r->import.scene->mTextures[index]->mHeight)
        return MT_FAIL(r->import.call, CORRUPT,
                       "its embedded image %s is missing; export the model again", name);
    const struct aiTexture *texture = r->import.scene->mTextures[index];
    multum_source *copy = &r->embedded[index];
    if (!copy->data) {
        void *bytes = mt_allocate(r->import.call, texture->mWidth);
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
    mt_material_floats(&r->import, m, AI_MATKEY_COLOR_DIFFUSE, 4, out->color);
    if (r->import.gltf) {
        mt_material_floats(&r->import, m, AI_MATKEY_ROUGHNESS_FACTOR, 1, &out->roughness);
        mt_material_floats(&r->import, m, AI_MATKEY_METALLIC_FACTOR, 1, &out->metalness);
        mt_material_floats(&r->import, m, AI_MATKEY_GLTF_ALPHACUTOFF, 1, &out->cutoff);
        if (mt_material_text(&r->import, m, AI_MATKEY_GLTF_ALPHAMODE, &text) &&
            strcmp(text.data, "OPAQUE") != 0)
            out->opacity =
                strcmp(text.data, "MASK") == 0 ? MULTUM_OPACITY_TEST : MULTUM_OPACITY_BLEND;
    } else {
        float shininess = 0;
        mt_material_floats(&r->import, m, AI_MATKEY_SHININESS, 1, &shininess);
        mt_material_floats(&r->import, m, AI_MATKEY_OPACITY, 1, &out->color[3]);
        /* Some exporters write black for a colour that comes from a map. */
        if (out->color[0] + out->color[1] + out->color[2] == 0 &&
            mt_find_map(&r->import, m, MT_COLOR_MAP, &text))
            out->color[0] = out->color[1] = out->color[2] = 1;
        out->roughness = mt_find_map(&r->import, m, MT_ROUGHNESS_MAP, &text)
                             ? 1
                             : powf(2 / (fmaxf(shininess, 0) + 2), 0.25F);
        if (out->color[3] < 1)
            out->opacity = MULTUM_OPACITY_BLEND;
        else if (mt_material_text(&r->import, m, AI_MATKEY_TEXTURE(aiTextureType_OPACITY, 0),
                                  &text))
            out->opacity = MULTUM_OPACITY_TEST;
    }
    out->double_sided = mt_material_int(&r->import, m, AI_MATKEY_TWOSIDED, !r->import.gltf);
    out->lit = mt_material_int(&r->import, m, AI_MATKEY_SHADING_MODEL, 0) != aiShadingMode_Unlit ||
               !r->import.gltf;
}

static bool read_material(const reader *r, const struct aiMaterial *m, mt_model_material *out) {
    *out = (mt_model_material){0};
    read_factors(r, m, &out->material);
    for (int map = 0; map < MT_MAPS; map++) {
        struct aiString name;
        const enum aiTextureType type = mt_find_map(&r->import, m, map, &name);
        if (type && !read_image(r, name.data, &out->images[map]))
            return false;
        mt_map_of(&out->material, map)->sampler = mt_read_sampler(&r->import, m, type);
    }
    for (unsigned type = 1; !r->import.gltf && type <= AI_TEXTURE_TYPE_MAX; type++) {
        struct aiString name;
        if (mt_material_text(&r->import, m, AI_MATKEY_TEXTURE(type, 0), &name))
            mt_add_path(r->import.call, &r->model->obj_images,
                        mt_resolve_image_name(&r->import, name.data));
    }
    return mt_ok(r->import.call);
}

static void read_vertices(const reader *r, const struct aiMesh *mesh, const float m[3][4],
                          const float cofactors[3][3], multum_vertex *out) {
    const struct aiMaterial *material = r->import.scene->mMaterials[mesh->mMaterialIndex];
    /* The first map's serves them all. */
    const mt_uv_mapping mapping =
        mt_read_uv_mapping(&r->import, material, mt_first_map(&r->import, material));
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
                out->uv[k] = mt_map_uv(&mapping, uvs[i], k);
        }
        if (mesh->mColors[0])
            memcpy(out->color, &mesh->mColors[0][i], sizeof out->color);
    }
}

static bool add_mesh(const reader *r, const struct aiMesh *mesh,
                     const struct aiMatrix4x4 *to_world) {
    multum_vertex *vertices =
        mt_allocate(r->import.call, (uint64_t)mesh->mNumVertices * sizeof *vertices);
    uint32_t *indices =
        mt_allocate(r->import.call, (uint64_t)mesh->mNumFaces * sizeof(uint32_t[3]));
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
        return MT_FAIL(r->import.call, LIMIT, "its nodes nest over %d deep; flatten them",
                       MAX_NODE_DEPTH);
    r->import.aiMultiplyMatrix4(&to_world, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = r->import.scene->mMeshes[node->mMeshes[i]];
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
    const struct aiScene *scene = r->import.scene;
    const struct aiMatrix4x4 identity = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    mt_model *model = r->model;
    if (scene->mRootNode && !walk(r, scene->mRootNode, identity, 0))
        return false;
    if (!model->mesh_count || !scene->mRootNode)
        return MT_FAIL(r->import.call, UNSUPPORTED,
                       "the model has no triangles; export its meshes too");
    *model =
        (mt_model){mt_allocate(r->import.call, model->mesh_count * sizeof *model->meshes), 0,
                   mt_allocate(r->import.call, scene->mNumMaterials * sizeof *model->materials),
                   scene->mNumMaterials};
    r->embedded = mt_allocate(r->import.call, scene->mNumTextures * sizeof *r->embedded);
    if (!model->meshes || !model->materials || !r->embedded)
        return false;
    memset(r->embedded, 0, scene->mNumTextures * sizeof *r->embedded);
    for (size_t i = 0; i < model->material_count; i++)
        if (!read_material(r, scene->mMaterials[i], &model->materials[i]))
            return false;
    return walk(r, scene->mRootNode, identity, 0);
}

bool mt_read_model(mt_call *call, const char *path, mt_model *model) {
    const unsigned steps =
        aiProcess_GenNormals | (mt_is_gltf(path) ? 0 : aiProcess_JoinIdenticalVertices);
    reader r = {.model = model};
    *model = (mt_model){0};
    if (!mt_open_import(call, path, steps, &r.import))
        return false;
    const bool done = read_scene(&r);
    model->parts = r.import.opener.found, model->missing_part = r.import.opener.missing;
    mt_close_import(&r.import);
    return done;
}
