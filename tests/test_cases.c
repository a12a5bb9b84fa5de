/* Inputs with known answers. Each stands for a fault that users have met in other tools. */
#include "support.h"

static const multum_bake_options box_color = {.role = MULTUM_ROLE_COLOR,
                                              .filter = MULTUM_FILTER_BOX};
static const multum_bake_options box_data = {.role = MULTUM_ROLE_DATA, .filter = MULTUM_FILTER_BOX};

TEST(a_4096_texture_has_13_levels_and_a_third_more_texels) {
    multum_texture texture = {.format = MULTUM_FORMAT_R8, .width = 4096, .height = 4096};
    assert_done(multum_texture_layout(&context, &texture));
    assert_int_equal(texture.level_count, 13);
    size_t texels = 0;
    for (uint32_t i = 0; i < texture.level_count; i++)
        texels += texture.levels[i].size;
    assert_int_equal(texels, (size_t)4096 * 4096 * 4 / 3);
}

TEST(an_odd_side_keeps_its_last_texel) {
    for (int tall = 0; tall < 2; tall++) {
        multum_texture t = bake((uint8_t[]){0, 0, 0, 0, 255}, MULTUM_FORMAT_R8, tall ? 1 : 5,
                                tall ? 5 : 1, box_data);
        assert_int_equal(t.level_count, 3);
        assert_memory_equal(t.levels[1].data, ((uint8_t[]){0, 102}), 2);
        assert_texel(&t, 2, 0, 0, RGBA(51));
        multum_texture_free(&t);
    }
}

TEST(a_long_texture_ends_at_1x1) {
    multum_texture t = bake((uint8_t[16]){0}, MULTUM_FORMAT_R8, 8, 2, box_data);
    assert_int_equal(t.level_count, 4);
    assert_true(t.levels[2].width == 2 && t.levels[2].height == 1 && t.levels[3].width == 1 &&
                t.levels[3].height == 1);
    multum_texture_free(&t);
}

TEST(black_beside_white_is_188_as_color_and_128_as_data) {
    const uint8_t texels[] = {0, 0, 0, 255, 255, 255, 255, 255};
    for (multum_filter filter = MULTUM_FILTER_AUTO; filter <= MULTUM_FILTER_LANCZOS; filter++) {
        multum_texture color =
            bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, (multum_bake_options){.filter = filter});
        multum_texture data =
            bake(texels, MULTUM_FORMAT_RGBA8, 2, 1,
                 (multum_bake_options){.role = MULTUM_ROLE_DATA, .filter = filter});
        assert_texel(&color, 1, 0, 0, RGBA(188, 188, 188, 255));
        assert_texel(&data, 1, 0, 0, RGBA(128, 128, 128, 255));
        assert_true(color.srgb && !data.srgb);
        multum_texture_free(&color);
        multum_texture_free(&data);
    }
}

TEST(one_texel_checks_become_an_even_grey) {
    uint8_t texels[32 * 32];
    for (int i = 0; i < 32 * 32; i++)
        texels[i] = (i + i / 32) % 2 ? 255 : 0;
    multum_texture t = bake(texels, MULTUM_FORMAT_R8, 32, 32, box_color);
    for (uint32_t level = 1; level < t.level_count; level++)
        for (size_t i = 0; i < t.levels[level].size; i++)
            assert_int_equal(((uint8_t *)t.levels[level].data)[i], 188);
    multum_texture_free(&t);
}

TEST(hidden_color_does_not_tint) {
    for (int hidden = 0; hidden < 256; hidden += 85) {
        const uint8_t texels[] = {255, 0, 0, 255, (uint8_t)hidden, 255, (uint8_t)(255 - hidden), 0};
        multum_texture t = bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, box_color);
        assert_texel(&t, 1, 0, 0, RGBA(255, 0, 0, 128));
        assert_texel(&t, 0, 1, 0, RGBA(255, 0, 0, 0));
        multum_texture_free(&t);
    }
}

