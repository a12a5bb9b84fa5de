/* What the fuzz targets of models share. */
#ifndef MULTUM_FUZZ_MODEL_H
#define MULTUM_FUZZ_MODEL_H

#include "fuzz.h"

/* Loads the model as a scene, whose indices must all be in range, and as an atlas. */
static inline void use_meshes(const char *model) {
    multum_context context = small_context();
    multum_scene scene;
    succeeded(multum_scene_load(&context, model, NULL, &scene), &context);
    for (size_t i = 0; i < scene.mesh_count; i++)
        for (size_t k = 0; k < 3 * scene.meshes[i].triangle_count; k++)
            REQUIRE(scene.meshes[i].indices[k] < scene.meshes[i].vertex_count);
    multum_scene_free(&scene);

    static const uint8_t texels[8 * 8];
    const multum_image image = {
        .texels = texels,
        .width = 8,
        .height = 8,
        .format = MULTUM_FORMAT_R8,
    };
    const multum_bake_options options = {.role = MULTUM_ROLE_DATA, .atlas.file.path = model};
    multum_texture texture;
    if (succeeded(multum_bake(&context, &image, &options, &texture, NULL), &context))
        multum_texture_free(&texture);
}

#endif
