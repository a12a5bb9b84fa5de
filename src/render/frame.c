/* Turns a scene's meshes into the draws of one pass. */
#include "render/frame.h"

#include "base/machine.h"
#include "base/memory.h"
#include "render/raster.h"
#include "render/shade_kernels.h"
#include "sample/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCE_SAMPLES = 16384 };

_Static_assert(sizeof(multum_vertex) == MT_VARYINGS * sizeof(float),
               "a vertex is its own varyings");

const char *multum_render_sampler_name(multum_render_sampler sampler) {
    static const char *const names[] = {"auto",   "nearest", "bilinear", "trilinear",
                                        "ripmap", "aniso",   "ewa",      "reference"};
    return (size_t)sampler < MT_COUNT(names) ? names[sampler] : NULL;
}

static bool check_meshes(mt_call *call, const multum_scene *scene, bool needs_ripmaps) {
    for (const multum_mesh *mesh = scene->meshes; mesh < scene->meshes + scene->mesh_count;
         mesh++) {
        if (!mt_require(call, mesh->material && (mesh->vertices || !mesh->vertex_count),
                        "vertices and a material for each mesh"))
            return false;
        const multum_map *maps[] = {&mesh->material->color_map, &mesh->material->normal_map,
                                    &mesh->material->roughness_map};
        for (size_t i = 0; needs_ripmaps && i < MT_COUNT(maps); i++)
            if (maps[i]->texture && !maps[i]->texture->ripmap.texels)
                return MT_FAIL(call, ARGUMENT,
                               "a texture has no ripmap; load the scene with `ripmaps`");
    }
    return true;
}

bool mt_plan_frame(mt_call *call, const multum_scene *scene, const multum_render_options *options,
                   mt_frame *frame) {
    if (!mt_require(call, scene && scene->meshes && scene->mesh_count, "a scene with a mesh"))
        return false;
    *frame = (mt_frame){scene, options ? *options : (multum_render_options){0}};
    multum_render_options *o = &frame->options;
    if (!o->width && !o->height)
        o->width = o->view == MULTUM_VIEW_SHEET ? 480 : 1280, o->height = o->width * 9 / 16;
    if (!multum_render_sampler_name(o->sampler) || (unsigned)o->view > MULTUM_VIEW_SHEET ||
        (unsigned)o->shading > MULTUM_SHADING_GGX || !(o->strength >= 0 && o->strength <= 1) ||
        !isfinite(o->lod_bias))
        return MT_FAIL(call, ARGUMENT,
                       "a render option is out of range; start from zeroed options");
    if (o->probe && (o->probe_x >= o->width || o->probe_y >= o->height))
        return MT_FAIL(call, ARGUMENT, "the probe at %u,%u is outside the %ux%u picture",
                       o->probe_x, o->probe_y, o->width, o->height);
    return mt_check_sides(call, o->width, o->height) &&
           mt_check_frame_size(call, o->width, o->height) &&
           mt_check_camera(call, scene, &o->camera) &&
           check_meshes(call, scene,
                        o->sampler == MULTUM_RENDER_RIPMAP || o->view == MULTUM_VIEW_SHEET);
}

mt_frame mt_reference_frame(const mt_frame *frame) {
    const multum_render_options *o = &frame->options;
    return (mt_frame){
        frame->scene,
        {o->width, o->height, MULTUM_RENDER_REFERENCE, .shading = o->shading, .camera = o->camera}};
}

bool mt_allocate_picture(mt_call *call, uint32_t width, uint32_t height, multum_format format,
                         multum_texture *picture) {
    *picture = (multum_texture){format, width, height, .level_count = 1,
                                .srgb = format == MULTUM_FORMAT_RGBA8};
    return mt_layout(call, picture) && mt_allocate_levels(call, picture, 0);
}

