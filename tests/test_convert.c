/* Texel conversion and the options that arrange an image, on every instruction set. */
#include "support.h"

#define FOR_EACH_CPU                                                                     \
    for (context.cpu = MULTUM_CPU_AVX512; context.cpu != MULTUM_CPU_BEST; context.cpu--) \
        if (multum_cpu_supported(context.cpu))

static multum_texture every_16_bit_value(multum_format format, bool srgb) {
    multum_texture t = {
        .format = format, .width = 256, .height = 256, .level_count = 1, .srgb = srgb};
    assert_done(multum_texture_allocate(&context, &t));
    for (int i = 0; i < 65536; i++)
        ((uint16_t *)t.levels[0].data)[i] = (uint16_t)i;
    return t;
}

static multum_texture decode(const multum_texture *texture, multum_format format) {
    multum_texture decoded;
    assert_done(multum_texture_decode(&context, texture, (multum_slice){0}, format, &decoded));
    return decoded;
}

TEST(the_srgb_curves_follow_their_formulas_and_round_trip) {
    FOR_EACH_CPU {
        multum_texture codes = every_16_bit_value(MULTUM_FORMAT_R16, true);
        multum_texture light = decode(&codes, MULTUM_FORMAT_R32F),
                       back = decode(&light, MULTUM_FORMAT_R16);
        multum_texture bytes = decode(&light, MULTUM_FORMAT_R8);
        for (uint32_t i = 0; i < 65536; i++) {
            const double expected = srgb_to_linear(i / 65535.0);
            assert_near(sample_at(&light, 0, i, 0, 0), expected, 3e-6 * expected);
            assert_near(sample_at(&bytes, 0, i, 0, 0), i / 257.0, 0.504);
        }
        assert_texel(&light, 0, 255, 255, RGBA(1));
        assert_true(back.srgb && !light.srgb);
        assert_same_texture(&codes, &back);
        multum_texture *all[] = {&codes, &light, &back, &bytes};
        for (size_t i = 0; i < COUNT(all); i++)
            multum_texture_free(all[i]);
    }
}

TEST(every_half_float_converts_exactly_and_ties_go_to_even) {
    FOR_EACH_CPU {
        multum_texture halves = every_16_bit_value(MULTUM_FORMAT_R16F, false),
                       floats = decode(&halves, MULTUM_FORMAT_R32F);
        float *values = floats.levels[0].data;
        for (int i = 0; i < 65536; i++) {
            const double expected = half_to_double((uint16_t)i);
            assert_true(isnan(expected) ? isnan(values[i]) : values[i] == expected);
            if ((i & 0x7FFF) < 0x7BFF)
                values[i] = (float)((expected + half_to_double((uint16_t)(i + 1))) / 2);
        }
        multum_texture rounded = decode(&floats, MULTUM_FORMAT_R16F);
        for (int i = 0; i < 65536; i++) {
            const int magnitude = i & 0x7FFF;
            assert_int_equal(((uint16_t *)rounded.levels[0].data)[i], magnitude < 0x7BFF ? i + i % 2
                                                                      : magnitude > 0x7C00
                                                                          ? i | 0x200
                                                                          : i);
        }
        multum_texture_free(&halves);
        multum_texture_free(&floats);
        multum_texture_free(&rounded);
    }
}

