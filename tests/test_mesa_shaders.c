/* The GLSL of shaders/, run by Mesa, against our rasteriser, sampler and bakes. */
#include "mesa.h"
#include "ramp.h"
#include "support.h"

enum { SIDE = 96, PIXELS = SIDE * SIDE };
static uint8_t theirs[PIXELS][4], ours[PIXELS][4];

static int start_mesa(void **state) {
    (void)state;
    return !mesa_start();
}

static void draw_with_mesa(const char *file, const char *body, const multum_draw *draw,
                           const float uniform[4], bool srgb) {
    char path[4096], functions[8192] = "";
    snprintf(path, sizeof path, "%s/%s", SHADER_FOLDER, file);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    assert_in_range(fread(functions, 1, sizeof functions - 1, stream), 1, sizeof functions - 2);
    fclose(stream);
    mesa_target(SIDE, SIDE, srgb);
    glClear(GL_COLOR_BUFFER_BIT);
    mesa_uniform(mesa_program_using(functions, body), 0, uniform);
    mesa_draw(mesa_geometry(draw), draw);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    mesa_read(SIDE, SIDE, theirs[0]);
}

static void draw_ourselves(const multum_draw *draw) {
    multum_texture target = {MULTUM_FORMAT_RGBA8, SIDE, SIDE, .level_count = 1};
    assert_done(multum_texture_layout(&context, &target));
    target.levels[0].data = ours;
    assert_done(multum_rasterize(&context, &(multum_pass){draw, 1}, &target));
}