/* Wrapping stays the map's own, and so does magnification unless the sampler is named for it. */
static void choose_sampler(const multum_render_options *o, multum_sampler *s) {
    s->lod_bias += o->lod_bias;
    if (o->max_anisotropy)
        s->max_anisotropy = o->max_anisotropy;
    if (o->sampler == MULTUM_RENDER_OWN)
        return;
    if (o->sampler <= MULTUM_RENDER_BILINEAR)
        s->mag = o->sampler == MULTUM_RENDER_NEAREST ? MULTUM_TEXEL_NEAREST : MULTUM_TEXEL_LINEAR;
    const bool level_0_only =
        o->sampler <= MULTUM_RENDER_BILINEAR || o->sampler == MULTUM_RENDER_REFERENCE;
    s->min = level_0_only ? s->mag : MULTUM_TEXEL_LINEAR;
    s->mip = level_0_only ? MULTUM_LEVEL_NONE : MULTUM_LEVEL_LINEAR;
    s->method = o->sampler == MULTUM_RENDER_ANISO    ? MULTUM_METHOD_ANISOTROPIC
                : o->sampler == MULTUM_RENDER_EWA    ? MULTUM_METHOD_EWA
                : o->sampler == MULTUM_RENDER_RIPMAP ? MULTUM_METHOD_RIPMAP
                                                     : MULTUM_METHOD_ISOTROPIC;
}

typedef struct item {
    const multum_mesh *mesh;
    double order; /* opaque meshes come first, then blended ones from far to near */
    mt_shading shading;
    float *vertices;
} item;

static int by_order(const void *left, const void *right) {
    const item *a = left, *b = right;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->mesh > b->mesh) - (a->mesh < b->mesh);
}

/* In floats: the position in clip space, then the varyings. */
static size_t stride_of(const multum_mesh *mesh) {
    return 4 + (mesh->map_uvs ? MT_ALL_VARYINGS : MT_VARYINGS);
}

static void prepare_item(const mt_frame *frame, const mt_camera *camera, item *it) {
    const multum_render_options *o = &frame->options;
    const multum_mesh *mesh = it->mesh;
    mt_shading *s = &it->shading;
    s->material = *mesh->material, s->view = o->view,
    s->strength = o->strength > 0 ? o->strength : 0.5F;
    if (o->shading)
        s->material.lit = o->shading == MULTUM_SHADING_GGX;
    choose_sampler(o, &s->material.color_map.sampler);
    choose_sampler(o, &s->material.normal_map.sampler);
    choose_sampler(o, &s->material.roughness_map.sampler);
    for (int i = 0; i < 3; i++)
        s->eye[i] = (float)camera->eye[i], s->sun[i] = (float)camera->sun[i];

    s->has_map_uvs = mesh->map_uvs;
    float *out = it->vertices;
    double depth_sum = 0;
    for (const multum_vertex *v = mesh->vertices; v < mesh->vertices + mesh->vertex_count;
         v++, out += stride_of(mesh)) {
        double clip[4];
        mt_to_clip(camera, (double[]){v->position[0], v->position[1], v->position[2]}, clip);
        for (int i = 0; i < 4; i++)
            out[i] = (float)clip[i], s->has_vertex_colors |= v->color[i] != 1;
        memcpy(out + 4, v, sizeof *v);
        if (mesh->map_uvs)
            memcpy(out + 4 + MT_NORMAL_UV, &mesh->map_uvs[v - mesh->vertices],
                   sizeof *mesh->map_uvs);
        depth_sum += isfinite(clip[3]) ? clip[3] : 0;
    }
    it->order = s->material.opacity == MULTUM_OPACITY_BLEND
                    ? -depth_sum / ((double)mesh->vertex_count + 1e-9)
                    : -INFINITY;
}

