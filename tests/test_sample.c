/* The sampler: worked examples, and a plain model of Vulkan's rules in doubles. */
#include "support.h"

static multum_sampled *prepare(const multum_texture *texture, bool ripmap) {
    multum_sampled *sampled;
    assert_done(
        multum_sampled_create(&context, texture, &(multum_sampled_options){ripmap}, &sampled));
    return sampled;
}

/* Each texel of level i holds i. */
static multum_sampled *numbered_levels(uint32_t side) {
    multum_texture t = {MULTUM_FORMAT_R8, side, side};
    assert_done(multum_texture_allocate(&context, &t));
    for (uint32_t i = 0; i < t.level_count; i++)
        memset(t.levels[i].data, (int)i, t.levels[i].size);
    multum_sampled *sampled = prepare(&t, false);
    multum_texture_free(&t);
    return sampled;
}

static float red(const multum_sampled *texture, multum_sampler sampler, multum_lookup lookup) {
    float rgba[4];
    multum_sample(texture, &sampler, &lookup, rgba);
    return rgba[0];
}

static multum_lookup footprint(float ax, float ay, float bx, float by) {
    return (multum_lookup){{0.3F, 0.6F}, true, .ddx = {ax, ay}, .ddy = {bx, by}};
}

TEST(footprints_give_their_levels) {
    multum_sampled *t = numbered_levels(4096);
    static const float cases[][2] = {{4096.0F / 8, 9}, {1, 0}, {2, 1},    {4, 2},
                                     {5.3F, 2.406F},   {8, 3}, {0.5F, -1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const multum_lookup lookup = footprint(cases[i][0] / 4096, 0, 0, cases[i][0] / 4096);
        assert_near(multum_query(t, &(multum_sampler){.min_lod = -9}, &lookup).lod, cases[i][1],
                    1e-3);
        assert_near(255 * red(t, (multum_sampler){0}, lookup), fmax(cases[i][1], 0), 1e-3);
    }
    const multum_lookup at_3_4 = {.lod = 3.4F};
    assert_near(255 * red(t, (multum_sampler){0}, at_3_4), 0.6 * 3 + 0.4 * 4, 1e-4);
    assert_near(255 * red(t, (multum_sampler){.mip = MULTUM_LEVEL_NEAREST}, at_3_4), 3, 1e-4);
    assert_near(
        255 * red(t, (multum_sampler){.mip = MULTUM_LEVEL_NEAREST}, (multum_lookup){.lod = 3.5F}),
        3, 1e-5);
    assert_near(255 * red(t, (multum_sampler){.mip = MULTUM_LEVEL_NONE}, at_3_4), 0, 1e-4);
    assert_near(255 * red(t, (multum_sampler){.lod_bias = 2}, at_3_4), 5.4, 1e-4);
    assert_near(255 * red(t, (multum_sampler){.lod_bias = 2, .max_lod = 4.5F}, at_3_4), 4.5, 1e-4);
    assert_near(255 * red(t, (multum_sampler){.min_lod = 7}, at_3_4), 7, 1e-4);
    assert_near(255 * red(t, (multum_sampler){0}, (multum_lookup){.lod = 40}), 12, 1e-4);
    multum_sampled_free(t);
}

TEST(the_ellipse_follows_its_formula) {
    seed(1);
    multum_sampled *t = numbered_levels(256);
    for (int i = 0; i < 500; i++) {
        double g[4];
        for (int k = 0; k < 4; k++)
            g[k] = (random_unit() - 0.5) * (k < 2 ? 90 : 20);
        const double a = g[0] * g[0] + g[1] * g[1], b = g[0] * g[2] + g[1] * g[3],
                     c = g[2] * g[2] + g[3] * g[3];
        const double root = sqrt((a - c) * (a - c) + 4 * b * b), longer = sqrt((a + c + root) / 2),
                     shorter = sqrt((a + c - root) / 2);
        const multum_sampler sampler = {MULTUM_METHOD_ANISOTROPIC, .max_anisotropy = 2U << i % 4};
        const multum_lookup lookup =
            footprint((float)g[0] / 256, (float)g[1] / 256, (float)g[2] / 256, (float)g[3] / 256);
        const multum_footprint f = multum_query(t, &sampler, &lookup);
        assert_near(f.long_axis, longer, 1e-3);
        assert_near(f.short_axis, shorter, 1e-3);
        assert_near(f.ratio * shorter / longer, 1, 1e-3);
        assert_near(f.probes, fmin(longer / fmax(shorter, 1) + 0.5, sampler.max_anisotropy), 0.502);
        assert_near(f.lod, fmax(log2(fmax(shorter, longer / sampler.max_anisotropy)), 0), 1e-3);
        assert_near(255 * red(t, sampler, lookup), f.lod, 1e-3);
        /* The picture of the pixel's circle is widest along the long axis. */
        assert_near(hypot(f.direction[0] * g[0] + f.direction[1] * g[1],
                          f.direction[0] * g[2] + f.direction[1] * g[3]),
                    longer, 1e-2);
    }
    multum_sampled_free(t);
}

TEST(u_of_1_3_wraps) {
    float ramp[100];
    for (int i = 0; i < 100; i++)
        ramp[i] = ((float)i + 0.5F) / 100;
    multum_texture t = bake(ramp, MULTUM_FORMAT_R32F, 100, 1, (multum_bake_options){0});
    multum_sampled *sampled = prepare(&t, false);
    const double expected[] = {[MULTUM_WRAP_REPEAT] = 0.3,
                               [MULTUM_WRAP_CLAMP] = 0.995,
                               [MULTUM_WRAP_MIRROR] = 0.7,
                               [MULTUM_WRAP_BORDER] = 9};
    for (multum_wrap wrap = 0; wrap < 4; wrap++)
        assert_near(red(sampled, (multum_sampler){.wrap = {wrap}, .border = {9}},
                        (multum_lookup){{1.3F, 0.5F}}),
                    expected[wrap], 1e-5);
    multum_sampled_free(sampled);
    multum_texture_free(&t);
}

static multum_texture random_texture(multum_format format, uint32_t width, uint32_t height,
                                     uint32_t depth, uint32_t layers, uint32_t faces) {
    multum_texture t = {
        format, width, height, depth, layers, faces, .srgb = !is_float(format) && random_below(2)};
    assert_done(multum_texture_allocate(&context, &t));
    for (uint32_t i = 0; i < t.level_count; i++) {
        multum_texture values =
            noise(format, t.levels[i].width,
                  t.levels[i].height * t.levels[i].depth * layers * faces, false);
        memcpy(t.levels[i].data, values.levels[0].data, t.levels[i].size);
        multum_texture_free(&values);
    }
    return t;
}

static double texel(const multum_texture *t, uint32_t level, uint32_t image, int x, int y, int c) {
    if (c >= channels_of(t->format))
        return c == 3;
    const double value =
        sample_at(t, level, (uint32_t)x, image * t->levels[level].height + (uint32_t)y, c) /
        one_of(t->format);
    return t->srgb && c < 3 ? srgb_to_linear(value) : value;
}

static double model_level(const multum_texture *t, const multum_sampler *s, const float at[3],
                          uint32_t level, bool nearest, int c) {
    const int sides[3] = {(int)t->levels[level].width, (int)t->levels[level].height,
                          (int)t->levels[level].depth},
              axes = t->depth > 1 ? 3 : 2;
    double sum = 0;
    for (int corner = 0; corner < 1 << axes; corner++) {
        int index[3] = {[2] = (int)fmin(fmax(rint((double)at[2]), 0), t->layers - 1)};
        double weight = 1;
        bool outside = false;
        for (int axis = 0; axis < axes; axis++) {
            const double x = nearest ? floor((double)at[axis] * sides[axis])
                                     : (double)at[axis] * sides[axis] - 0.5;
            const int second = corner >> axis & 1, i = (int)floor(x) + second;
            weight *= second ? x - floor(x) : 1 - (x - floor(x));
            outside |= s->wrap[axis] == MULTUM_WRAP_BORDER && (i < 0 || i >= sides[axis]);
            index[axis] = wrapped(i, sides[axis], s->wrap[axis]);
        }
        sum += weight * (outside ? s->border[c]
                                 : texel(t, level, (uint32_t)index[2], index[0], index[1], c));
    }
    return sum;
}

static double model(const multum_texture *t, const multum_sampler *s, const multum_lookup *l,
                    int c) {
    const bool nearest = (l->lod <= 0 ? s->mag : s->min) == MULTUM_TEXEL_NEAREST;
    double level = fmin(fmax(l->lod, 0), s->mip == MULTUM_LEVEL_NONE ? 0 : t->level_count - 1);
    if (s->mip == MULTUM_LEVEL_NEAREST)
        level = ceil(level + 0.5) - 1;
    const double blend = level - floor(level);
    return (1 - blend) * model_level(t, s, l->at, (uint32_t)level, nearest, c) +
           blend * model_level(t, s, l->at, (uint32_t)ceil(level), nearest, c);
}

static multum_sampler random_sampler(multum_method method) {
    return (multum_sampler){method,
                            random_below(2),
                            random_below(2),
                            random_below(3),
                            random_below(17),
                            {random_below(4), random_below(4), random_below(4)},
                            {0.25F, 0.5F, 1, 0.75F}};
}

TEST(every_format_shape_and_filter_matches_the_model) {
    seed(2);
    for (uint32_t i = 0; i < 360; i++) {
        multum_texture t = random_texture(
            MULTUM_FORMAT_R8 + i % PLAIN_FORMATS, 1 + random_below(20), 1 + random_below(20),
            i % 5 == 0 ? 2 + random_below(6) : 1, i % 5 == 1 ? 3 : 1, 1);
        multum_sampled *sampled = prepare(&t, false);
        for (int k = 0; k < 60; k++) {
            const multum_sampler sampler = random_sampler(MULTUM_METHOD_ISOTROPIC);
            multum_lookup lookup = {.lod = (float)(random_unit() * 6 - 1)};
            for (int axis = 0; axis < 3; axis++) /* a prime step keeps them off the ties */
                lookup.at[axis] = ((float)random_below(6 * 1009) + 0.37F) / 1009 - 2.5F;
            float rgba[4];
            multum_sample(sampled, &sampler, &lookup, rgba);
            for (int c = 0; c < 4; c++)
                assert_near(rgba[c], model(&t, &sampler, &lookup, c), 3e-4);
        }
        multum_sampled_free(sampled);
        multum_texture_free(&t);
    }
}

TEST(blocks_packed_texels_and_swizzles_are_sampled_as_decoded) {
    seed(3);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 16, 12, false);
    multum_texture textures[3] = {
        bake_texture(&source, (multum_bake_options){.format = MULTUM_FORMAT_ASTC_5X4}),
        bake_texture(&source, (multum_bake_options){.format = MULTUM_FORMAT_ASTC_4X4_HDR}), source};
    memcpy(textures[0].swizzle, "ab1r", 4);
    textures[2].format = MULTUM_FORMAT_RGB10A2;
    for (size_t i = 0; i < COUNT(textures); i++) {
        multum_texture decoded;
        assert_done(multum_texture_decode(&context, &textures[i], (multum_slice){0},
                                          MULTUM_FORMAT_RGBA32F, &decoded));
        multum_sampled *sampled = prepare(&textures[i], false);
        for (uint32_t at = 0; at < 16 * 12; at++) {
            const uint32_t x = at % 16, y = at / 16;
            float rgba[4];
            multum_sample(sampled, NULL,
                          &(multum_lookup){{((float)x + 0.5F) / 16, ((float)y + 0.5F) / 12}}, rgba);
            for (int c = 0; c < 4; c++)
                assert_near(rgba[c], sample_at(&decoded, 0, x, y, c), 1e-4);
        }
        multum_sampled_free(sampled);
        multum_texture_free(&decoded);
        multum_texture_free(&textures[i]);
    }
    multum_sampled *none;
    textures[0] = (multum_texture){MULTUM_FORMAT_ETC2_RGBA, 4, 4};
    assert_done(multum_texture_allocate(&context, &textures[0]));
    assert_refused(multum_sampled_create(&context, &textures[0], NULL, &none),
                   MULTUM_ERROR_UNSUPPORTED, "etc2-rgba");
    multum_texture_free(&textures[0]);
}

