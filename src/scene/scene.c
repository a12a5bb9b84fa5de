/* multum_scene_load: gives a model or a built-in shape its textures, baking those that need it. */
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

typedef struct loader {
    mt_call *call;
    multum_scene_options options;
    struct multum_scene_storage *storage;
    mt_texture_table textures;
} loader;

static multum_wrap wrap_for_baking(multum_wrap wrap) {
    return wrap == MULTUM_WRAP_BORDER ? MULTUM_WRAP_CLAMP : wrap;
}

static multum_bake_options plain_bake(multum_material *m, int map) {
    static const multum_role roles[MT_MAPS] = {
        [MT_COLOR_MAP] = MULTUM_ROLE_COLOR,
        [MT_NORMAL_MAP] = MULTUM_ROLE_NORMAL,
        [MT_ROUGHNESS_MAP] = MULTUM_ROLE_DATA,
    };
    const multum_wrap *wrap = mt_map_of(m, map)->sampler.wrap;
    return (multum_bake_options){
        .role = roles[map],
        .wrap_u = wrap_for_baking(wrap[0]),
        .wrap_v = wrap_for_baking(wrap[1]),
        .cutoff = map == MT_COLOR_MAP ? mt_texel_cutoff(m) : 0,
    };
}

/* The colour map of the floor or the sphere may be any picture. */
static bool load_shape_map(loader *l, multum_material *m, int map, const multum_source *images) {
    multum_bake_options how = plain_bake(m, map);
    if (map == MT_COLOR_MAP && m->opacity != MULTUM_OPACITY_BLEND)
        how.role = MULTUM_ROLE_AUTO;
    if (map == MT_ROUGHNESS_MAP)
        how.normal.source = images[MT_NORMAL_MAP];
    const mt_scene_texture *entry = mt_load_texture(&l->textures, &images[map], &how, true);
    if (!entry)
        return false;
    mt_map_of(m, map)->texture = entry->texture;
    if (!m->opacity && entry->role == MULTUM_ROLE_CUTOUT)
        m->opacity = MULTUM_OPACITY_TEST;
    return true;
}

/* As a project would bake the map, but for the format. */
static multum_bake_options model_bake(const mt_model *model, mt_model_material *material, int map,
                                      const mt_map_sources *sources) {
    const mt_texture_use *use = material->drawn[map];
    multum_bake_options how = plain_bake(&material->material, map);
    how.ignore_orientation = model->gltf;
    if (map == MT_COLOR_MAP && model->gltf)
        how.transfer = MULTUM_TRANSFER_SRGB;
    if (map == MT_COLOR_MAP && material->material.opacity == MULTUM_OPACITY_OPAQUE)
        how.alpha = MULTUM_ALPHA_DATA;
    if (how.cutoff > 0)
        how.role = MULTUM_ROLE_CUTOUT;
    /* Grey goes to each colour channel, and is never taken for a mask. */
    if (how.cutoff > 0 || (map == MT_ROUGHNESS_MAP && model->gltf))
        memcpy(how.swizzle, "rgba", sizeof how.swizzle);
    for (int c = 0; use->kind == MT_SLOT_SPECULAR_GLOSSINESS && c < 4; c++)
        how.channels[c] = c < 3 ? MULTUM_MEANING_SRGB : MULTUM_MEANING_GLOSS;
    if (use->normal) {
        how.normal.source = sources->of[MT_NORMAL_MAP];
        how.optional_normal = true;
        how.has_normal_scale = true;
        how.normal_scale = (float)use->normal->factor;
        how.has_roughness_factor = true;
        how.roughness_factor = (float)use->factor;
    }
    return how;
}