TEST(packed_formats_unpack) {
    static const struct {
        multum_format format;
        uint32_t words[3];
        double expected[4];
    } cases[] = {
        {MULTUM_FORMAT_RGB8, {0x030201}, {1, 2, 3, 255}},
        {MULTUM_FORMAT_BGR8, {0x030201}, {3, 2, 1, 255}},
        {MULTUM_FORMAT_BGRA8, {0x04030201}, {3, 2, 1, 4}},
        {MULTUM_FORMAT_RGB16, {0x00020001, 3}, {1, 2, 3, 65535}},
        {MULTUM_FORMAT_RGB16F, {0x40003C00, 0x3800}, {1, 2, 0.5, 1}},
        {MULTUM_FORMAT_RGB32F, {0x3F800000, 0x40000000, 0x3F000000}, {1, 2, 0.5, 1}},
        {MULTUM_FORMAT_RGB565, {31 << 11 | 21 << 5 | 1}, {255, 85, 8, 255}},
        {MULTUM_FORMAT_RGBA4, {0xF821}, {255, 136, 34, 17}},
        {MULTUM_FORMAT_RGB5A1, {31 << 11 | 1 << 6 | 2 << 1}, {255, 8, 16, 0}},
        {MULTUM_FORMAT_RGB10A2, {1023 | 341 << 10 | 2U << 30}, {65535, 21845, 0, 43690}},
        {MULTUM_FORMAT_RG11B10F, {15 << 6 | (16 << 6 | 32) << 11 | 14 << 5 << 22}, {1, 3, 0.5, 1}},
        {MULTUM_FORMAT_RGB9E5, {256 | 128 << 9 | 511 << 18 | 17U << 27}, {2, 1, 511 / 128.0, 1}}};
    enum { WIDTH = 300 };
    FOR_EACH_CPU {
        for (size_t i = 0; i < COUNT(cases); i++) {
            const size_t size = multum_image_size(cases[i].format, 1, 1);
            uint8_t *row = malloc(WIDTH * size);
            for (size_t x = 0; x < WIDTH; x++)
                memcpy(row + x * size, cases[i].words, size);
            multum_texture t = bake(row, cases[i].format, WIDTH, 1,
                                    (multum_bake_options){.role = MULTUM_ROLE_DATA});
            for (uint32_t x = 0; x < WIDTH; x++)
                assert_texel(&t, 0, x, 0, cases[i].expected);
            multum_texture_free(&t);
            free(row);
        }
    }
}

TEST(a_swizzle_comes_before_everything_else) {
    const uint8_t texels[] = {255, 10, 20, 30, 0, 200, 100, 40};
    multum_texture t =
        bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, (multum_bake_options){.swizzle = "B01r"});
    assert_texel(&t, 0, 0, 0, RGBA(20, 0, 255, 255));
    assert_texel(&t, 1, 0, 0, RGBA(20, 0, 255, 128)); /* red is the alpha now */
    multum_texture_free(&t);
    t = bake(texels, MULTUM_FORMAT_RGBA8, 2, 1,
             (multum_bake_options){
                 .role = MULTUM_ROLE_DATA, .format = MULTUM_FORMAT_R8, .swizzle = "aaaa"});
    assert_texel(&t, 1, 0, 0, RGBA(35));
    multum_texture_free(&t);
    assert_refused(multum_bake(&context, &(multum_image){texels, 0, 2, 1, MULTUM_FORMAT_RGBA8},
                               &(multum_bake_options){.swizzle = "rgx"}, &t, NULL),
                   MULTUM_ERROR_ARGUMENT, "swizzle");
}

TEST(pitch_and_flip_pick_the_same_rows) {
    seed(1);
    enum { WIDTH = 23, HEIGHT = 14, ROW = WIDTH * 8, PITCH = ROW + 5 };
    multum_texture source = noise(MULTUM_FORMAT_RGBA16, WIDTH, HEIGHT, true),
                   plain = bake_texture(&source, (multum_bake_options){0}), other;
    uint8_t upside_down[1 + HEIGHT * PITCH];
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(upside_down + 1 + (HEIGHT - 1 - y) * PITCH,
               (uint8_t *)source.levels[0].data + y * ROW, ROW);
    multum_image image = {upside_down + 1, PITCH, WIDTH, HEIGHT, MULTUM_FORMAT_RGBA16};
    assert_done(multum_bake(&context, &image, &(multum_bake_options){.flip = true}, &other, NULL));
    assert_true(other.bottom_up && !plain.bottom_up);
    assert_same_texture(&plain, &other);
    multum_texture_free(&other);

    image.texels = upside_down + 1 + (size_t)(HEIGHT - 1) * PITCH;
    image.pitch = -PITCH;
    assert_done(multum_bake(&context, &image, NULL, &other, NULL));
    assert_same_texture(&plain, &other);
    multum_texture_free(&other);

    image.pitch = ROW - 1;
    assert_refused(multum_bake(&context, &image, NULL, &other, NULL), MULTUM_ERROR_ARGUMENT,
                   "pitch");
    multum_texture_free(&source);
    multum_texture_free(&plain);
}

