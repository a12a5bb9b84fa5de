/* The ASTC encoder's quality, roles and choice of block, as libastcenc decodes it. */
#include "blocks.h"

TEST(quality_holds_its_baseline) {
    static const multum_format formats[] = {F(ASTC_4X4), F(ASTC_6X6), F(ASTC_10X8)};
    /* Opaque, then a sprite: default, fast and best. */
    static const double baseline[][6] = {{41.62, 41.32, 42.10, 35.61, 35.39, 36.15},
                                         {36.00, 35.47, 37.21, 30.13, 29.84, 30.59},
                                         {31.22, 30.84, 32.02, 25.93, 25.77, 26.61}};
    for (int k = 0; k < 6; k++) {
        seed(1);
        multum_texture source = picture(k % 3 == 2 ? 40 : 96, k % 3 == 2 ? 24 : 64, k >= 3);
        for (size_t f = 0; f < COUNT(formats); f++) {
            const double decibels = psnr(&source, formats[f], k % 3);
            if (!(decibels >= baseline[f][k] - 0.06))
                fail_msg("%s, case %d, fell to %.2f dB", multum_format_name(formats[f]), k,
                         decibels);
        }
        multum_texture_free(&source);
    }
}

TEST(two_colours_are_exact_and_opaque_stays_opaque) {
    seed(2);
    uint8_t texels[23][17][4];
    for (int k = 0; k < 8; k++) {
        const uint8_t colors[2][4] = {{(uint8_t)random_below(256), 172, 0, 255},
                                      {43, (uint8_t)random_below(256), 200, k % 2 ? 255 : 90}};
        for (int i = 0; i < 23 * 17; i++)
            memcpy(texels[i / 17][i % 17], colors[random_below(2)], 4);
        const multum_bake_options options = {MULTUM_ROLE_COLOR, F(ASTC_4X4) + k % 4,
                                             .effort = k / 4};
        multum_texture blocks = bake(texels, F(RGBA8), 17, 23, options),
                       plain = decode(&blocks, 0, F(RGBA8));
        assert_true(blocks.srgb);
        assert_memory_equal(plain.levels[0].data, texels, sizeof texels);
        multum_texture_free(&plain);
        plain = decode(&blocks, 1, F(RGBA8));
        assert_true(k % 2 == 0 || mean_of(&plain, 0, 3) == 255);
        multum_texture_free(&plain);
        multum_texture_free(&blocks);
    }
}

TEST(bytes_do_not_depend_on_threads_or_instruction_set) {
    static const multum_role roles[] = {MULTUM_ROLE_COLOR, MULTUM_ROLE_CUTOUT, MULTUM_ROLE_ORM,
                                        MULTUM_ROLE_NORMAL};
    seed(3);
    for (int k = 0; k < 4; k++) {
        multum_texture source = picture(k ? 75 : 190, 77, k < 2);
        const multum_bake_options options = {roles[k], k ? F(ASTC_4X4) + 3 * k + 1 : F(ASTC_4X4)};
        context = (multum_context){.threads = 1};
        multum_texture expected = bake_texture(&source, options);
        for (multum_cpu cpu = MULTUM_CPU_BASELINE; cpu <= MULTUM_CPU_AVX512; cpu++) {
            if (!multum_cpu_supported(cpu))
                continue;
            context = (multum_context){.threads = 1 + cpu, .cpu = cpu};
            multum_texture actual = bake_texture(&source, options);
            assert_same_texture(&actual, &expected);
            multum_texture_free(&actual);
        }
        multum_texture_free(&expected);
        multum_texture_free(&source);
    }
    context = (multum_context){0};
}

static multum_texture bumps(uint32_t side) {
    multum_texture t = noise(F(RGBA8), side, side, false);
    uint8_t *texel = t.levels[0].data;
    for (uint32_t i = 0; i < side * side; i++, texel += 4) {
        const uint32_t row = i / side;
        const double n[3] = {1.5 * sin(i % side / 3.0 + row / 8.0) + texel[0] / 2000.0,
                             1.5 * cos(row / 2.5) + texel[1] / 2000.0, 1};
        for (int c = 0; c < 3; c++)
            texel[c] = (uint8_t)lround(127.5 + 127.5 * n[c] / sqrt(n[0] * n[0] + n[1] * n[1] + 1));
        texel[3] = 255;
    }
    return t;
}

