/* The sampler, the rasteriser and the renderer. */
#include "hashes.h"

#include <math.h>
#include <stdlib.h>

enum { LOOKUPS = 500, ARRAYS = 11, TRIANGLES = 40, VARYINGS = 4 };

/* A multiple of 1/4096 of `reach`, to either side of 0. */
static float random_offset(uint32_t *state, float reach) {
    return (float)((int)(next_random(state) % 8193) - 4096) * reach / 4096;
}

/* Every level is a picture of its own, tall enough to fill all its layers, faces and slices. */
static multum_sampled *make_sampled(run *r, picture kind, multum_texture shape) {
    const multum_image one = make_picture(kind, 1, 1);
    shape.format = one.format;
    free((void *)one.texels);
    must(r, multum_texture_layout(&r->context, &shape));
    for (multum_level *l = shape.levels; l < shape.levels + shape.level_count; l++)
        l->data =
            (void *)make_picture(kind, l->width, l->height * l->depth * shape.layers * shape.faces)
                .texels;
    const multum_sampled_options options = {shape.depth * shape.layers * shape.faces == 1};
    multum_sampled *sampled;
    must(r, multum_sampled_create(&r->context, &shape, &options, &sampled));
    for (uint32_t i = 0; i < shape.level_count; i++)
        free(shape.levels[i].data);
    return sampled;
}

static void add_lookups(run *r, const multum_sampled *texture, const multum_sampler *sampler,
                        bool wild) {
    static const float odd[] = {NAN, -NAN, INFINITY, -INFINITY, 3e38F, -1e10F, 1e-40F, 0};
    float in[ARRAYS][LOOKUPS], out[4][LOOKUPS];
    uint32_t state = 1;
    for (int a = 0; a < ARRAYS; a++)
        for (int i = 0; i < LOOKUPS; i++)
            in[a][i] = wild && next_random(&state) % 8 == 0
                           ? odd[next_random(&state) % COUNT(odd)]
                           : random_offset(
                                 &state, a < 5 ? 3 : 0.5F / (float)(1 << (i + a / 8 * i / 8) % 8));
    const multum_lookups ways[] = {{LOOKUPS, {in[0], in[1], in[2], in[3]}, .lod = in[4]},
                                   {LOOKUPS,
                                    {in[0], in[1], in[2], in[3]},
                                    NULL,
                                    {in[5], in[6], in[7]},
                                    {in[8], in[9], in[10]}},
                                   {LOOKUPS, {in[5], in[6], in[7], in[3]}, .quads = true}};
    for (size_t i = 0; i < COUNT(ways); i++) {
        multum_sample_batch(texture, sampler, &ways[i],
                            (float *[]){out[0], out[1], out[2], out[3]});
        add_bytes(r, out, sizeof out);
    }
    for (int i = 0; i < 50; i++) {
        const multum_lookup lookup = {{in[0][i], in[1][i], in[2][i], in[3][i]},
                                      i % 2,
                                      in[4][i],
                                      {in[5][i], in[6][i], in[7][i]},
                                      {in[8][i], in[9][i], in[10][i]}};
        float rgba[4];
        multum_sample(texture, sampler, &lookup, rgba);
        add_bytes(r, rgba, sizeof rgba);
        const multum_footprint footprint = multum_query(texture, sampler, &lookup);
        if (!wild)
            add_bytes(r, &footprint, sizeof footprint);
    }
}

static void hash_sampler(run *r, const char *name, picture kind, multum_texture shape) {
    static const multum_sampler samplers[] = {
        {.wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}},
        {.mag = MULTUM_TEXEL_NEAREST, .min = MULTUM_TEXEL_NEAREST, .mip = MULTUM_LEVEL_NEAREST},
        {.wrap = {MULTUM_WRAP_BORDER, MULTUM_WRAP_MIRROR}, .border = {1, 0.5F}, .lod_bias = 0.5F},
        {MULTUM_METHOD_ANISOTROPIC, .wrap = {MULTUM_WRAP_MIRROR, MULTUM_WRAP_REPEAT}},
        {MULTUM_METHOD_EWA, .max_anisotropy = 8, .wrap = {MULTUM_WRAP_REPEAT}},
        {MULTUM_METHOD_RIPMAP, .wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}}};
    multum_sampled *texture = make_sampled(r, kind, shape);
    for (int wild = 0; wild < 2; wild++) {
        for (size_t i = 0; i < COUNT(samplers); i++)
            add_lookups(r, texture, &samplers[i], wild);
        end_case(r, wild ? "sample, with wild coordinates," : "sample", name);
    }
    multum_sampled_free(texture);
}