TEST(a_16_bit_normal_rounds_to_8_bits) {
    multum_texture t =
        bake((uint16_t[]){32768, 32768, 65535}, MULTUM_FORMAT_RGB16, 1, 1,
             (multum_bake_options){.role = MULTUM_ROLE_DATA, .format = MULTUM_FORMAT_RGBA8});
    assert_texel(&t, 0, 0, 0, RGBA(128, 128, 255, 255));
    multum_texture_free(&t);
}

TEST(deep_grey_stays_distinct_by_default) {
    const uint16_t texels[] = {32768, 32769};
    multum_texture t = bake(texels, MULTUM_FORMAT_R16, 2, 1, (multum_bake_options){0});
    assert_int_equal(t.format, MULTUM_FORMAT_R16);
    assert_memory_equal(t.levels[0].data, texels, sizeof texels);
    multum_texture_free(&t);
}

TEST(a_flat_normal_map_is_the_same_on_every_level) {
    uint8_t texels[37 * 24][3];
    for (size_t i = 0; i < COUNT(texels); i++)
        memcpy(texels[i], (uint8_t[]){128, 128, 255}, 3);
    for (multum_filter filter = MULTUM_FILTER_BOX; filter <= MULTUM_FILTER_LANCZOS; filter++) {
        multum_texture t = bake(texels, MULTUM_FORMAT_RGB8, 37, 24,
                                (multum_bake_options){.role = MULTUM_ROLE_DATA, .filter = filter});
        for (uint32_t level = 0; level < t.level_count; level++)
            for (uint32_t i = 0, width = t.levels[level].width; i < width * t.levels[level].height;
                 i++)
                assert_texel(&t, level, i % width, i / width, RGBA(128, 128, 255, 255));
        multum_texture_free(&t);
    }
}

TEST(a_solid_color_survives_astc_exactly) {
    uint8_t texels[13 * 13][4];
    for (size_t i = 0; i < COUNT(texels); i++)
        memcpy(texels[i], (uint8_t[]){43, 172, 0, 255}, 4);
    for (multum_format format = MULTUM_FORMAT_ASTC_4X4; format <= MULTUM_FORMAT_ASTC_12X12;
         format++) {
        multum_texture t = bake(texels, MULTUM_FORMAT_RGBA8, 13, 13,
                                (multum_bake_options){.format = format}),
                       decoded;
        assert_true(t.srgb);
        for (uint32_t level = 0; level < t.level_count; level++) {
            assert_done(multum_texture_decode(&context, &t, (multum_slice){.level = level},
                                              MULTUM_FORMAT_NONE, &decoded));
            assert_memory_equal(decoded.levels[0].data, texels, decoded.levels[0].size);
            multum_texture_free(&decoded);
        }
        multum_texture_free(&t);
    }
}

TEST(the_widest_filter_on_a_repeating_2x2_gives_the_mean) {
    multum_texture t = bake((uint8_t[]){10, 50, 100, 240}, MULTUM_FORMAT_R8, 2, 2,
                            (multum_bake_options){.filter = MULTUM_FILTER_LANCZOS,
                                                  .wrap_u = MULTUM_WRAP_REPEAT,
                                                  .wrap_v = MULTUM_WRAP_REPEAT});
    assert_texel(&t, 1, 0, 0, RGBA(100));
    multum_texture_free(&t);
}

RUN_TESTS(T(a_4096_texture_has_13_levels_and_a_third_more_texels),
          T(an_odd_side_keeps_its_last_texel), T(a_long_texture_ends_at_1x1),
          T(black_beside_white_is_188_as_color_and_128_as_data),
          T(one_texel_checks_become_an_even_grey), T(hidden_color_does_not_tint),
          T(a_16_bit_normal_rounds_to_8_bits), T(deep_grey_stays_distinct_by_default),
          T(a_flat_normal_map_is_the_same_on_every_level), T(a_solid_color_survives_astc_exactly),
          T(the_widest_filter_on_a_repeating_2x2_gives_the_mean))