static double mean_degrees(const multum_texture *source, const multum_texture *blocks) {
    multum_texture plain = decode(blocks, 0, F(RGBA8));
    const uint8_t *texels[2] = {source->levels[0].data, plain.levels[0].data};
    double sum = 0;
    for (size_t i = 0; i < source->levels[0].size; i += 4) {
        double n[2][3];
        for (int k = 0; k < 2; k++) {
            n[k][0] = texels[k][i] / 127.5 - 1;
            n[k][1] = texels[k][i + 1] / 127.5 - 1;
            n[k][2] = sqrt(fmax(1 - n[k][0] * n[k][0] - n[k][1] * n[k][1], 0));
        }
        sum += hypot(hypot(n[0][0] - n[1][0], n[0][1] - n[1][1]), n[0][2] - n[1][2]);
    }
    multum_texture_free(&plain);
    return sum * 180 / M_PI / (source->width * source->height);
}

TEST(normals_are_stored_as_grey_and_alpha_and_looked_up_as_x_and_y) {
    seed(4);
    multum_texture source = bumps(48);
    multum_bake_options options = {MULTUM_ROLE_NORMAL, F(ASTC_6X6)};
    multum_texture two = bake_texture(&source, options);
    options.keep_z = true;
    multum_texture three = bake_texture(&source, options);
    assert_string_equal(two.swizzle, "ra01");
    assert_string_equal(three.swizzle, "");
    assert_true(mean_degrees(&source, &two) < 0.85 * mean_degrees(&source, &three));

    multum_texture seen = decode(&two, 0, F(RGBA8));
    two.swizzle[0] = '\0';
    multum_texture stored = decode(&two, 0, F(RGBA8));
    for (uint32_t i = 0; i < 48; i++) {
        const double x = sample_at(&seen, 0, i, i, 0), y = sample_at(&seen, 0, i, i, 1);
        assert_texel(&stored, 0, i, i, RGBA(x, x, x, y));
    }
    multum_texture *all[] = {&source, &two, &three, &seen, &stored};
    for (size_t i = 0; i < COUNT(all); i++)
        multum_texture_free(all[i]);
}

TEST(a_masks_edges_stay_out_of_a_quiet_channel) {
    seed(5);
    multum_texture source = picture(96, 96, false);
    uint8_t *texels = source.levels[0].data;
    for (size_t i = 0; i < source.levels[0].size; i += 4)
        texels[i + 2] = (uint8_t)(100 + texels[i + 2] / 8 + random_below(3));
    double errors[2] = {0};
    for (int masks = 0; masks < 2; masks++) {
        multum_texture blocks =
                           bake_texture(&source, (multum_bake_options){masks ? MULTUM_ROLE_ORM
                                                                             : MULTUM_ROLE_COLOR,
                                                                       F(ASTC_6X6), .levels = 1}),
                       plain = decode(&blocks, 0, F(RGBA8));
        for (size_t i = 2; i < source.levels[0].size; i += 4)
            errors[masks] += pow(((uint8_t *)plain.levels[0].data)[i] - texels[i], 2);
        multum_texture_free(&blocks);
        multum_texture_free(&plain);
    }
    assert_true(errors[1] < 0.92 * errors[0]);
    multum_texture_free(&source);
}

TEST(a_cutout_keeps_its_coverage) {
    seed(6);
    multum_texture source = picture(192, 192, false);
    for (uint32_t i = 0; i < 192 * 192; i++)
        ((uint8_t *)source.levels[0].data)[4 * i + 3] =
            (i % 192 + i / 192) % 11 < 2 || (i % 192 + 191 - i / 192) % 13 < 2 ? 255 : 0;
    multum_bake_options options = {MULTUM_ROLE_CUTOUT, .cutoff = 0.4F};
    multum_texture exact = bake_texture(&source, options);
    options.format = F(ASTC_6X6);
    multum_texture blocks = bake_texture(&source, options);
    assert_near(coverage_lost(&exact, &blocks, 3, 0.4), 0, 0.01);
    multum_texture_free(&source);
    multum_texture_free(&exact);
    multum_texture_free(&blocks);
}