TEST(a_cube_has_vulkans_faces_and_no_seams) {
    seed(4);
    multum_texture t = random_texture(MULTUM_FORMAT_R32F, 4, 4, 1, 2, 6);
    multum_sampled *cube = prepare(&t, false);
    const float s = -0.75F, v = 0.25F; /* the centre of texel 0, 2 */
    const float directions[6][3] = {{1, -v, -s}, {-1, -v, s}, {s, 1, v},
                                    {s, -1, -v}, {s, -v, 1},  {-s, -v, -1}};
    for (uint32_t face = 0; face < 6; face++) {
        const multum_lookup lookup = {
            {3 * directions[face][0], 3 * directions[face][1], 3 * directions[face][2], 1}};
        assert_near(red(cube, (multum_sampler){0}, lookup), texel(&t, 0, 6 + face, 0, 2, 0), 1e-4);
    }
    for (int i = 0; i < 2000; i++) { /* from just either side of an edge, or of a corner */
        const uint32_t axis = random_below(3);
        multum_lookup a = {.lod = (float)(2 * random_unit())};
        for (uint32_t k = 0; k < 3; k++)
            a.at[(axis + k) % 3] = k == 2 && i % 4   ? (float)(2 * random_unit() - 1)
                                   : random_below(2) ? 1.0F
                                                     : -1.0F;
        multum_lookup b = a;
        a.at[axis] *= 1.0001F;
        b.at[(axis + 1) % 3] *= 1.0001F;
        assert_near(red(cube, (multum_sampler){0}, a), red(cube, (multum_sampler){0}, b), 2e-3);
    }
    const multum_lookup tilted = {{0, 0, 2}, true, .ddx = {2, 0, 0}, .ddy = {0, 1, 5}};
    assert_near(multum_query(cube, NULL, &tilted).lod, 1, 1e-4); /* half of a face of 4 texels */
    multum_sampled_free(cube);
    multum_texture_free(&t);
}

