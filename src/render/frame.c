/* Draws one picture of a scene. It places the camera, transforms each mesh to clip space, sorts the
 * meshes, and hands them to the rasteriser (raster.c) with the shader of shade_kernels.c. */
#include "render/frame.h"

#include "base/machine.h"
#include "base/memory.h"
#include "render/raster.h"
#include "render/shade_kernels.h"
#include "sample/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCE_SAMPLES = 16384, DEFAULT_WIDTH = 1280, DEFAULT_PANEL_WIDTH = 480 };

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

bool mt_plan_frame(mt_call *call, const multum_scene *scene, const multum_render_options *given,
                   mt_frame *frame) {
    if (!mt_require(call, scene && scene->meshes && scene->mesh_count, "a scene with a mesh"))
        return false;
    *frame = (mt_frame){.scene = scene};
    if (given)
        frame->options = *given;
    multum_render_options *options = &frame->options;
    if (!options->width && !options->height) {
        options->width = options->view == MULTUM_VIEW_SHEET ? DEFAULT_PANEL_WIDTH : DEFAULT_WIDTH;
        options->height = options->width * 9 / 16;
    }
    if (!multum_render_sampler_name(options->sampler) ||
        (unsigned)options->view > MULTUM_VIEW_SHEET ||
        (unsigned)options->shading > MULTUM_SHADING_GGX ||
        !(options->strength >= 0 && options->strength <= 1) || !isfinite(options->lod_bias))
        return MT_FAIL(call, ARGUMENT,
                       "a render option is out of range; start from zeroed options");
    if (options->probe &&
        (options->probe_x >= options->width || options->probe_y >= options->height))
        return MT_FAIL(call, ARGUMENT, "the probe at %u,%u is outside the %ux%u picture",
                       options->probe_x, options->probe_y, options->width, options->height);
    return mt_check_sides(call, options->width, options->height) &&
           mt_check_frame_size(call, options->width, options->height) &&
           mt_check_camera(call, scene, &options->camera) &&
           check_meshes(call, scene,
                        options->sampler == MULTUM_RENDER_RIPMAP ||
                            options->view == MULTUM_VIEW_SHEET);
}

mt_frame mt_reference_frame(const mt_frame *frame) {
    const multum_render_options *options = &frame->options;
    return (mt_frame){.scene = frame->scene,
                      .options = {.width = options->width,
                                  .height = options->height,
                                  .sampler = MULTUM_RENDER_REFERENCE,
                                  .shading = options->shading,
                                  .camera = options->camera}};
}

bool mt_allocate_picture(mt_call *call, uint32_t width, uint32_t height, multum_format format,
                         multum_texture *picture) {
    *picture = (multum_texture){.format = format,
                                .width = width,
                                .height = height,
                                .level_count = 1,
                                .srgb = format == MULTUM_FORMAT_RGBA8};
    return mt_layout(call, picture) && mt_allocate_levels(call, picture, 0);
}

static multum_method method_of(multum_render_sampler sampler) {
    switch (sampler) {
    case MULTUM_RENDER_ANISO: return MULTUM_METHOD_ANISOTROPIC;
    case MULTUM_RENDER_EWA: return MULTUM_METHOD_EWA;
    case MULTUM_RENDER_RIPMAP: return MULTUM_METHOD_RIPMAP;
    default: return MULTUM_METHOD_ISOTROPIC;
    }
}

/* Applies the options to a map's sampler. The map keeps its wrap modes, and also its magnification
 * filter unless the options ask for nearest or bilinear. */
static void override_sampler(const multum_render_options *options, multum_sampler *sampler) {
    sampler->lod_bias += options->lod_bias;
    if (options->max_anisotropy)
        sampler->max_anisotropy = options->max_anisotropy;
    if (options->sampler == MULTUM_RENDER_OWN)
        return;
    if (options->sampler == MULTUM_RENDER_NEAREST)
        sampler->mag = MULTUM_TEXEL_NEAREST;
    if (options->sampler == MULTUM_RENDER_BILINEAR)
        sampler->mag = MULTUM_TEXEL_LINEAR;
    const bool level_0_only =
        options->sampler <= MULTUM_RENDER_BILINEAR || options->sampler == MULTUM_RENDER_REFERENCE;
    sampler->min = level_0_only ? sampler->mag : MULTUM_TEXEL_LINEAR;
    sampler->mip = level_0_only ? MULTUM_LEVEL_NONE : MULTUM_LEVEL_LINEAR;
    sampler->method = method_of(options->sampler);
}

typedef struct prepared_mesh {
    const multum_mesh *mesh;
    double order; /* opaque meshes come first, then blended ones from far to near */
    mt_shading shading;
    float *vertices; /* each is a position in clip space, and then the varyings */
} prepared_mesh;

/* Meshes of equal order keep the scene's order. */
static int compare_order(const void *left, const void *right) {
    const prepared_mesh *a = left;
    const prepared_mesh *b = right;
    if (a->order != b->order)
        return (a->order > b->order) - (a->order < b->order);
    return (a->mesh > b->mesh) - (a->mesh < b->mesh);
}

static size_t floats_per_vertex(const multum_mesh *mesh) {
    return 4 + (mesh->map_uvs ? MT_ALL_VARYINGS : MT_VARYINGS);
}

static mt_shading plan_shading(const multum_render_options *options, const mt_camera *camera,
                               const multum_mesh *mesh) {
    mt_shading shading = {.material = *mesh->material,
                          .has_map_uvs = mesh->map_uvs,
                          .view = options->view,
                          .strength = options->strength > 0 ? options->strength : 0.5F};
    if (options->shading)
        shading.material.lit = options->shading == MULTUM_SHADING_GGX;
    override_sampler(options, &shading.material.color_map.sampler);
    override_sampler(options, &shading.material.normal_map.sampler);
    override_sampler(options, &shading.material.roughness_map.sampler);
    for (int i = 0; i < 3; i++) {
        shading.eye[i] = (float)camera->eye[i];
        shading.sun[i] = (float)camera->sun[i];
    }
    return shading;
}

