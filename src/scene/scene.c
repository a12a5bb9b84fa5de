/* multum_scene_load: makes a scene that the renderer can draw, from a model or from one texture.
 *
 * A texture goes on a built-in floor or sphere (shapes.c). A model brings its own meshes and
 * materials, and swap.c chooses the file for each of its maps. Either way textures.c reads each
 * baked file, and bakes each source image with the options that its use calls for, which are
 * worked out here. */
#include "scene/scene.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/output.h"
#include "import/model/model.h"
#include "multum/bake.h"
#include "scene/shapes.h"
#include "scene/swap.h"
#include "scene/textures.h"

#include <string.h>

typedef struct scene_loader {
    mt_call *call;
    multum_scene_options options;
    struct multum_scene_storage *storage;
    mt_texture_table textures;
} scene_loader;

static multum_wrap wrap_for_baking(multum_wrap wrap) {
    return wrap == MULTUM_WRAP_BORDER ? MULTUM_WRAP_CLAMP : wrap;
}

/* The options that follow from which map it is, and from its sampler and cutoff. */
static multum_bake_options plain_bake(multum_material *material, int map) {
    static const multum_role roles[MT_MAPS] = {
        [MT_COLOR_MAP] = MULTUM_ROLE_COLOR,
        [MT_NORMAL_MAP] = MULTUM_ROLE_NORMAL,
        [MT_ROUGHNESS_MAP] = MULTUM_ROLE_DATA,
    };
    const multum_wrap *wrap = mt_map_of(material, map)->sampler.wrap;
    return (multum_bake_options){
        .role = roles[map],
        .wrap_u = wrap_for_baking(wrap[0]),
        .wrap_v = wrap_for_baking(wrap[1]),
        .cutoff = map == MT_COLOR_MAP ? mt_texel_cutoff(material) : 0,
    };
}

/* The colour map of the floor or the sphere may be any picture. */
static bool load_shape_map(scene_loader *loader, multum_material *material, int map,
                           const multum_source *images) {
    multum_bake_options bake = plain_bake(material, map);
    if (map == MT_COLOR_MAP && material->opacity != MULTUM_OPACITY_BLEND)
        bake.role = MULTUM_ROLE_AUTO;
    if (map == MT_ROUGHNESS_MAP)
        bake.normal.source = images[MT_NORMAL_MAP];
    const mt_scene_texture *entry = mt_load_texture(&loader->textures, &images[map], &bake, true);
    if (!entry)
        return false;
    mt_map_of(material, map)->texture = entry->texture;
    if (!material->opacity && entry->role == MULTUM_ROLE_CUTOUT)
        material->opacity = MULTUM_OPACITY_TEST;
    return true;
}

/* As a project would bake the map, but for the format. */
static multum_bake_options model_bake(const mt_model *model, mt_model_material *material, int map,
                                      const mt_map_sources *sources) {
    const mt_texture_use *use = material->drawn[map];
    multum_bake_options bake = plain_bake(&material->material, map);
    bake.ignore_orientation = model->gltf;
    if (map == MT_COLOR_MAP && model->gltf)
        bake.transfer = MULTUM_TRANSFER_SRGB;
    if (map == MT_COLOR_MAP && material->material.opacity == MULTUM_OPACITY_OPAQUE)
        bake.alpha = MULTUM_ALPHA_DATA;
    if (bake.cutoff > 0)
        bake.role = MULTUM_ROLE_CUTOUT;
    /* Grey goes to each colour channel, and is never taken for a mask. */
    if (bake.cutoff > 0 || (map == MT_ROUGHNESS_MAP && model->gltf))
        memcpy(bake.swizzle, "rgba", sizeof bake.swizzle);
    for (int c = 0; use->kind == MT_SLOT_SPECULAR_GLOSSINESS && c < 4; c++)
        bake.channels[c] = c < 3 ? MULTUM_MEANING_SRGB : MULTUM_MEANING_GLOSS;
    if (use->normal) {
        bake.normal.source = sources->of[MT_NORMAL_MAP];
        bake.optional_normal = true;
        bake.has_normal_scale = true;
        bake.normal_scale = (float)use->normal->factor;
        bake.has_roughness_factor = true;
        bake.roughness_factor = (float)use->factor;
    }
    return bake;
}