/* Also demands that our channel spans `spread` steps, so that two blank pictures do not agree. */
static void assert_channel_agrees(int channel, int tolerance, int spread) {
    int low = 255, high = 0;
    for (int i = 0; i < PIXELS; i++) {
        const int value = ours[i][channel];
        assert_near(theirs[i][channel], value, tolerance);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    assert_in_range(high - low, spread, 255);
}

/* Twenty steps of 8 bits per level, from -3. */
#define GLSL_LOD(call) "color = vec4((" call " + 3.0) * 20.0 / 255.0);"

/* A volume or a cube is looked up at (u, v, 6 - u / 2), which on the ramp crosses faces. */
static void shade_with_lod(void *user, const multum_fragments *f) {
    const multum_map *map = user;
    const multum_texture *shape = multum_sampled_shape(map->texture);
    for (size_t i = 0; i < f->count; i++) {
        multum_lookup lookup = {.has_derivatives = true};
        for (int c = 0; c < 2; c++) {
            const float *v = f->varyings[c];
            lookup.at[c] = v[i];
            lookup.ddx[c] = v[i | 1] - v[i & ~(size_t)1];
            lookup.ddy[c] = v[i | 2] - v[i & ~(size_t)2];
        }
        if (shape->faces > 1 || shape->depth > 1) {
            lookup.at[2] = 6 - lookup.at[0] / 2;
            lookup.ddx[2] = -lookup.ddx[0] / 2;
            lookup.ddy[2] = -lookup.ddy[0] / 2;
        }
        for (int c = 0; c < 4; c++)
            f->rgba[c][i] = (multum_query(map->texture, &map->sampler, &lookup).lod + 3) * 20 / 255;
    }
}

static multum_texture blank(multum_texture shape) {
    shape.format = MULTUM_FORMAT_R8;
    assert_done(multum_texture_allocate(&context, &shape));
    for (uint32_t i = 0; i < shape.level_count; i++)
        memset(shape.levels[i].data, 0, shape.levels[i].size);
    return shape;
}

TEST(the_lod_is_our_samplers_for_pictures_volumes_and_cubes) {
    static const struct {
        multum_texture shape;
        const char *body;
    } cases[] = {{{.width = 256, .height = 64}, GLSL_LOD("multumLod(v0.xy, u[0].xy, u[0].w)")},
                 {{.width = 64, .height = 32, .depth = 128},
                  GLSL_LOD("multumLodVolume(vec3(v0.xy, 6.0 - v0.x / 2.0), u[0].xyz, u[0].w)")},
                 {{.width = 512, .height = 512, .faces = 6},
                  GLSL_LOD("multumLodCube(vec3(v0.xy, 6.0 - v0.x / 2.0), u[0].x, u[0].w)")}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        multum_texture t = blank(cases[i].shape);
        multum_sampled *sampled;
        assert_done(multum_sampled_create(&context, &t, NULL, &sampled));
        for (uint32_t most = 1; most <= 16; most *= 4) {
            multum_map map = {sampled,
                              {most > 1 ? MULTUM_METHOD_ANISOTROPIC : MULTUM_METHOD_ISOTROPIC,
                               .max_anisotropy = most, .min_lod = -3}};
            float vertices[4][6];
            multum_draw draw = ramp_draw(vertices, 16, 0.8F, 0.6F, &map);
            draw.shader = shade_with_lod;
            draw_ourselves(&draw);
            draw_with_mesa("multum_lod.glsl", cases[i].body, &draw,
                           (float[]){(float)t.width, (float)t.height, (float)t.depth, (float)most},
                           false);
            assert_channel_agrees(0, 1, 40);
        }
        multum_sampled_free(sampled);
        multum_texture_free(&t);
    }
}

TEST(each_band_has_the_colour_that_our_renderer_gives_it) {
    multum_texture t = blank((multum_texture){.width = MULTUM_MAX_SIDE, .height = 1}), picture;
    multum_scene scene = scene_of(&t, (multum_scene_options){0});
    float vertices[4][6];
    const multum_draw draw = ramp_draw(vertices, 1, 1, 0, NULL);
    draw_with_mesa("multum_lod.glsl",
                   "color = vec4(multumLodColor(gl_FragCoord.x - 1.0, u[0].x), 1.0);", &draw,
                   (float[4]){15}, true);
    multum_render_options options = {8,
                                     8,
                                     MULTUM_RENDER_TRILINEAR,
                                     .camera = {.height = 0.125F, .has_pitch = true, .pitch = 90},
                                     .view = MULTUM_VIEW_LOD,
                                     .strength = 1,
                                     .probe = true};
    multum_render_report report;
    assert_done(multum_render(&context, &scene, &options, &picture, &report));
    multum_texture_free(&picture);
    for (int band = -1; band <= 16; band++) {
        options.lod_bias = (float)band + 0.5F - report.probe.lod;
        assert_done(multum_render(&context, &scene, &options, &picture, NULL));
        for (int c = 0; c < 3; c++)
            assert_near(theirs[band + 1][c], sample_at(&picture, 0, 0, 0, c), 1);
        multum_texture_free(&picture);
    }
    multum_scene_free(&scene);
    multum_texture_free(&t);
}

/* Bumps that grow steeper from left to right. */
static multum_texture bumps(void) {
    multum_texture t = noise(MULTUM_FORMAT_RGBA8, 64, 64, false);
    uint8_t(*texels)[4] = t.levels[0].data;
    for (int i = 0; i < 64 * 64; i++) {
        const double reach = 0.3 + (i % 64) / 64.0, x = (random_unit() - 0.5) * reach,
                     y = (random_unit() - 0.5) * reach, n[4] = {x, y, sqrt(1 - x * x - y * y), 1};
        for (int c = 0; c < 4; c++)
            texels[i][c] = (uint8_t)lround(127.5 + 127.5 * n[c]);
    }
    return t;
}

/* Draws `baked` with `body` through Mesa, and `expected` as it is with our rasteriser. Lookups are
 * nearest, and shifted to keep texels' edges off pixels' centres. */
static void draw_level(const char *file, const char *body, const multum_texture *baked,
                       const multum_texture *expected, float level) {
    multum_sampled *sampled;
    assert_done(multum_sampled_create(&context, expected, NULL, &sampled));
    multum_map map = {sampled,
                      {.mag = MULTUM_TEXEL_NEAREST,
                       .min = MULTUM_TEXEL_NEAREST,
                       .mip = MULTUM_LEVEL_NEAREST,
                       .min_lod = level,
                       .max_lod = level + 0.1F}};
    float vertices[4][6];
    const multum_draw draw = ramp_draw(vertices, 1, 1, 0, &map);
    for (int i = 0; i < 4; i++) {
        vertices[i][4] = i % 2 ? 1.001F : 0.001F;
        vertices[i][5] = i / 2 ? 1.001F : 0.001F;
    }
    draw_ourselves(&draw);
    mesa_bind(0, mesa_texture(baked), &map.sampler);
    draw_with_mesa(file, body, &draw, (float[4]){level}, false);
    multum_sampled_free(sampled);
}

TEST(two_channels_give_the_normal_that_three_hold) {
    static const char *const bodies[] = {
        "color = vec4(multumNormalFromXY(textureLod(t0, v0.xy, u[0].x).rg), 1.0) * 0.5 + 0.5;",
        "color = vec4(multumNormalFromXYZ(textureLod(t0, v0.xy, u[0].x).rgb * 0.5 + 0.25), 1.0) * "
        "0.5 + 0.5;"};
    seed(3);
    multum_texture source = bumps(),
                   baked = bake_texture(&source, (multum_bake_options){MULTUM_ROLE_NORMAL});
    for (int i = 0; i < 4; i++) {
        draw_level("multum_normal.glsl", bodies[i / 2], &baked, &baked, (float)(i % 2));
        for (int c = 0; c < 3; c++)
            assert_channel_agrees(c, 2, 8);
    }
    float vertices[4][6];
    const multum_draw draw = ramp_draw(vertices, 1, 1, 0, NULL);
    draw_with_mesa("multum_normal.glsl",
                   "color = vec4(multumNormalFromXY(u[0].xy), multumNormalFromXYZ(u[0].zzz).z);",
                   &draw, (float[4]){1, 1, 0.5F}, false);
    assert_memory_equal(theirs[0], ((uint8_t[]){180, 180, 0, 255}), 4);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

TEST(widening_at_run_time_gives_what_a_toksvig_bake_stores) {
    seed(4);
    multum_texture source = bumps(),
                   normals = bake_texture(
                       &source, (multum_bake_options){MULTUM_ROLE_NORMAL, .store_length = true});
    static uint8_t even[64 * 64];
    memset(even, 102, sizeof even);
    multum_texture widened =
        bake(even, MULTUM_FORMAT_R8, 64, 64,
             (multum_bake_options){MULTUM_ROLE_ROUGHNESS, .normal.image = image_of(&source),
                                   .widening = MULTUM_WIDENING_TOKSVIG});
    for (int level = 0; level <= 4; level++) {
        draw_level("multum_toksvig.glsl",
                   "color = vec4(multumToksvigRoughness(0.4, textureLod(t0, v0.xy, u[0].x).a));",
                   &normals, &widened, (float)level);
        assert_channel_agrees(0, 4, level ? 40 : 0); /* the length has 8 bits */
    }
    multum_texture_free(&source);
    multum_texture_free(&normals);
    multum_texture_free(&widened);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(the_lod_is_our_samplers_for_pictures_volumes_and_cubes),
                                       T(each_band_has_the_colour_that_our_renderer_gives_it),
                                       T(two_channels_give_the_normal_that_three_hold),
                                       T(widening_at_run_time_gives_what_a_toksvig_bake_stores)};
    return cmocka_run_group_tests(tests, start_mesa, NULL) != 0;
}