/* Stripes 8 texels wide, under a footprint that is long in their direction and 2 texels across. */
TEST(long_footprints_keep_what_trilinear_blurs) {
    uint8_t stripes[128 * 128];
    for (int i = 0; i < 128 * 128; i++)
        stripes[i] = i / 8 % 2 ? 255 : 0;
    multum_texture t = bake(stripes, MULTUM_FORMAT_R8, 128, 128, (multum_bake_options){0});
    multum_sampled *sampled = prepare(&t, true);
    for (multum_method method = MULTUM_METHOD_ISOTROPIC; method <= MULTUM_METHOD_RIPMAP; method++) {
        const multum_sampler sampler = {method, .wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}};
        multum_lookup lookup = {
            {12 / 128.0F, 0.5F}, true, .ddx = {2 / 128.0F}, .ddy = {0, 32 / 128.0F}};
        assert_near(red(sampled, sampler, lookup), method ? 1 : 0.5, 0.003);
        lookup.ddx[0] = 32 / 128.0F;
        lookup.ddy[1] = 2 / 128.0F; /* across them, all filters give grey */
        assert_near(red(sampled, sampler, lookup), 0.5, 0.03);
    }
    multum_sampled_free(sampled);
    multum_texture_free(&t);
}

TEST(a_ripmap_is_about_four_times_the_base_and_keeps_the_mean) {
    seed(5);
    multum_texture t = noise(MULTUM_FORMAT_RGBA16, 1023, 515, false);
    multum_sampled *plain = prepare(&t, false), *with = prepare(&t, true);
    assert_near((double)(multum_sampled_size(with) - multum_sampled_size(plain)) /
                    (double)t.levels[0].size,
                4, 0.15);
    assert_near(red(with, (multum_sampler){MULTUM_METHOD_RIPMAP}, footprint(1, 0, 0, 1)),
                mean_of(&t, 0, 0) / 65535, 1e-4);
    multum_sampled_free(plain);
    multum_sampled_free(with);
    multum_texture_free(&t);
}

