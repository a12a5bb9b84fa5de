/* The rasteriser, through its public calls. */
#include "ramp.h"
#include "support.h"

static multum_texture draw_floats(uint32_t width, uint32_t height, multum_pass pass) {
    multum_texture target = {MULTUM_FORMAT_RGBA32F, width, height, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &target));
    assert_done(multum_rasterize(&context, &pass, &target));
    return target;
}

TEST(the_middle_of_an_edge_from_w_1_to_4_is_at_0_2) {
    const float vertices[4][8] = {
        {-1, -1, 0, 1, 0}, {4, -4, 0, 4, 1}, {-1, 1, 0, 1, 0}, {4, 4, 0, 4, 1}};
    for (int affine = 0; affine < 2; affine++) {
        const multum_draw draw = {vertices[0],     4, 0, 4, (const uint32_t[]){0, 1, 2, 2, 1, 3}, 2,
                                  .affine = affine};
        multum_texture t = draw_floats(101, 3, (multum_pass){&draw, 1});
        assert_near(sample_at(&t, 0, 50, 1, 0), affine ? 0.5 : 0.2, 1e-6);
        multum_texture_free(&t);
    }
}

/* Each time that it is drawn, a pixel keeps half of what it had. */
static void shade_half_black(void *user, const multum_fragments *f) {
    (void)user;
    for (size_t i = 0; i < f->count; i++) {
        f->rgba[0][i] = f->rgba[1][i] = f->rgba[2][i] = 0;
        f->rgba[3][i] = 0.5F;
    }
}

enum { CELLS = 8, CORNERS = (CELLS + 1) * (CELLS + 1) };

/* A jittered grid over the picture and beyond, with many vertices and edges exactly on pixel
 * centres. */
static void make_grid(float vertices[CORNERS][4], uint32_t indices[CELLS * CELLS][6], float reach) {
    for (uint32_t i = 0; i < CORNERS; i++) {
        const uint32_t cell[2] = {i % (CELLS + 1), i / (CELLS + 1)};
        const float w = (float)(1 << random_below(4));
        for (int axis = 0; axis < 2; axis++) {
            const float pixel = 16 * (float)cell[axis] + (float)random_below(6) - 2.5F +
                                (random_below(3) ? 0 : (float)random_unit());
            vertices[i][axis] = w * (cell[axis] == 0       ? -reach
                                     : cell[axis] == CELLS ? reach
                                                           : pixel / 64 - 1);
        }
        vertices[i][2] = w / 2;
        vertices[i][3] = w;
        if (cell[0] < CELLS && cell[1] < CELLS)
            memcpy(indices[cell[1] * CELLS + cell[0]],
                   (uint32_t[]){i, i + 1, i + CELLS + 1, i + 1, i + CELLS + 1, i + CELLS + 2},
                   sizeof indices[0]);
    }
}

TEST(a_mesh_draws_every_pixel_exactly_once) {
    seed(1);
    for (int i = 0; i < 60; i++) {
        float vertices[CORNERS][4];
        uint32_t indices[CELLS * CELLS][6];
        make_grid(vertices, indices, i % 2 ? 1 : 1.3F);
        const multum_draw draw = {
            vertices[0],   CORNERS,           0, 0, indices[0], 2 * CELLS * CELLS, shade_half_black,
            .blend = true, .keep_depth = true};
        multum_texture t =
            draw_floats(128, 128, (multum_pass){&draw, 1, {1, 1, 1, 1}, {i % 3 ? 0 : 0.25F, 0}});
        for (uint32_t at = 0; at < 128 * 128; at++)
            assert_near(sample_at(&t, 0, at, 0, 0), 0.5, 0);
        multum_texture_free(&t);
    }
}

/* A fan on the plane y = 1, around a camera that looks along z. Most of it is behind or far
 * outside. */
TEST(clipping_keeps_a_floor_whole_and_its_values_right) {
    enum { SPOKES = 13 };
    float vertices[SPOKES + 1][8];
    uint32_t indices[SPOKES][3];
    const float near = 0.01F, far = 16;
    for (uint32_t i = 0; i <= SPOKES; i++) {
        const float x = i < SPOKES ? 500 * sinf(0.483F * (float)i) : 0.3F,
                    z = i < SPOKES ? 500 * cosf(0.483F * (float)i) : 3;
        memcpy(vertices[i], (float[]){x, 1, (z - near) * far / (far - near), z, x, z, 0, 0.5F},
               sizeof vertices[i]);
        memcpy(indices[i % SPOKES], (uint32_t[]){SPOKES, i % SPOKES, (i + 1) % SPOKES},
               sizeof indices[0]);
    }
    const multum_draw draw = {vertices[0],   SPOKES + 1,        0, 4, indices[0], SPOKES,
                              .blend = true, .keep_depth = true};
    multum_texture t = draw_floats(160, 128, (multum_pass){&draw, 1});
    for (uint32_t y = 0; y < 128; y++) {
        for (uint32_t x = 0; x < 160; x++) {
            const double z = 64 / (y + 0.5 - 64), shown = z > 0 && z < far ? 0.5 : 0;
            assert_near(sample_at(&t, 0, x, y, 3), shown, 1e-6);
            assert_near(sample_at(&t, 0, x, y, 0), shown * z * ((x + 0.5) / 80 - 1), 0.01);
            assert_near(sample_at(&t, 0, x, y, 1), shown * z, 0.01);
        }
    }
    multum_texture_free(&t);
}