static bool load_material(scene_loader *loader, const mt_model *model, mt_model_material *material,
                          const mt_map_sources *sources) {
    multum_material *rendered = &material->material;
    const mt_texture_use *normal = material->drawn[MT_NORMAL_MAP];
    rendered->normal_scale = normal ? (float)normal->factor : 1;
    for (int map = 0; map < MT_MAPS; map++) {
        if (!material->drawn[map] || (map == MT_NORMAL_MAP && rendered->normal_scale == 0))
            continue;
        mt_map_of(rendered, map)->sampler = material->drawn[map]->sampler;
        const multum_bake_options bake = model_bake(model, material, map, sources);
        const mt_scene_texture *entry =
            mt_load_texture(&loader->textures, &sources->of[map], &bake, false);
        if (!entry)
            return false;
        mt_map_of(rendered, map)->texture = entry->texture;
    }
    return true;
}

static void override_opacity(const multum_scene_options *options, multum_material *material) {
    if (options->opacity || options->cutoff > 0)
        material->opacity = options->opacity ? options->opacity : MULTUM_OPACITY_TEST;
    if (options->cutoff > 0)
        material->cutoff = options->cutoff;
}

/* Whether a picture has transparent parts, going by a grid of lookups. An alpha that is 0
 * everywhere is unused, and that of data is not opacity. */
static bool is_see_through(const multum_sampled *texture) {
    enum { SIDE = 32, COUNT = SIDE * SIDE, LEVELS_OF_SIDE = 6 };
    float u[COUNT], v[COUNT], lod[COUNT], alpha[COUNT];
    const multum_texture *shape = multum_sampled_shape(texture);
    for (int i = 0; i < COUNT; i++) {
        const int row = i / SIDE;
        u[i] = ((float)(i % SIDE) + 0.5F) / SIDE;
        v[i] = ((float)row + 0.5F) / SIDE;
        lod[i] = (float)shape->level_count - LEVELS_OF_SIDE;
    }
    const multum_lookups grid = {.count = COUNT, .at = {u, v}, .lod = lod};
    multum_sample_batch(texture, NULL, &grid, (float *[]){NULL, NULL, NULL, alpha});
    float sum = 0;
    bool any = false;
    for (int i = 0; i < SIDE * SIDE; i++) {
        sum += alpha[i];
        any |= alpha[i] < 0.98F;
    }
    return any && sum > 0 && shape->primaries != MULTUM_PRIMARIES_NONE;
}

static bool load_shape(scene_loader *loader, const char *path, multum_scene *scene) {
    const multum_scene_options *options = &loader->options;
    if (options->variant)
        return MT_FAIL(loader->call, ARGUMENT, "only a glTF has variants; leave --variant out");
    if (options->swap_count || options->texture_folder)
        return MT_FAIL(loader->call, ARGUMENT,
                       "only a model has textures to swap; give the baked file as the input");
    struct {
        multum_mesh mesh;
        multum_material material;
    } *shape = mt_allocate(loader->call, sizeof *shape);
    if (!shape || !mt_start_texture_table(&loader->textures, MT_MAPS))
        return false;
    mt_hand_over(loader->call, shape, &loader->storage->memory);
    multum_material *material = &shape->material;
    *material = (multum_material){.color = {1, 1, 1, 1},
                                  .roughness = options->roughness_map ? 1 : 0.35F,
                                  .cutoff = 0.5F,
                                  .lit = options->normal_map || options->roughness_map};
    override_opacity(options, material);
    const multum_source images[MT_MAPS] = {
        [MT_COLOR_MAP] = {.path = path},
        [MT_NORMAL_MAP] = {.path = options->normal_map},
        [MT_ROUGHNESS_MAP] = {.path = options->roughness_map},
    };
    for (int i = 0; i < MT_MAPS; i++) {
        multum_map *map = mt_map_of(material, i);
        map->sampler = (multum_sampler){
            .method = MULTUM_METHOD_ANISOTROPIC,
            .wrap = {options->has_wrap ? options->wrap_u : MULTUM_WRAP_REPEAT,
                     options->has_wrap ? options->wrap_v : MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}};
        if (images[i].path && !load_shape_map(loader, material, i, images))
            return false;
    }
    if (!material->opacity)
        material->opacity = is_see_through(material->color_map.texture) ? MULTUM_OPACITY_BLEND
                                                                        : MULTUM_OPACITY_OPAQUE;
    const multum_texture *picture = multum_sampled_shape(material->color_map.texture);
    if (!mt_make_shape(loader->call, scene->kind, options->tiling > 0 ? options->tiling : 1,
                       (float)picture->width / (float)picture->height, &shape->mesh))
        return false;
    mt_hand_over(loader->call, shape->mesh.vertices, &loader->storage->memory);
    mt_hand_over(loader->call, shape->mesh.indices, &loader->storage->memory);
    shape->mesh.material = material;
    scene->meshes = &shape->mesh;
    scene->mesh_count = 1;
    return true;
}