enum { LOOKUPS = 148 };

static float awkward_number(void) {
    static const float numbers[] = {0,    -0.0F,  1,        1e-40F,    1e-20F,
                                    1e9F, -3e38F, INFINITY, -INFINITY, NAN};
    return random_below(4) ? (float)((random_unit() - 0.5) * pow(4, 1 - 5 * random_unit()))
                           : numbers[random_below(COUNT(numbers))];
}

static void compare_with_single_lookups(const multum_sampled *texture,
                                        const multum_sampler *sampler, const multum_lookups *all,
                                        float results[4][LOOKUPS]) {
    for (size_t i = 0; i < all->count; i++) {
        multum_lookup one = {.has_derivatives = all->quads || all->ddx[0], .lod = all->lod[i]};
        for (int k = 0; k < 4; k++) {
            const float *at = all->at[k];
            one.at[k] = at[i];
            if (k < 3 && one.has_derivatives) {
                one.ddx[k] = all->quads ? at[i | 1] - at[i & ~(size_t)1] : all->ddx[k][i];
                one.ddy[k] = all->quads ? at[i | 2] - at[i & ~(size_t)2] : all->ddy[k][i];
            }
        }
        float rgba[4];
        multum_sample(texture, sampler, &one, rgba);
        for (int c = 0; c < 4; c++) {
            assert_true(rgba[c] > -1e-3 && rgba[c] < 1.001);
            assert_near(results[c][i], rgba[c], 0);
        }
    }
}

