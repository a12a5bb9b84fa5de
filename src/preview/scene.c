/* multum_scene_load: gives a model or a built-in shape its textures, baking those that need it. */
#include "preview/scene.h"

#include "base/maths.h"
#include "base/memory.h"
#include "file/model/model.h"
#include "file/output.h"
#include "multum/bake.h"
#include "preview/shapes.h"
#include "preview/swap.h"
#include "preview/upright.h"
#include "texture/format.h"

#include <string.h>

/* One image, as one role and wrap need it. */
typedef struct loaded {
    struct loaded *next;
    multum_sampled *texture;
    multum_bake_options how;
    const multum_sampled *normals; /* that widened it */
    bool embedded;
    multum_role role; /* as baked; AUTO if the file was baked already */
    char path[];
} loaded;

struct multum_scene_storage {
    loaded *textures;
    struct multum_memory *memory;
};

typedef struct loader {
    mt_call *call;
    multum_scene_options options;
    struct multum_scene_storage *storage;
} loader;

static multum_status read_or_bake(multum_context *context, const multum_source *source,
                                  loaded *entry, multum_texture *texture) {
    multum_file_info info;
    multum_status status = multum_inspect(context, source, &info);
    if (status)
        return status;
    multum_bake_options how = entry->how;
    if (!info.stored_sizes[0]) {
        multum_bake_report report = {0};
        /* As the shader reads it: green, unless there is only grey. */
        if (how.normal.source.path)
            how.channels[info.texture.swizzle[0] ? 0 : 1] = MULTUM_MEANING_ROUGHNESS;
        status = multum_bake_source(context, source, &how, texture, &report);
        entry->role = report.role;
        return status;
    }
    status = multum_read(context, source, texture);
    /* Only KTX2 always says; a picture in the others is nearly always sRGB. */
    if (strcmp(info.container, "ktx2") != 0 && texture->primaries != MULTUM_PRIMARIES_NONE &&
        how.role != MULTUM_ROLE_DATA && how.role != MULTUM_ROLE_NORMAL)
        texture->srgb = mt_format_of(texture->format)->sample == MT_U8;
    return status;
}

/* How the material uses one of its images. */
static multum_bake_options bake_options_for(multum_material *m, int index,
                                            const multum_source *images, bool any_picture) {
    const multum_wrap *wrap = mt_map_of(m, index)->sampler.wrap;
    multum_bake_options how = {
        index == MT_NORMAL_MAP ? MULTUM_ROLE_NORMAL : MULTUM_ROLE_DATA,
        .wrap_u = wrap[0] == MULTUM_WRAP_BORDER ? MULTUM_WRAP_CLAMP : wrap[0],
        .wrap_v = wrap[1] == MULTUM_WRAP_BORDER ? MULTUM_WRAP_CLAMP : wrap[1]};
    if (index == MT_ROUGHNESS_MAP && images[MT_NORMAL_MAP].path)
        how.normal.source = images[MT_NORMAL_MAP];
    if (index != MT_COLOR_MAP)
        return how;
    how.role =
        any_picture && m->opacity != MULTUM_OPACITY_BLEND ? MULTUM_ROLE_AUTO : MULTUM_ROLE_COLOR;
    const float cutoff = m->cutoff / m->color[3];
    if (m->opacity == MULTUM_OPACITY_TEST && cutoff > 0 && cutoff <= 1)
        how.role = any_picture ? MULTUM_ROLE_AUTO : MULTUM_ROLE_CUTOUT, how.cutoff = cutoff;
    return how;
}

static bool serves(const loaded *entry, const char *path, const multum_bake_options *how,
                   const multum_sampled *normals) {
    return strcmp(entry->path, path) == 0 && entry->how.role == how->role &&
           entry->how.wrap_u == how->wrap_u && entry->how.wrap_v == how->wrap_v &&
           entry->how.cutoff == how->cutoff && entry->normals == normals;
}