static multum_bake_report choose(const multum_texture *source, multum_bake_options options) {
    const multum_image image = image_of(source);
    multum_bake_report report;
    multum_texture blocks;
    assert_done(multum_bake(&context, &image, &options, &blocks, &report));
    assert_int_equal(blocks.format, report.texture.format);
    multum_texture_free(&blocks);
    return report;
}

TEST(the_largest_block_that_meets_the_floor_is_chosen) {
    static const multum_format sizes[] = {F(ASTC_4X4), F(ASTC_6X6), F(ASTC_8X8), F(ASTC_12X12)};
    seed(7);
    multum_texture source = picture(72, 48, true);
    multum_bake_options options = {MULTUM_ROLE_DATA, MULTUM_FORMAT_ANY_ASTC, .levels = 1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        options.astc_blocks |= MULTUM_ASTC_BIT(sizes[i]);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const double decibels = psnr(&source, sizes[i], MULTUM_EFFORT_DEFAULT);
        for (size_t over = 0; over < 2; over++) {
            options.quality_floor = (float)decibels + (over ? 0.2F : -0.2F);
            const multum_bake_report report = choose(&source, options);
            assert_int_equal(report.texture.format, sizes[i ? i - over : 0]);
            assert_int_equal(report.quality < report.quality_floor, over && !i);
            if (!over)
                assert_near(report.quality, decibels, 0.1);
        }
    }
    multum_texture_free(&source);
}

TEST(the_mobile_target_picks_by_role) {
    static const struct {
        multum_format source, expected;
        multum_bake_options options;
    } cases[] = {{F(RGBA8), F(ASTC_12X12), {MULTUM_ROLE_COLOR, .quality_floor = 1}},
                 {F(RGBA8), F(ASTC_4X4), {MULTUM_ROLE_COLOR}},
                 {F(RGBA8), F(ASTC_6X6), {MULTUM_ROLE_CUTOUT, .quality_floor = 1}},
                 {F(RG16), F(ASTC_6X6), {MULTUM_ROLE_NORMAL, .quality_floor = 1}},
                 {F(RGBA16F),
                  F(ASTC_8X8_HDR),
                  {MULTUM_ROLE_HDR, .astc_blocks = MULTUM_ASTC_BIT(F(ASTC_8X8))}},
                 {F(R16), F(R16), {MULTUM_ROLE_DATA}},
                 {F(R8), F(R8), {.channels = {MULTUM_MEANING_NEAREST}}}};
    seed(8);
    for (size_t i = 0; i < COUNT(cases); i++) {
        multum_texture source = noise(cases[i].source, 27, 14, true), baked;
        multum_bake_options options = cases[i].options;
        options.target = MULTUM_TARGET_MOBILE;
        assert_int_equal(choose(&source, options).texture.format, cases[i].expected);
        const multum_image image = image_of(&source);
        options.astc_blocks = MULTUM_ASTC_BIT(F(ASTC_8X8));
        if (options.role == MULTUM_ROLE_NORMAL)
            assert_refused(multum_bake(&context, &image, &options, &baked, NULL),
                           MULTUM_ERROR_ARGUMENT, "6x6 or finer");
        options.format = F(BC7);
        assert_refused(multum_bake(&context, &image, &options, &baked, NULL), MULTUM_ERROR_ARGUMENT,
                       "need `format` astc");
        multum_texture_free(&source);
    }
}

RUN_TESTS(T(quality_holds_its_baseline), T(two_colours_are_exact_and_opaque_stays_opaque),
          T(bytes_do_not_depend_on_threads_or_instruction_set),
          T(normals_are_stored_as_grey_and_alpha_and_looked_up_as_x_and_y),
          T(a_masks_edges_stay_out_of_a_quiet_channel), T(a_cutout_keeps_its_coverage),
          T(the_largest_block_that_meets_the_floor_is_chosen), T(the_mobile_target_picks_by_role))
