/* The same textures through Mesa's software driver. */
#include "mesa.h"
#include "support.h"

enum { SIDE = 64, PIXELS = SIDE * SIDE };

static int start_mesa(void **state) {
    *state = (void *)mesa_start();
    return 0;
}

/* Whether a nearest lookup lies within rounding of a texel's edge on any level. */
static bool is_tie(const multum_texture *t, const float at[2]) {
    for (uint32_t i = 0; i < t->level_count; i++)
        if (fabs(remainder(at[0] * (float)t->levels[i].width, 1)) < 0.01 ||
            fabs(remainder(at[1] * (float)t->levels[i].height, 1)) < 0.01)
            return true;
    return false;
}

static void compare(const multum_texture *t, const multum_sampled *sampled, GLuint program,
                    const multum_sampler *sampler, float lod) {
    const float mapping[4] = {0.0531F, 0.0497F, -1.213F, -1.107F};
    const float triangle[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    const multum_draw draw = {triangle[0], 3, 0, 0, (const uint32_t[]){0, 1, 2}, 1};
    uint8_t theirs[PIXELS][4];
    mesa_uniform(program, 0, mapping);
    mesa_uniform(program, 1, (float[4]){lod});
    mesa_draw(mesa_geometry(&draw), &draw);
    mesa_read(SIDE, SIDE, theirs[0]);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const multum_lookup lookup = {{((float)x + 0.5F) * mapping[0] + mapping[2],
                                           ((float)y + 0.5F) * mapping[1] + mapping[3]},
                                          .lod = lod};
            if ((sampler->min || sampler->mag) && is_tie(t, lookup.at))
                continue;
            float ours[4];
            multum_sample(sampled, sampler, &lookup, ours);
            for (int c = 0; c < 4; c++)
                assert_near(roundf(255 * ours[c]), theirs[y * SIDE + x][c], 2);
        }
    }
}

static void explicit_lods_agree_in_every_filter_and_wrap(void **state) {
    if (!*state)
        fail_msg("Mesa's EGL could not be started; `make test` installs it");
    seed(1);
    mesa_target(SIDE, SIDE, false);
    const GLuint program =
        mesa_program("color = textureLod(t0, gl_FragCoord.xy * u[0].xy + u[0].zw, u[1].x);");
    for (int kind = 0; kind < 2; kind++) {
        multum_texture source = noise(MULTUM_FORMAT_RGBA8, kind ? 23 : 32, kind ? 13 : 16, false);
        multum_texture t = bake_texture(
            &source, (multum_bake_options){kind ? MULTUM_ROLE_DATA : MULTUM_ROLE_COLOR});
        multum_sampled *sampled;
        assert_done(multum_sampled_create(&context, &t, NULL, &sampled));
        const GLuint name = mesa_texture(&t);
        static const multum_sampler filters[] = {
            {.mag = MULTUM_TEXEL_NEAREST, .min = MULTUM_TEXEL_NEAREST, .mip = MULTUM_LEVEL_NEAREST},
            {.mip = MULTUM_LEVEL_NEAREST},
            {0},
            {.mag = MULTUM_TEXEL_NEAREST}};
        for (size_t i = 0; i < 4 * COUNT(filters); i++) {
            multum_sampler sampler = filters[i / 4];
            sampler.wrap[0] = i % 4;
            sampler.wrap[1] = (i + (size_t)kind) % 4;
            memcpy(sampler.border, (float[]){0.2F, 0.4F, 0.6F, 0.8F}, sizeof sampler.border);
            mesa_bind(0, name, &sampler);
            static const float lods[] = {-1, 0, 0.3F, 1, 1.7F, 3.4F, 9};
            for (size_t k = 0; k < COUNT(lods); k++)
                compare(&t, sampled, program, &sampler, lods[k]);
        }
        multum_sampled_free(sampled);
        multum_texture_free(&source);
        multum_texture_free(&t);
    }
}

enum { WIDTH = 192, HEIGHT = 108 };

static double psnr(const uint8_t *picture, const multum_texture *reference) {
    double sum = 0;
    for (size_t i = 0; i < reference->levels[0].size; i++)
        sum += pow(picture[i] - ((const uint8_t *)reference->levels[0].data)[i], 2);
    return 10 * log10(255.0 * 255 * 3 * WIDTH * HEIGHT / sum);
}