TEST(any_numbers_give_finite_colors_and_a_batch_equals_its_lookups_on_every_cpu) {
    seed(6);
    for (uint32_t i = 0; i < 240; i++) {
        const uint32_t shape = i / 4 % 5, side = 1 + random_below(40);
        multum_texture t =
            random_texture(MULTUM_FORMAT_RGBA8 + 3 * random_below(4), side,
                           shape == 3 ? side : 1 + random_below(40), shape == 2 ? 5 : 1,
                           shape >= 3 ? 2 : 1, shape == 3 ? 6 : 1);
        const multum_sampler sampler =
            i % 3 ? random_sampler(i % 4)
                  : (multum_sampler){i % 4, .wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_MIRROR}};
        float in[11][LOOKUPS], out[4][LOOKUPS];
        for (int k = 0; k < 11 * LOOKUPS; k++)
            in[k / LOOKUPS][k % LOOKUPS] = awkward_number();
        for (int k = 0; k < 3; k++) /* collinear */
            in[8 + k][0] = 2 * in[5 + k][0];
        multum_lookups all = {LOOKUPS - random_below(30),
                              {in[0], in[1], in[2], in[3]},
                              in[4],
                              {in[5], in[6], in[7]},
                              {in[8], in[9], in[10]}};
        if (i % 7 == 0)
            all = (multum_lookups){
                i % 2 ? LOOKUPS : 5, {in[0], in[1], in[2], in[3]}, in[4], .quads = i % 2};
        for (multum_cpu cpu = MULTUM_CPU_BASELINE;
             cpu <= MULTUM_CPU_AVX512 && multum_cpu_supported(cpu); cpu++) {
            context.cpu = cpu;
            multum_sampled *sampled = prepare(&t, shape < 2);
            multum_sample_batch(sampled, &sampler, &all,
                                (float *[]){out[0], out[1], out[2], out[3]});
            compare_with_single_lookups(sampled, &sampler, &all, out);
            multum_sampled_free(sampled);
        }
        multum_texture_free(&t);
    }
    context.cpu = MULTUM_CPU_BEST;
}

RUN_TESTS(T(footprints_give_their_levels), T(the_ellipse_follows_its_formula), T(u_of_1_3_wraps),
          T(every_format_shape_and_filter_matches_the_model),
          T(blocks_packed_texels_and_swizzles_are_sampled_as_decoded),
          T(a_cube_has_vulkans_faces_and_no_seams), T(long_footprints_keep_what_trilinear_blurs),
          T(a_ripmap_is_about_four_times_the_base_and_keeps_the_mean),
          T(any_numbers_give_finite_colors_and_a_batch_equals_its_lookups_on_every_cpu))
