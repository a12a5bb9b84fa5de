/* The triangles that a model lays over an image. */
#include "base/memory.h"
#include "file/model/assimp.h"
#include "file/path.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Under what type a material has the image, if it does. */
static enum aiTextureType find_image(const mt_import *r, const struct aiMaterial *m,
                                     const char *image_path) {
    for (unsigned type = 1; image_path && type <= AI_TEXTURE_TYPE_MAX; type++) {
        struct aiString name;
        const char *path = mt_material_text(r, m, AI_MATKEY_TEXTURE(type, 0), &name)
                               ? mt_resolve_image_name(r, name.data)
                               : NULL;
        const unsigned long index =
            path && path[0] == '*' ? strtoul(path + 1, NULL, 10) : ULONG_MAX;
        const bool same = path && mt_have_same_stem(index < r->scene->mNumTextures
                                                        ? r->scene->mTextures[index]->mFilename.data
                                                        : path,
                                                    image_path);
        mt_release(r->call, path);
        if (same)
            return (enum aiTextureType)type;
    }
    return aiTextureType_NONE;
}

static void add_uv_triangles(const mt_import *r, const struct aiMesh *mesh, enum aiTextureType type,
                             mt_uv_triangle *triangles, size_t *count) {
    const struct aiMaterial *material = r->scene->mMaterials[mesh->mMaterialIndex];
    const mt_uv_mapping mapping = mt_read_uv_mapping(r, material, type);
    const multum_sampler sampler = mt_read_sampler(r, material, type);
    const struct aiVector3D *uvs = mesh->mTextureCoords[mapping.set];
    for (unsigned i = 0; uvs && i < mesh->mNumFaces; i++) {
        mt_uv_triangle *t = &triangles[*count];
        bool drawn = mesh->mFaces[i].mNumIndices == 3;
        for (int k = 0; drawn && k < 6; k++) {
            t->uv[k / 2][k % 2] = mt_map_uv(&mapping, uvs[mesh->mFaces[i].mIndices[k / 2]], k % 2);
            drawn = isfinite(t->uv[k / 2][k % 2]);
        }
        t->wrap[0] = sampler.wrap[0], t->wrap[1] = sampler.wrap[1];
        *count += drawn;
    }
}

static bool read_uvs(const mt_import *r, const char *image_path, mt_uv_triangle **triangles,
                     size_t *count) {
    const struct aiScene *scene = r->scene;
    enum aiTextureType *types = mt_allocate(r->call, scene->mNumMaterials * sizeof *types);
    if (!types)
        return false;
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        types[i] = find_image(r, scene->mMaterials[i], image_path);
    uint64_t faces = 0;
    bool named = false;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        faces += scene->mMeshes[i]->mNumFaces;
        named |= types[scene->mMeshes[i]->mMaterialIndex] != aiTextureType_NONE;
    }
    *triangles = mt_allocate(r->call, faces * sizeof **triangles);
    for (unsigned i = 0; *triangles && i < scene->mNumMeshes; i++) {
        const unsigned material = scene->mMeshes[i]->mMaterialIndex;
        if (types[material] || !named)
            add_uv_triangles(r, scene->mMeshes[i],
                             named ? types[material] : mt_first_map(r, scene->mMaterials[material]),
                             *triangles, count);
    }
    mt_release(r->call, types);
    return *count ||
           MT_FAIL(r->call, UNSUPPORTED, "%s no triangles with UVs; unwrap and export it with them",
                   named ? "the meshes that use the image have" : "the model has");
}

bool mt_read_uv_triangles(mt_call *call, const char *path, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count) {
    mt_import import;
    *triangles = NULL, *count = 0;
    if (!mt_open_import(call, path, 0, &import))
        return false;
    const bool done = read_uvs(&import, image_path, triangles, count);
    mt_close_import(&import);
    return done;
}