static bool load_material(loader *l, const mt_model *model, mt_model_material *material,
                          const mt_map_sources *sources) {
    multum_material *m = &material->material;
    const mt_texture_use *normal = material->drawn[MT_NORMAL_MAP];
    m->normal_scale = normal ? (float)normal->factor : 1;
    for (int map = 0; map < MT_MAPS; map++) {
        if (!material->drawn[map] || (map == MT_NORMAL_MAP && m->normal_scale == 0))
            continue;
        mt_map_of(m, map)->sampler = material->drawn[map]->sampler;
        const multum_bake_options how = model_bake(model, material, map, sources);
        const mt_scene_texture *entry =
            mt_load_texture(&l->textures, &sources->of[map], &how, false);
        if (!entry)
            return false;
        mt_map_of(m, map)->texture = entry->texture;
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
    enum { SIDE = 32 };
    float u[SIDE * SIDE], v[SIDE * SIDE], lod[SIDE * SIDE], alpha[SIDE * SIDE], sum = 0;
    const multum_texture *shape = multum_sampled_shape(texture);
    for (int i = 0, row = 0; i < SIDE * SIDE; i++, row = i / SIDE)
        u[i] = ((float)(i % SIDE) + 0.5F) / SIDE, v[i] = ((float)row + 0.5F) / SIDE,
        lod[i] = (float)shape->level_count - 6;
    multum_sample_batch(texture, NULL, &(multum_lookups){SIDE * SIDE, {u, v}, lod},
                        (float *[]){NULL, NULL, NULL, alpha});
    bool any = false;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += alpha[i], any |= alpha[i] < 0.98F;
    return any && sum > 0 && shape->primaries != MULTUM_PRIMARIES_NONE;
}

static bool load_shape(loader *l, const char *path, multum_scene *scene) {
    const multum_scene_options *o = &l->options;
    if (o->variant)
        return MT_FAIL(l->call, ARGUMENT, "only a glTF has variants; leave --variant out");
    if (o->swap_count || o->texture_folder)
        return MT_FAIL(l->call, ARGUMENT,
                       "only a model has textures to swap; give the baked file as the input");
    struct {
        multum_mesh mesh;
        multum_material material;
    } *shape = mt_allocate(l->call, sizeof *shape);
    if (!shape || !mt_start_texture_table(&l->textures, MT_MAPS))
        return false;
    mt_hand_over(l->call, shape, &l->storage->memory);
    multum_material *m = &shape->material;
    *m = (multum_material){{1, 1, 1, 1},
                           .roughness = o->roughness_map ? 1 : 0.35F,
                           .cutoff = 0.5F,
                           .lit = o->normal_map || o->roughness_map};
    override_opacity(o, m);
    const multum_source images[MT_MAPS] = {{path}, {o->normal_map}, {o->roughness_map}};
    for (int i = 0; i < MT_MAPS; i++) {
        multum_map *map = mt_map_of(m, i);
        map->sampler = (multum_sampler){MULTUM_METHOD_ANISOTROPIC,
                                        .wrap = {o->has_wrap ? o->wrap_u : MULTUM_WRAP_REPEAT,
                                                 o->has_wrap ? o->wrap_v : MULTUM_WRAP_REPEAT,
                                                 MULTUM_WRAP_REPEAT}};
        if (images[i].path && !load_shape_map(l, m, i, images))
            return false;
    }
    if (!m->opacity)
        m->opacity =
            is_see_through(m->color_map.texture) ? MULTUM_OPACITY_BLEND : MULTUM_OPACITY_OPAQUE;
    const multum_texture *picture = multum_sampled_shape(m->color_map.texture);
    if (!mt_make_shape(l->call, scene->kind, o->tiling > 0 ? o->tiling : 1,
                       (float)picture->width / (float)picture->height, &shape->mesh))
        return false;
    mt_hand_over(l->call, shape->mesh.vertices, &l->storage->memory);
    mt_hand_over(l->call, shape->mesh.indices, &l->storage->memory);
    shape->mesh.material = m;
    scene->meshes = &shape->mesh, scene->mesh_count = 1;
    return true;
}

static bool fill_model(loader *l, mt_model *model, multum_scene *scene) {
    struct multum_scene_storage *storage = l->storage;
    if (!mt_read_model_meshes(model, l->options.variant, &storage->memory))
        return false;
    for (size_t i = 0; i < model->material_count; i++)
        override_opacity(&l->options, &model->materials[i].material);
    const mt_map_sources *sources = mt_choose_sources(model, &l->options);
    if (!sources || !mt_start_texture_table(&l->textures, model->image_count))
        return false;
    for (size_t i = 0; i < model->material_count; i++) {
        if (model->materials[i].is_drawn &&
            !load_material(l, model, &model->materials[i], &sources[i]))
            return false;
        l->call->subject = model->path;
    }
    mt_hand_over(l->call, model->meshes, &storage->memory);
    mt_hand_over(l->call, model->materials, &storage->memory);
    scene->meshes = model->meshes;
    scene->mesh_count = model->mesh_count;
    scene->warning = storage->warning[0] ? storage->warning : NULL;
    return true;
}

static bool load_model(loader *l, const char *path, multum_scene *scene) {
    const multum_scene_options *o = &l->options;
    if (o->normal_map || o->roughness_map || o->tiling > 0 || o->has_wrap)
        return MT_FAIL(
            l->call, ARGUMENT,
            "a model has its own maps, wrap modes and tiling; use --swap to replace an image");
    mt_model model;
    if (!mt_open_model(l->call, path, MT_FOR_IMAGES | MT_FOR_MESHES, &model))
        return false;
    const bool done = fill_model(l, &model, scene);
    mt_close_model(&model);
    return done;
}

static bool load(mt_call *call, const char *path, multum_scene_options options,
                 multum_scene *scene) {
    call->subject = path;
    const bool model = mt_is_model(path);
    scene->kind = options.kind ? options.kind : model ? MULTUM_SCENE_MODEL : MULTUM_SCENE_FLOOR;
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
    loader l = {
        .call = call,
        .options = options,
        .storage = storage,
        .textures = {.call = call, .storage = storage, .ripmaps = options.ripmaps},
    };
    return model ? load_model(&l, path, scene) : load_shape(&l, path, scene);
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
