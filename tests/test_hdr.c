/* Suns, and floats that are not fit to store. */
#include "support.h"

#include <float.h>

enum { WIDTH = 67, HEIGHT = 40 };

static float sky[HEIGHT][WIDTH][3];

static void fill_sky(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            sky[y][x][0] = sky[y][x][1] = sky[y][x][2] = 0.5F;
}

static multum_texture bake_sky(multum_bake_options options, multum_bake_report *report) {
    multum_texture texture;
    assert_done(multum_bake(&context, &(multum_image){sky, 0, WIDTH, HEIGHT, MULTUM_FORMAT_RGB32F},
                            &options, &texture, report));
    return texture;
}

static void assert_levels_within(const multum_texture *t, uint32_t first_level, double low,
                                 double high) {
    for (uint32_t level = first_level; level < t->level_count; level++)
        for (uint32_t i = 0, width = t->levels[level].width;
             i < 3 * width * t->levels[level].height; i++)
            assert_true(sample_at(t, level, i / 3 % width, i / 3 / width, (int)i % 3) >= low &&
                        sample_at(t, level, i / 3 % width, i / 3 / width, (int)i % 3) <= high);
}

TEST(a_sun_has_no_dark_ring_and_keeps_its_energy) {
    seed(1);
    for (uint32_t i = 0; i < 36; i++) {
        fill_sky();
        sky[i < 6 ? 0 : random_below(HEIGHT)][i < 6 ? WIDTH - 1 : random_below(WIDTH)][0] = 50000;
        multum_bake_report report;
        multum_texture t =
            bake_sky((multum_bake_options){.filter = i % 6, .wrap_u = i / 6 % 3}, &report);
        assert_int_equal(report.role, MULTUM_ROLE_HDR);
        assert_true(t.format == MULTUM_FORMAT_RGBA32F && !t.srgb && !report.not_finite &&
                    !report.clamped);
        assert_levels_within(&t, 0, 0.49999, 50000);
        for (uint32_t level = 1; level < t.level_count; level++)
            assert_near(mean_of(&t, level, 0) / mean_of(&t, 0, 0), 1, 1e-5);
        multum_texture_free(&t);
    }
}

TEST(nan_and_infinity_are_contained_and_counted) {
    fill_sky();
    sky[2][2][0] = NAN;
    sky[2][3][1] = INFINITY;
    sky[3][WIDTH - 1][2] = -INFINITY;
    for (uint32_t i = 0; i < 4; i++) {
        multum_bake_report report;
        multum_texture t = bake_sky(
            (multum_bake_options){.format = i % 2 ? MULTUM_FORMAT_RGBA16F : MULTUM_FORMAT_NONE,
                                  .levels = i / 2},
            &report);
        assert_int_equal(report.not_finite, 3);
        assert_texel(&t, 0, 2, 2, RGBA(0, 0.5, 0.5, 1));
        assert_texel(&t, 0, 3, 2, RGBA(0.5, 65504, 0.5, 1));
        assert_texel(&t, 0, WIDTH - 1, 3, RGBA(0.5, 0.5, 0, 1));
        assert_levels_within(&t, 0, 0, 65504);
        if (t.level_count > 1)
            assert_near(sample_at(&t, 1, 10, 10, 1), 0.5, 1e-6);
        multum_texture_free(&t);
    }
    assert_true(isnan(sky[2][2][0])); /* the caller's image is not ours to mend */
}

TEST(half_floats_are_mended_too) {
    const uint16_t texels[] = {0x7E00, 0x7C00, 0x3C00};
    multum_texture t;
    multum_bake_report report;
    assert_done(multum_bake(&context, &(multum_image){texels, 0, 3, 1, MULTUM_FORMAT_R16F}, NULL,
                            &t, &report));
    assert_int_equal(report.not_finite, 2);
    assert_memory_equal(t.levels[0].data, ((uint16_t[]){0, 0x7BFF, 0x3C00}), sizeof texels);
    multum_texture_free(&t);
}

TEST(values_too_large_for_half_are_clamped_and_counted_but_light_the_far_levels) {
    fill_sky();
    sky[20][20][0] = sky[20][20][1] = 1e6F;
    multum_bake_report report;
    multum_texture t = bake_sky((multum_bake_options){.format = MULTUM_FORMAT_RGBA16F}, &report);
    assert_int_equal(report.clamped, 2);
    assert_levels_within(&t, 0, 0.499, 65504);
    assert_near(mean_of(&t, t.level_count - 1, 0), 0.5 + 1e6 / (WIDTH * HEIGHT), 0.25);
    multum_texture_free(&t);
}

TEST(the_largest_floats_do_not_overflow) {
    const float texels[2][4] = {{FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX},
                                {FLT_MAX, 1, -FLT_MAX, FLT_MAX}};
    multum_texture t = bake(texels, MULTUM_FORMAT_RGBA32F, 2, 1, (multum_bake_options){0});
    assert_memory_equal(t.levels[0].data, texels, sizeof texels);
    assert_levels_within(&t, 1, 0, FLT_MAX);
    multum_texture_free(&t);
}

TEST(negative_light_stays_in_level_0_and_negative_data_everywhere) {
    const float texels[] = {-3, 1};
    multum_texture light =
        bake(texels, MULTUM_FORMAT_R32F, 2, 1, (multum_bake_options){.role = MULTUM_ROLE_HDR});
    multum_texture data =
        bake(texels, MULTUM_FORMAT_R32F, 2, 1, (multum_bake_options){.role = MULTUM_ROLE_DATA});
    assert_memory_equal(light.levels[0].data, texels, sizeof texels);
    assert_texel(&light, 1, 0, 0, RGBA(0));
    assert_texel(&data, 1, 0, 0, RGBA(-1));
    multum_texture_free(&light);
    multum_texture_free(&data);
}

TEST(astc_keeps_a_high_range_in_every_block_size) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            sky[y][x][0] = sky[y][x][1] = sky[y][x][2] = exp2f((float)(x + y) / 10);
    for (multum_format format = MULTUM_FORMAT_ASTC_4X4; format <= MULTUM_FORMAT_ASTC_12X12;
         format++) {
        multum_texture t = bake_sky(
                           (multum_bake_options){.format = format, .effort = MULTUM_EFFORT_FAST},
                           NULL),
                       decoded;
        assert_int_equal(t.format, format - MULTUM_FORMAT_ASTC_4X4 + MULTUM_FORMAT_ASTC_4X4_HDR);
        assert_done(
            multum_texture_decode(&context, &t, (multum_slice){0}, MULTUM_FORMAT_NONE, &decoded));
        for (uint32_t x = 0; x < WIDTH; x++)
            assert_near(sample_at(&decoded, 0, x, 30, 1) / sky[30][x][1], 1, 0.15);
        multum_texture_free(&t);
        multum_texture_free(&decoded);
    }
}

RUN_TESTS(T(a_sun_has_no_dark_ring_and_keeps_its_energy),
          T(nan_and_infinity_are_contained_and_counted), T(half_floats_are_mended_too),
          T(values_too_large_for_half_are_clamped_and_counted_but_light_the_far_levels),
          T(the_largest_floats_do_not_overflow),
          T(negative_light_stays_in_level_0_and_negative_data_everywhere),
          T(astc_keeps_a_high_range_in_every_block_size))