static multum_draw draw_for(mt_call *call, const mt_frame *frame, item *it) {
    const multum_material *m = &it->shading.material;
    const bool blend = m->opacity == MULTUM_OPACITY_BLEND;
    bool needs_position = m->lit;
    const multum_sampled *maps[] = {m->color_map.texture, m->normal_map.texture,
                                    m->roughness_map.texture};
    for (size_t i = 0; i < MT_COUNT(maps); i++)
        needs_position |= maps[i] && maps[i]->kind != MT_FLAT;
    return (multum_draw){
        it->vertices, it->mesh->vertex_count, (uint32_t)stride_of(it->mesh),
        it->shading.has_map_uvs         ? MT_ALL_VARYINGS
        : needs_position                ? MT_VARYINGS
        : it->shading.has_vertex_colors ? MT_POSITION
                                        : MT_COLOR,
        it->mesh->indices, it->mesh->triangle_count, MT_KERNELS(mt_shade_kernels, call->cpu)->shade,
        &it->shading, m->double_sided ? MULTUM_CULL_NONE : MULTUM_CULL_BACK, frame->options.affine,
        blend,
        /* The floor and the sphere cannot overlap themselves, and TAA needs their depth. */
        .keep_depth = blend && frame->scene->kind != MULTUM_SCENE_FLOOR &&
                      frame->scene->kind != MULTUM_SCENE_SPHERE};
}

bool mt_draw_frame(mt_call *call, const mt_frame *frame, const multum_texture *target,
                   double *seconds) {
    const double start = mt_seconds();
    const multum_render_options *o = &frame->options;
    const multum_mesh *meshes = frame->scene->meshes;
    const size_t count = frame->scene->mesh_count;
    const mt_camera camera = mt_place_camera(frame->scene, &o->camera, o->width, o->height);
    mt_probed_pixel probe = {(float)o->probe_x + 0.5F, (float)o->probe_y + 0.5F, INFINITY,
                             frame->report};
    item *items = mt_allocate(call, count * sizeof *items);
    multum_draw *draws = mt_allocate(call, count * sizeof *draws);
    uint64_t floats = 0;
    for (size_t i = 0; i < count; i++)
        floats += (uint64_t)meshes[i].vertex_count * stride_of(&meshes[i]);
    float *vertices = mt_allocate(call, floats * sizeof *vertices);
    if (!items || !draws || !vertices)
        return false;
    for (size_t i = 0, used = 0; i < count; i++) {
        items[i] = (item){
            .mesh = &meshes[i],
            .shading = {.probe = o->probe && frame->report ? &probe : NULL},
            .vertices = vertices + used,
        };
        used += meshes[i].vertex_count * stride_of(&meshes[i]);
        prepare_item(frame, &camera, &items[i]);
    }
    qsort(items, count, sizeof *items, by_order);
    for (size_t i = 0; i < count; i++)
        draws[i] = draw_for(call, frame, &items[i]);
    const multum_pass pass = {draws,
                              count,
                              .clear = {0.32F, 0.42F, 0.55F, 1},
                              {frame->jitter[0], frame->jitter[1]},
                              o->sampler == MULTUM_RENDER_REFERENCE ? REFERENCE_SAMPLES : 1,
                              frame->depth};
    const bool done = mt_rasterize(call, &pass, target);
    mt_release(call, vertices);
    mt_release(call, items);
    mt_release(call, draws);
    if (seconds)
        *seconds += mt_seconds() - start;
    return done;
}

multum_status multum_camera_matrix(multum_context *context, const multum_scene *scene,
                                   const multum_render_options *options, float matrix[4][4],
                                   float eye[3]) {
    mt_call call;
    mt_frame frame;
    if (mt_begin(&call, context) &&
        mt_require(&call, matrix && eye, "a matrix and a position to fill") &&
        mt_plan_frame(&call, scene, options, &frame)) {
        const mt_camera camera = mt_place_camera(scene, &frame.options.camera, frame.options.width,
                                                 frame.options.height);
        for (int i = 0; i < 16; i++)
            matrix[i / 4][i % 4] = (float)camera.to_clip[i / 4][i % 4];
        for (int i = 0; i < 3; i++)
            eye[i] = (float)camera.eye[i];
    }
    return mt_end(&call);
}