static void shade_by_side(void *user, const multum_fragments *f) {
    for (size_t i = 0; i < f->count; i++) {
        f->rgba[0][i] = *(float *)user;
        f->rgba[1][i] = f->front ? (float)-f->front[i] : 9;
        f->rgba[2][i] = f->x[i];
        f->rgba[3][i] = f->y[i];
        if (f->x[i] < 1 && *(float *)user == 2)
            f->covered[i] = 0;
    }
}

TEST(depth_culling_and_discards_choose_what_shows) {
    const float flat[3][4] = {{-1, -1, 0.5F, 1}, {-1, 3, 0.5F, 1}, {3, -1, 0.5F, 1}},
                sloped[3][4] = {{-1, -1, 0, 1}, {3, -1, 2, 1}, {-1, 3, 0, 1}};
    float names[] = {1, 2}, depth[4];
    for (int order = 0; order < 2; order++) {
        multum_draw draws[2];
        draws[order] = (multum_draw){flat[0], 3, 0, 0, NULL, 1, shade_by_side, &names[0]};
        draws[!order] = (multum_draw){sloped[0], 3, 0, 0, NULL, 1, shade_by_side, &names[1]};
        multum_texture t = draw_floats(4, 1, (multum_pass){draws, 2, .depth = depth});
        assert_texel(&t, 0, 0, 0, RGBA(1, 1, 0.5, 0.5));
        assert_texel(&t, 0, 1, 0, RGBA(2, 0, 1.5, 0.5));
        assert_texel(&t, 0, 2, 0, RGBA(1, 1, 2.5, 0.5));
        assert_memory_equal(depth, ((float[]){0.5F, 0.375F, 0.5F, 0.5F}), sizeof depth);
        multum_texture_free(&t);
        draws[0].cull = draws[1].cull = order ? MULTUM_CULL_BACK : MULTUM_CULL_FRONT;
        t = draw_floats(4, 1, (multum_pass){draws, 2});
        assert_texel(&t, 0, 1, 0, RGBA(order ? 1 : 2, 9, 1.5, 0.5));
        multum_texture_free(&t);
    }
}

TEST(supersampling_gives_the_area) {
    const float vertices[3][8] = {
        {-0.9F, -0.8F, 0, 1, 1}, {0.7F, -0.33F, 0, 1, 1}, {-0.2F, 0.91F, 0, 1, 1}};
    const double area = ((0.7 + 0.9) * (0.91 + 0.8) - (-0.33 + 0.8) * (-0.2 + 0.9)) / 2 / 4;
    multum_texture t = draw_floats(
        9, 7,
        (multum_pass){&(multum_draw){vertices[0], 3, 0, 4, NULL, 1}, 1, .max_samples = 1 << 14});
    assert_near(mean_of(&t, 0, 0), area, 5e-4);
    multum_texture_free(&t);
}

TEST(wild_triangles_give_one_picture_on_every_cpu_and_thread_count) {
    seed(2);
    static const float odd[] = {0, 1e-30F, 1e30F, -1e9F, INFINITY, NAN};
    float vertices[900][8];
    for (size_t i = 0; i < COUNT(vertices) * 8; i++)
        vertices[i / 8][i % 8] = i % 8 < 4 && !random_below(40)
                                     ? odd[random_below(COUNT(odd))]
                                     : (float)(i % 8 < 2 ? 2 * random_unit() - 1
                                                         : random_unit() - (i % 8 < 4 ? 0.1 : 0));
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 64, 64, true),
                   baked = bake_texture(&source, (multum_bake_options){0}), first;
    for (int i = 0; i < 4; i++) {
        context =
            (multum_context){.threads = 1 + (unsigned)i, .cpu = multum_cpu_supported(i) ? i : 0};
        multum_map map = {.sampler = {MULTUM_METHOD_ANISOTROPIC}};
        multum_sampled *sampled;
        assert_done(multum_sampled_create(&context, &baked, NULL, &sampled));
        map.texture = sampled;
        const multum_draw draws[] = {{vertices[0], 900, 8, 2, NULL, 200, shade_with_map, &map},
                                     {vertices[600], 300, 0, 4, NULL, 100, .blend = true}};
        multum_texture t = {MULTUM_FORMAT_RGBA16, 333, 211, .level_count = 1};
        assert_done(multum_texture_allocate(&context, &t));
        assert_done(multum_rasterize(&context, &(multum_pass){draws, 2}, &t));
        if (i == 0) {
            first = t;
        } else {
            assert_same_texture(&first, &t);
            multum_texture_free(&t);
        }
        multum_sampled_free(sampled);
    }
    context = (multum_context){0};
    assert_true(mean_of(&first, 0, 0) > 10000);
    const multum_draw bad = {vertices[0], 3, 0, 4, (const uint32_t[]){0, 1, 3}, 1};
    assert_refused(multum_rasterize(&context, &(multum_pass){&bad, 1}, &first),
                   MULTUM_ERROR_ARGUMENT, "uses vertex 3");
    multum_texture_free(&first);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

RUN_TESTS(T(the_middle_of_an_edge_from_w_1_to_4_is_at_0_2),
          T(a_mesh_draws_every_pixel_exactly_once),
          T(clipping_keeps_a_floor_whole_and_its_values_right),
          T(depth_culling_and_discards_choose_what_shows), T(supersampling_gives_the_area),
          T(wild_triangles_give_one_picture_on_every_cpu_and_thread_count))