static void shade(void *texture, const multum_fragments *f) {
    const multum_lookups lookups = {f->count, {f->varyings[0], f->varyings[1]}, .quads = true};
    multum_sample_batch(texture, &(multum_sampler){MULTUM_METHOD_ANISOTROPIC}, &lookups, f->rgba);
}

/* Some triangles cross the frame's edges, and the near and far planes. */
static void hash_raster(run *r, const char *name, multum_format format, uint32_t samples) {
    enum { WIDTH = 150, HEIGHT = 90 };
    static float depth[WIDTH * HEIGHT];
    float vertices[2][3 * TRIANGLES][4 + VARYINGS];
    uint32_t state = 2;
    for (int i = 0; i < 2 * 3 * TRIANGLES; i++)
        for (int c = 0; c < 4 + VARYINGS; c++)
            vertices[i % 2][i / 2][c] = random_offset(&state, c < 2 ? 2 : 1) + (c < 2    ? 0.0F
                                                                                : c == 3 ? 0.875F
                                                                                         : 0.5F);
    multum_sampled *texture = make_sampled(r, SPRITE, (multum_texture){.width = 64, .height = 32});
    const multum_draw draws[] = {
        {vertices[0][0], 3 * TRIANGLES, 0, VARYINGS, NULL, TRIANGLES, .cull = MULTUM_CULL_BACK},
        {vertices[1][0], 3 * TRIANGLES, 0, VARYINGS, NULL, TRIANGLES / 4, shade, texture,
         .blend = true}};
    const multum_pass pass = {draws, COUNT(draws), {0, 0.25F, 0.5F, 1}, {0}, samples, depth};
    multum_texture target = {format, WIDTH, HEIGHT, .level_count = 1,
                             .srgb = format == MULTUM_FORMAT_RGBA8};
    must(r, multum_texture_allocate(&r->context, &target));
    must(r, multum_rasterize(&r->context, &pass, &target));
    add_texture(r, &target);
    add_bytes(r, depth, sizeof depth);
    end_case(r, "rasterize", name);
    multum_texture_free(&target);
    multum_sampled_free(texture);
}

static void hash_render(run *r) {
    const multum_texture shape = {.width = 64, .height = 64};
    multum_sampled *color = make_sampled(r, PHOTO, shape);
    multum_sampled *bumps = make_sampled(r, BUMPS, shape);
    const multum_sampler repeat = {.wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}};
    const multum_material material = {{1, 1, 1, 1},    0.5F,       0.25F, {color, repeat},
                                      {bumps, repeat}, .lit = true};
    multum_vertex corners[4];
    for (int i = 0; i < 4; i++) {
        const float x = i & 1 ? 16 : -16;
        const float z = i & 2 ? 16 : -16;
        corners[i] = (multum_vertex){{x / 2, z / 2}, {1, 1, 1, 1}, {x, 0, z}, {0, 1, 0}};
    }
    const multum_mesh mesh = {corners, 4, (const uint32_t[]){0, 2, 1, 1, 2, 3}, 2, &material};
    const multum_scene scene = {MULTUM_SCENE_MODEL, &mesh, 1};
    for (multum_render_sampler s = MULTUM_RENDER_NEAREST; s <= MULTUM_RENDER_EWA; s++) {
        multum_texture frame;
        must(r,
             multum_render(&r->context, &scene, &(multum_render_options){96, 54, s}, &frame, NULL));
        add_texture(r, &frame);
        end_case(r, "render", multum_render_sampler_name(s));
        multum_texture_free(&frame);
    }
    multum_sampled_free(color);
    multum_sampled_free(bumps);
}

void hash_drawings(run *r) {
    hash_sampler(r, "srgb", SPRITE, (multum_texture){.width = 64, .height = 32, .srgb = true});
    hash_sampler(r, "grey", GREY, (multum_texture){.width = 37, .height = 50});
    hash_sampler(r, "floats", SKY, (multum_texture){.width = 40, .height = 24});
    hash_sampler(r, "array", DEEP, (multum_texture){.width = 20, .height = 16, .layers = 3});
    hash_sampler(r, "cube", PHOTO, (multum_texture){.width = 16, .height = 16, .faces = 6});
    hash_sampler(r, "volume", PHOTO, (multum_texture){.width = 16, .height = 12, .depth = 8});
    hash_raster(r, "srgb", MULTUM_FORMAT_RGBA8, 0);
    hash_raster(r, "floats", MULTUM_FORMAT_RGBA32F, 0);
    hash_raster(r, "supersampled", MULTUM_FORMAT_RGBA16F, 8);
    hash_render(r);
}