/* Writes the vertices, and finds the mesh's order and whether it has vertex colours. */
static void transform_vertices(const mt_camera *camera, prepared_mesh *prepared) {
    const multum_mesh *mesh = prepared->mesh;
    double depth_sum = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const multum_vertex *vertex = &mesh->vertices[v];
        float *out = prepared->vertices + v * floats_per_vertex(mesh);
        double clip[4];
        mt_to_clip(camera,
                   (double[]){vertex->position[0], vertex->position[1], vertex->position[2]}, clip);
        for (int i = 0; i < 4; i++) {
            out[i] = (float)clip[i];
            prepared->shading.has_vertex_colors |= vertex->color[i] != 1;
        }
        memcpy(out + 4, vertex, sizeof *vertex);
        if (mesh->map_uvs)
            memcpy(out + 4 + MT_NORMAL_UV, &mesh->map_uvs[v], sizeof *mesh->map_uvs);
        depth_sum += isfinite(clip[3]) ? clip[3] : 0;
    }
    const double mean_depth = depth_sum / ((double)mesh->vertex_count + 1e-9); /* 0 if empty */
    prepared->order = mesh->material->opacity == MULTUM_OPACITY_BLEND ? -mean_depth : -INFINITY;
}

/* Only as many varyings are interpolated as the shader will read. */
static uint32_t count_varyings(const mt_shading *shading) {
    const multum_material *material = &shading->material;
    const multum_sampled *maps[] = {material->color_map.texture, material->normal_map.texture,
                                    material->roughness_map.texture};
    bool needs_position = material->lit;
    for (size_t i = 0; i < MT_COUNT(maps); i++)
        needs_position |= maps[i] && maps[i]->kind != MT_FLAT;
    if (shading->has_map_uvs)
        return MT_ALL_VARYINGS;
    if (needs_position)
        return MT_VARYINGS;
    return shading->has_vertex_colors ? MT_COLOR + 4 : MT_UV + 2;
}

static multum_draw make_draw(mt_call *call, const mt_frame *frame, prepared_mesh *prepared) {
    const multum_mesh *mesh = prepared->mesh;
    const bool blend = mesh->material->opacity == MULTUM_OPACITY_BLEND;
    /* The floor and the sphere cannot overlap themselves, and TAA needs their depth. */
    const bool is_model =
        frame->scene->kind != MULTUM_SCENE_FLOOR && frame->scene->kind != MULTUM_SCENE_SPHERE;
    return (multum_draw){.vertices = prepared->vertices,
                         .vertex_count = mesh->vertex_count,
                         .stride = floats_per_vertex(mesh),
                         .varying_count = count_varyings(&prepared->shading),
                         .indices = mesh->indices,
                         .triangle_count = mesh->triangle_count,
                         .shader = MT_KERNELS(mt_shade_kernels, call->cpu)->shade,
                         .user = &prepared->shading,
                         .cull = mesh->material->double_sided ? MULTUM_CULL_NONE : MULTUM_CULL_BACK,
                         .affine = frame->options.affine,
                         .blend = blend,
                         .keep_depth = blend && is_model};
}

bool mt_draw_frame(mt_call *call, const mt_frame *frame, const multum_texture *target,
                   double *seconds) {
    const double start = mt_seconds();
    const multum_render_options *options = &frame->options;
    const multum_mesh *meshes = frame->scene->meshes;
    const size_t count = frame->scene->mesh_count;
    const mt_camera camera =
        mt_place_camera(frame->scene, &options->camera, options->width, options->height);
    mt_probed_pixel probe = {.x = (float)options->probe_x + 0.5F,
                             .y = (float)options->probe_y + 0.5F,
                             .depth = INFINITY,
                             .report = frame->report};
    prepared_mesh *prepared = mt_allocate(call, count * sizeof *prepared);
    multum_draw *draws = mt_allocate(call, count * sizeof *draws);
    uint64_t floats = 0;
    for (size_t i = 0; i < count; i++)
        floats += (uint64_t)meshes[i].vertex_count * floats_per_vertex(&meshes[i]);
    float *vertices = mt_allocate(call, floats * sizeof *vertices);
    if (!prepared || !draws || !vertices)
        return false;

    float *next = vertices;
    for (size_t i = 0; i < count; i++) {
        prepared[i] = (prepared_mesh){.mesh = &meshes[i],
                                      .shading = plan_shading(options, &camera, &meshes[i]),
                                      .vertices = next};
        if (options->probe && frame->report)
            prepared[i].shading.probe = &probe;
        transform_vertices(&camera, &prepared[i]);
        next += meshes[i].vertex_count * floats_per_vertex(&meshes[i]);
    }
    qsort(prepared, count, sizeof *prepared, compare_order);
    for (size_t i = 0; i < count; i++)
        draws[i] = make_draw(call, frame, &prepared[i]);

    const multum_pass pass = {
        .draws = draws,
        .draw_count = count,
        .clear = {0.32F, 0.42F, 0.55F, 1}, /* the sky */
        .jitter = {frame->jitter[0], frame->jitter[1]},
        .max_samples = options->sampler == MULTUM_RENDER_REFERENCE ? REFERENCE_SAMPLES : 1,
        .depth = frame->depth};
    const bool done = mt_rasterize(call, &pass, target);
    mt_release(call, vertices);
    mt_release(call, prepared);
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