TEST(levels_and_max_size_cut_the_same_chain) {
    seed(2);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 100, 37, true),
                   whole = bake_texture(&source, (multum_bake_options){0});
    static const uint32_t cases[][4] = {/* max size, levels, first level, count */
                                        {100, 99, 0, 7},
                                        {99, 0, 1, 6},
                                        {25, 2, 2, 2},
                                        {0, 1, 0, 1},
                                        {1, 0, 6, 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        multum_texture cut = bake_texture(
            &source, (multum_bake_options){.max_size = cases[i][0], .levels = cases[i][1]});
        multum_texture expected = {.format = whole.format, .level_count = cases[i][3]};
        memcpy(expected.levels, whole.levels + cases[i][2], cases[i][3] * sizeof whole.levels[0]);
        assert_same_texture(&cut, &expected);
        multum_texture_free(&cut);
    }
    multum_texture_free(&source);
    multum_texture_free(&whole);
}

TEST(generating_in_place_equals_baking) {
    seed(3);
    for (multum_format format = MULTUM_FORMAT_R8; format <= MULTUM_FORMAT_RGBA32F; format++) {
        multum_texture source = noise(format, 45, 30, true),
                       baked = bake_texture(&source, (multum_bake_options){.format = format});
        multum_texture own = {.format = format, .width = 45, .height = 30, .srgb = baked.srgb};
        assert_done(multum_texture_layout(&context, &own));
        assert_refused(multum_generate_levels(&context, &own, NULL, NULL), MULTUM_ERROR_ARGUMENT,
                       "data");
        for (uint32_t i = 0; i < own.level_count; i++)
            own.levels[i].data = malloc(own.levels[i].size);
        memcpy(own.levels[0].data, source.levels[0].data, own.levels[0].size);
        assert_done(multum_generate_levels(&context, &own, NULL, NULL));
        assert_same_texture(&own, &baked);
        for (uint32_t i = 0; i < own.level_count; i++)
            free(own.levels[i].data);
        multum_texture_free(&source);
        multum_texture_free(&baked);
    }
}

TEST(the_transfer_follows_the_output_format) {
    const uint8_t grey[] = {188, 188, 188, 51};
    multum_texture light = bake(grey, MULTUM_FORMAT_RGBA8, 1, 1,
                                (multum_bake_options){.format = MULTUM_FORMAT_RGBA32F});
    assert_near(sample_at(&light, 0, 0, 0, 0), srgb_to_linear(188 / 255.0), 1e-6);
    assert_near(sample_at(&light, 0, 0, 0, 3), 0.2, 1e-7);
    multum_texture back =
        bake_texture(&light, (multum_bake_options){.format = MULTUM_FORMAT_RGBA8});
    assert_memory_equal(back.levels[0].data, grey, sizeof grey);
    multum_texture linear = bake(grey, MULTUM_FORMAT_RGBA8, 1, 1,
                                 (multum_bake_options){.transfer = MULTUM_TRANSFER_LINEAR});
    assert_true(back.srgb && !light.srgb && !linear.srgb);
    assert_memory_equal(linear.levels[0].data, grey, sizeof grey);
    multum_texture_free(&light);
    multum_texture_free(&back);
    multum_texture_free(&linear);
}

TEST(every_format_has_a_name_of_its_own) {
    for (multum_format format = MULTUM_FORMAT_R8; format < MULTUM_FORMAT_COUNT; format++)
        assert_int_equal(multum_format_from_name(multum_format_name(format)), format);
    assert_int_equal(multum_format_from_name("ASTC-10X6"), MULTUM_FORMAT_ASTC_10X6);
    assert_int_equal(multum_format_from_name("astc-7x7"), MULTUM_FORMAT_NONE);
    assert_int_equal(multum_image_size(MULTUM_FORMAT_ASTC_6X5, 13, 5), 48);
    assert_int_equal(multum_format_vulkan(MULTUM_FORMAT_BC7, true), 146);
}

RUN_TESTS(T(the_srgb_curves_follow_their_formulas_and_round_trip),
          T(every_half_float_converts_exactly_and_ties_go_to_even), T(packed_formats_unpack),
          T(a_swizzle_comes_before_everything_else), T(pitch_and_flip_pick_the_same_rows),
          T(levels_and_max_size_cut_the_same_chain), T(generating_in_place_equals_baking),
          T(the_transfer_follows_the_output_format), T(every_format_has_a_name_of_its_own))