static double mesa_floor_psnr(const multum_scene *scene, const multum_render_options *options,
                              const multum_texture *baked, const multum_texture *reference) {
    float matrix[4][4], eye[3];
    assert_done(multum_camera_matrix(&context, scene, options, matrix, eye));
    const multum_mesh *floor = scene->meshes;
    float(*vertices)[6] = malloc(floor->vertex_count * sizeof *vertices);
    for (size_t i = 0; i < floor->vertex_count; i++) {
        const float *p = floor->vertices[i].position;
        for (int k = 0; k < 6; k++)
            vertices[i][k] = k < 4 ? (float)((double)matrix[k][0] * p[0] +
                                             (double)matrix[k][2] * p[2] + matrix[k][3])
                                   : floor->vertices[i].uv[k - 4];
    }
    const multum_draw draw = {vertices[0], floor->vertex_count, 0,
                              2,           floor->indices,      floor->triangle_count};
    static uint8_t picture[WIDTH * HEIGHT * 4];
    mesa_target(WIDTH, HEIGHT, true);
    mesa_program("color = texture(t0, v0.xy);");
    mesa_bind(0, mesa_texture(baked), &floor->material->color_map.sampler);
    glClearColor(0.32F, 0.42F, 0.55F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    mesa_draw(mesa_geometry(&draw), &draw);
    mesa_read(WIDTH, HEIGHT, picture);
    free(vertices);
    return psnr(picture, reference);
}

static void on_the_floor_each_sampler_is_closer_than_the_last_and_ours_than_mesas(void **state) {
    assert_non_null(*state);
    seed(2);
    int behind = 0;
    for (int kind = 0; kind < 4; kind++) {
        static uint8_t texels[256 * 256][3];
        for (int i = 0; i < 256 * 256 * 3; i++) {
            const int x = i / 3 % 256, y = i / 3 / 256, cell = kind == 1 ? 4 : 32;
            texels[i / 3][i % 3] = kind == 2 ? (uint8_t)(y % 16 < 3 ? 230 : random_below(150))
                                   : (x / cell + y / cell) % 2 ? 255
                                                               : 0;
        }
        multum_texture baked = bake(texels, MULTUM_FORMAT_RGB8, 256, 256,
                                    (multum_bake_options){.filter = kind == 3 ? MULTUM_FILTER_BOX
                                                                              : MULTUM_FILTER_AUTO,
                                                          .wrap_u = MULTUM_WRAP_REPEAT,
                                                          .wrap_v = MULTUM_WRAP_REPEAT}),
                       reference, picture;
        multum_scene scene = scene_of(&baked, (multum_scene_options){0});
        multum_render_options options = {WIDTH, HEIGHT, MULTUM_RENDER_REFERENCE,
                                         .camera = {.yaw = 17 * (float)(kind % 3)}};
        assert_done(multum_render(&context, &scene, &options, &reference, NULL));
        const multum_render_sampler order[] = {MULTUM_RENDER_BILINEAR, MULTUM_RENDER_TRILINEAR,
                                               MULTUM_RENDER_ANISO, MULTUM_RENDER_EWA};
        double scores[COUNT(order)];
        for (size_t i = 0; i < COUNT(order); i++) {
            options.sampler = order[i];
            assert_done(multum_render(&context, &scene, &options, &picture, NULL));
            scores[i] = psnr(picture.levels[0].data, &reference);
            multum_texture_free(&picture);
        }
        const double theirs = mesa_floor_psnr(&scene, &options, &baked, &reference);
        print_message("no mips %.1f, trilinear %.1f, 16x %.1f, EWA %.1f; Mesa's 16x %.1f dB\n",
                      scores[0], scores[1], scores[2], scores[3], theirs);
        assert_true(scores[0] < scores[1] && scores[1] < scores[2] && scores[2] < scores[3]);
        assert_true(theirs > scores[0]);
        behind += theirs > scores[2];
        multum_scene_free(&scene);
        multum_texture_free(&baked);
        multum_texture_free(&reference);
    }
    assert_int_equal(behind, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        T(explicit_lods_agree_in_every_filter_and_wrap),
        T(on_the_floor_each_sampler_is_closer_than_the_last_and_ours_than_mesas)};
    return cmocka_run_group_tests(tests, start_mesa, NULL) != 0;
}