static bool fill_model(scene_loader *loader, mt_model *model, multum_scene *scene) {
    struct multum_scene_storage *storage = loader->storage;
    if (!mt_read_model_meshes(model, loader->options.variant, &storage->memory))
        return false;
    for (size_t i = 0; i < model->material_count; i++)
        override_opacity(&loader->options, &model->materials[i].material);
    const mt_map_sources *sources = mt_choose_sources(model, &loader->options);
    if (!sources || !mt_start_texture_table(&loader->textures, model->material_count))
        return false;
    for (size_t i = 0; i < model->material_count; i++) {
        if (model->materials[i].is_drawn &&
            !load_material(loader, model, &model->materials[i], &sources[i]))
            return false;
        loader->call->subject = model->path;
    }
    mt_hand_over(loader->call, model->meshes, &storage->memory);
    mt_hand_over(loader->call, model->materials, &storage->memory);
    scene->meshes = model->meshes;
    scene->mesh_count = model->mesh_count;
    scene->warning = storage->warning[0] ? storage->warning : NULL;
    return true;
}

static bool load_model(scene_loader *loader, const char *path, multum_scene *scene) {
    const multum_scene_options *options = &loader->options;
    if (options->normal_map || options->roughness_map || options->tiling > 0 || options->has_wrap)
        return MT_FAIL(
            loader->call, ARGUMENT,
            "a model has its own maps, wrap modes and tiling; use --swap to replace an image");
    mt_model model;
    if (!mt_open_model(loader->call, path, MT_FOR_IMAGES | MT_FOR_MESHES, &model))
        return false;
    const bool done = fill_model(loader, &model, scene);
    mt_close_model(&model);
    return done;
}

static bool load(mt_call *call, const char *path, multum_scene_options options,
                 multum_scene *scene) {
    call->subject = path;
    const bool model = mt_is_model(path);
    scene->kind = options.kind;
    if (!scene->kind)
        scene->kind = model ? MULTUM_SCENE_MODEL : MULTUM_SCENE_FLOOR;
    if ((unsigned)scene->kind > MULTUM_SCENE_MODEL || model != (scene->kind == MULTUM_SCENE_MODEL))
        return MT_FAIL(call, ARGUMENT,
                       "the floor and the sphere take an image, and a model is its own scene; "
                       "leave --scene out");
    if (!(options.tiling >= 0 && options.tiling <= 1e4F && options.cutoff >= 0 &&
          options.cutoff <= 1) ||
        (unsigned)options.opacity > MULTUM_OPACITY_BLEND ||
        (unsigned)options.wrap_u > MULTUM_WRAP_BORDER ||
        (unsigned)options.wrap_v > MULTUM_WRAP_BORDER)
        return MT_FAIL(call, ARGUMENT, "a scene option is out of range; start from zeroed options");
    struct multum_scene_storage *storage = mt_allocate_zeroed(call, sizeof *storage);
    if (!storage)
        return false;
    scene->storage = storage;
    mt_hand_over(call, storage, &storage->memory);
    scene_loader loader = {
        .call = call,
        .options = options,
        .storage = storage,
        .textures = {.call = call, .storage = storage, .ripmaps = options.ripmaps},
    };
    return model ? load_model(&loader, path, scene) : load_shape(&loader, path, scene);
}

multum_status multum_scene_load(multum_context *context, const char *path,
                                const multum_scene_options *options, multum_scene *scene) {
    mt_call call;
    if (scene)
        *scene = (multum_scene){0};
    if (mt_begin(&call, context) &&
        mt_require(&call, path && scene, "a path and a scene to fill") &&
        !load(&call, path, options ? *options : (multum_scene_options){0}, scene))
        multum_scene_free(scene);
    return mt_end(&call);
}

void multum_scene_free(multum_scene *scene) {
    if (!scene || !scene->storage)
        return;
    for (const mt_scene_texture *entry = scene->storage->textures; entry; entry = entry->next)
        multum_sampled_free(entry->texture);
    mt_release_list(scene->storage->memory);
    *scene = (multum_scene){0};
}

bool mt_check_not_scene_input(mt_call *call, const multum_scene *scene, const char *output) {
    for (const mt_scene_texture *entry = scene->storage->textures; entry; entry = entry->next)
        if (!entry->is_embedded && !mt_check_distinct(call, entry->path, output))
            return false;
    return true;
}