/* A material's maps are loaded in order. With `any_picture`, the colour map may be anything. */
static bool load_map(loader *l, multum_material *m, int index, const multum_source *images,
                     bool any_picture) {
    const multum_source *source = &images[index];
    const multum_bake_options how = bake_options_for(m, index, images, any_picture);
    const multum_sampled *normals = index == MT_ROUGHNESS_MAP ? m->normal_map.texture : NULL;
    loaded *entry = l->storage->textures;
    while (entry && !serves(entry, source->path, &how, normals))
        entry = entry->next;
    if (!entry) {
        const size_t path_size = strlen(source->path) + 1;
        entry = mt_allocate(l->call, sizeof *entry + path_size);
        if (!entry)
            return false;
        *entry = (loaded){l->storage->textures, .how = how, .normals = normals,
                          .embedded = source->data};
        memcpy(entry->path, source->path, path_size);
        mt_hand_over(l->call, entry, &l->storage->memory);
        l->storage->textures = entry;

        multum_context context = *l->call->context;
        multum_texture texture = {0};
        multum_status status = read_or_bake(&context, source, entry, &texture);
        /* Those errors name the image. These do not, and an embedded image's name is no help. */
        l->call->subject = source->data ? l->call->subject : status ? NULL : source->path;
        if (!status)
            status = mt_make_upright(&context, &texture);
        if (!status)
            status = multum_sampled_create(
                &context, &texture, &(multum_sampled_options){l->options.ripmaps}, &entry->texture);
        multum_texture_free(&texture);
        if (status) {
            mt_record_error(l->call, status, "%s", context.error);
            return false;
        }
    }
    mt_map_of(m, index)->texture = entry->texture;
    if (any_picture && !m->opacity && entry->role == MULTUM_ROLE_CUTOUT)
        m->opacity = MULTUM_OPACITY_TEST;
    return true;
}

static void keep_mesh(const loader *l, const multum_mesh *mesh) {
    mt_hand_over(l->call, mesh->vertices, &l->storage->memory);
    mt_hand_over(l->call, mesh->indices, &l->storage->memory);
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
    if (o->swap_count || o->texture_folder)
        return MT_FAIL(l->call, ARGUMENT,
                       "only a model has textures to swap; give the baked file as the input");
    struct {
        multum_mesh mesh;
        multum_material material;
    } *shape = mt_allocate(l->call, sizeof *shape);
    if (!shape)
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
        if (images[i].path && !load_map(l, m, i, images, true))
            return false;
    }
    if (!m->opacity)
        m->opacity =
            is_see_through(m->color_map.texture) ? MULTUM_OPACITY_BLEND : MULTUM_OPACITY_OPAQUE;
    const multum_texture *picture = multum_sampled_shape(m->color_map.texture);
    if (!mt_make_shape(l->call, scene->kind, o->tiling > 0 ? o->tiling : 1,
                       (float)picture->width / (float)picture->height, &shape->mesh))
        return false;
    keep_mesh(l, &shape->mesh);
    shape->mesh.material = m;
    scene->meshes = &shape->mesh, scene->mesh_count = 1;
    return true;
}

static bool load_model(loader *l, const char *path, multum_scene *scene) {
    const multum_scene_options *o = &l->options;
    if (o->normal_map || o->roughness_map || o->tiling > 0 || o->has_wrap)
        return MT_FAIL(
            l->call, ARGUMENT,
            "a model has its own maps, wrap modes and tiling; use --swap to replace an image");
    mt_model model;
    if (!mt_read_model(l->call, path, &model))
        return false;
    if (model.missing_part)
        return MT_FAIL(l->call, IO,
                       "its material file %s is missing; put it there, or remove the mtllib line",
                       model.missing_part);
    for (size_t i = 0; i < model.material_count; i++)
        override_opacity(o, &model.materials[i].material);
    if (!mt_swap_images(l->call, path, o, &model))
        return false;
    for (mt_model_material *m = model.materials; m < model.materials + model.material_count; m++) {
        for (int i = 0; m->used && i < MT_MAPS; i++) {
            if (m->images[i].path && !load_map(l, &m->material, i, m->images, false))
                return false;
            l->call->subject = path;
        }
    }
    for (size_t i = model.mesh_count; i-- > 0;)
        keep_mesh(l, &model.meshes[i]);
    mt_hand_over(l->call, model.meshes, &l->storage->memory);
    mt_hand_over(l->call, model.materials, &l->storage->memory);
    scene->meshes = model.meshes, scene->mesh_count = model.mesh_count;
    return true;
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
    loader l = {call, options, mt_allocate(call, sizeof *l.storage)};
    if (!l.storage)
        return false;
    *(scene->storage = l.storage) = (struct multum_scene_storage){0};
    mt_hand_over(call, l.storage, &l.storage->memory);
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
    for (const loaded *entry = scene->storage->textures; entry; entry = entry->next)
        multum_sampled_free(entry->texture);
    mt_release_list(scene->storage->memory);
    *scene = (multum_scene){0};
}

bool mt_check_not_scene_input(mt_call *call, const multum_scene *scene, const char *output) {
    for (const loaded *entry = scene->storage->textures; entry; entry = entry->next)
        if (!entry->embedded && !mt_check_distinct(call, entry->path, output))
            return false;
    return true;
}
