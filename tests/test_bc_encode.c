/* The BCn encoders, through the decoders that test_bc.c holds to Mesa. */
#include "blocks.h"

static const multum_format formats[] = {F(BC1), F(BC3), F(BC4), F(BC5), F(BC6H), F(BC7)};

TEST(quality_holds_its_baseline) {
    /* Opaque, then a sprite: fast, default and best. */
    static const double baseline[][6] = {
        {32.03, 32.23, 32.24, 32.03, 32.23, 32.24}, {33.28, 33.48, 33.48, 32.63, 32.92, 32.93},
        {42.50, 43.15, 43.38, 42.50, 43.15, 43.38}, {41.16, 42.02, 42.31, 41.16, 42.02, 42.31},
        {32.93, 37.14, 37.39, 32.93, 37.14, 37.39}, {39.96, 40.72, 41.19, 34.77, 34.85, 35.04}};
    static const multum_effort efforts[] = {MULTUM_EFFORT_FAST, MULTUM_EFFORT_DEFAULT,
                                            MULTUM_EFFORT_BEST};
    for (int k = 0; k < 6; k++) {
        seed(1);
        multum_texture source = picture(96, 64, k >= 3);
        for (size_t f = 0; f < COUNT(formats); f++) {
            const double decibels = psnr(&source, formats[f], efforts[k % 3]);
            if (!(decibels >= baseline[f][k] - 0.02))
                fail_msg("%s, case %d, fell to %.2f dB", multum_format_name(formats[f]), k,
                         decibels);
        }
        multum_texture_free(&source);
    }
}

TEST(bc7_sets_apart_whichever_channel_goes_its_own_way) {
    for (int i = 0; i < 8; i++) {
        seed(7);
        multum_texture source = picture(32, 32, false);
        uint8_t *texel = source.levels[0].data;
        /* Two levels in the lone channel and four along the others' line: mode 5 holds both. */
        for (int n = 0; n < 32 * 32; n++, texel += 4) {
            memset(texel, (int)(20 + 60 * random_below(4)), 4);
            texel[3] = i % 4 == 2 ? texel[3] : 255;
            texel[i % 4] = (uint8_t)(30 + 200 * random_below(2));
        }
        assert_true(psnr(&source, F(BC7), i < 4 ? MULTUM_EFFORT_FAST : MULTUM_EFFORT_DEFAULT) > 40);
        multum_texture_free(&source);
    }
}

TEST(solid_colours_are_as_exact_as_the_format_allows_on_every_level) {
    for (int value = 0; value < 256; value++) {
        const uint8_t color[4] = {(uint8_t)value, (uint8_t)(255 - value), (uint8_t)(value * 7),
                                  value % 2 ? 255 : (uint8_t)value};
        uint8_t texels[6 * 5][4];
        for (size_t i = 0; i < COUNT(texels); i++)
            memcpy(texels[i], color, 4);
        for (size_t f = 0; f < COUNT(formats); f++) {
            const bool coarse =
                formats[f] == F(BC1) || formats[f] == F(BC3) || formats[f] == F(BC6H);
            const int channels = formats[f] == F(BC4)                           ? 1
                                 : formats[f] == F(BC5)                         ? 2
                                 : formats[f] == F(BC3) || formats[f] == F(BC7) ? 4
                                                                                : 3;
            multum_texture blocks =
                bake(texels, F(RGBA8), 6, 5,
                     (multum_bake_options){MULTUM_ROLE_DATA, formats[f], .effort = value % 3});
            for (uint32_t level = 0; level < blocks.level_count; level++) {
                multum_texture plain = decode(&blocks, level, F(RGBA32F));
                for (uint32_t i = 0; i < plain.width * plain.height * 4; i++)
                    if ((int)i % 4 < channels)
                        assert_near(255 * ((float *)plain.levels[0].data)[i], color[i % 4],
                                    coarse && i % 4 < 3 ? 1.01 : 0.01);
                multum_texture_free(&plain);
            }
            multum_texture_free(&blocks);
        }
    }
}

TEST(opaque_stays_opaque_and_colour_is_tagged) {
    static const multum_format with_alpha[] = {F(BC1), F(BC3), F(BC7)};
    seed(2);
    multum_texture source = noise(F(RGBA8), 70, 38, false);
    for (size_t i = 3; i < source.levels[0].size; i += 4)
        ((uint8_t *)source.levels[0].data)[i] = 255;
    for (int i = 0; i < 9; i++) {
        multum_texture blocks = bake_texture(
            &source, (multum_bake_options){MULTUM_ROLE_COLOR, with_alpha[i / 3], .effort = i % 3});
        assert_true(blocks.srgb);
        for (uint32_t level = 0; level < blocks.level_count; level++) {
            multum_texture plain = decode(&blocks, level, F(RGBA8));
            assert_true(mean_of(&plain, 0, 3) == 255);
            multum_texture_free(&plain);
        }
        multum_texture_free(&blocks);
    }
    multum_texture_free(&source);
}

TEST(cutouts_keep_level_0s_texels_on_their_side_and_the_others_coverage) {
    seed(3);
    multum_texture source = picture(90, 70, true);
    for (int i = 0; i < 12; i++) {
        multum_bake_options options = {MULTUM_ROLE_CUTOUT, .cutoff = 0.2F + 0.05F * (float)i,
                                       .effort = i % 3};
        multum_texture exact = bake_texture(&source, options);
        options.format = i % 2 ? F(BC1) : F(BC3);
        multum_texture blocks = bake_texture(&source, options);
        multum_texture plain = decode(&blocks, 0, F(RGBA8));
        const uint8_t *ours = plain.levels[0].data, *wanted = exact.levels[0].data;
        for (uint32_t at = 3; at < plain.levels[0].size; at += 4)
            assert_int_equal(ours[at] >= 255 * options.cutoff, wanted[at] >= 255 * options.cutoff);
        assert_near(coverage_lost(&exact, &blocks, 2, options.cutoff), 0, i % 2 ? 0.03 : 0.008);
        multum_texture_free(&plain);
        multum_texture_free(&exact);
        multum_texture_free(&blocks);
    }
    multum_texture_free(&source);
}

/* Of alpha and of colour as far as that shows it, or of the whole unit normal. */
static double error_as_seen(const multum_texture *source, multum_format format, multum_role role) {
    multum_texture blocks = bake_texture(source, (multum_bake_options){role, format, .levels = 1}),
                   plain = decode(&blocks, 0, F(RGBA8));
    const uint8_t *a = source->levels[0].data, *b = plain.levels[0].data;
    double error = 0;
    for (size_t i = 0; i < plain.levels[0].size; i += 4) {
        for (size_t c = 0; c < (format == F(BC5) ? 2 : 3); c++)
            error += pow((a[i + c] - b[i + c]) * a[i + 3] / 255.0, 2);
        error += pow(a[i + 3] - b[i + 3], 2);
        if (format == F(BC5))
            error += pow(
                sqrt(fmax(127.5 * 127.5 - pow(a[i] - 127.5, 2) - pow(a[i + 1] - 127.5, 2), 0)) -
                    sqrt(fmax(127.5 * 127.5 - pow(b[i] - 127.5, 2) - pow(b[i + 1] - 127.5, 2), 0)),
                2);
    }
    multum_texture_free(&blocks);
    multum_texture_free(&plain);
    return error;
}

TEST(the_error_follows_the_role) {
    seed(5);
    multum_texture sprite = picture(96, 64, true), normals = picture(96, 64, false);
    uint8_t *alpha = (uint8_t *)sprite.levels[0].data + 3, *xy = normals.levels[0].data;
    for (size_t i = 0; i < sprite.levels[0].size; i += 4) {
        alpha[i] += !alpha[i]; /* so that role color recolours nothing */
        xy[i] = (uint8_t)(128 + 122 * sin((double)i / 9));
        xy[i + 1] = 128;
    }
    assert_true(error_as_seen(&sprite, F(BC3), MULTUM_ROLE_COLOR) <
                0.97 * error_as_seen(&sprite, F(BC3), MULTUM_ROLE_DATA));
    assert_true(error_as_seen(&sprite, F(BC7), MULTUM_ROLE_COLOR) <
                0.97 * error_as_seen(&sprite, F(BC7), MULTUM_ROLE_DATA));
    assert_true(error_as_seen(&normals, F(BC5), MULTUM_ROLE_NORMAL) <
                0.97 * error_as_seen(&normals, F(BC5), MULTUM_ROLE_DATA));
    multum_texture_free(&sprite);
    multum_texture_free(&normals);
}

static double mean_angle_in_bc7(const multum_texture *source, multum_role role) {
    multum_texture blocks = bake_texture(source, (multum_bake_options){role, F(BC7), .levels = 1}),
                   plain = decode(&blocks, 0, F(RGBA8));
    const uint8_t *a = source->levels[0].data, *b = plain.levels[0].data;
    double sum = 0;
    for (size_t i = 0; i < plain.levels[0].size; i += 4) {
        double aa = 0, ab = 0, bb = 0;
        for (size_t c = i; c < i + 3; c++) {
            const double x = a[c] - 127.5, y = b[c] - 127.5;
            aa += x * x;
            ab += x * y;
            bb += y * y;
        }
        sum += acos(fmin(ab / sqrt(aa * bb), 1));
    }
    multum_texture_free(&blocks);
    multum_texture_free(&plain);
    return sum / source->width / source->height;
}

TEST(normals_in_bc7_keep_their_angle_better_than_data_does) {
    seed(6);
    multum_texture normals = picture(96, 64, false);
    uint8_t *n = normals.levels[0].data;
    for (size_t i = 0; i < normals.levels[0].size; i += 4) {
        const double x = random_below(21) / 100.0 - 0.1, y = random_below(21) / 100.0 - 0.1;
        n[i] = (uint8_t)(128 + 127.5 * x);
        n[i + 1] = (uint8_t)(128 + 127.5 * y);
        n[i + 2] = (uint8_t)(255 - random_below(20)); /* as a JPEG leaves it */
    }
    assert_true(mean_angle_in_bc7(&normals, MULTUM_ROLE_NORMAL) <
                0.9 * mean_angle_in_bc7(&normals, MULTUM_ROLE_DATA));
    multum_texture_free(&normals);
}

/* test_encode.c has the same check for threads. */
TEST(bytes_do_not_depend_on_the_instruction_set) {
    seed(4);
    for (int i = 0; i < 54; i++) {
        const uint32_t width = 1 + random_below(i % 9 ? 90 : 400),
                       height = 1 + random_below(i % 9 ? 20 : 100);
        multum_texture source =
            i / 18 == 2 ? noise(F(RGBA8), width, height, true) : picture(width, height, i / 18);
        for (size_t at = 0; i % 2 && at < source.levels[0].size / 2;
             at++) /* flat blocks beside others */
            if (at / 48 % 2)
                ((uint8_t *)source.levels[0].data)[at] = at % 4 == 3 ? 255 : (uint8_t)(77 + at % 4);
        const multum_bake_options options = {MULTUM_ROLE_COLOR, formats[i % 6],
                                             .effort = i / 6 % 3};
        context = (multum_context){.cpu = MULTUM_CPU_BASELINE};
        multum_texture first = bake_texture(&source, options);
        for (multum_cpu cpu = MULTUM_CPU_AVX2; cpu <= MULTUM_CPU_AVX512; cpu++) {
            context = (multum_context){.cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST};
            multum_texture other = bake_texture(&source, options);
            assert_same_texture(&first, &other);
            multum_texture_free(&other);
        }
        multum_texture_free(&first);
        multum_texture_free(&source);
    }
    context = (multum_context){0};
}

TEST(the_desktop_target_drops_an_hdr_alpha_only_if_all_of_it_is_1) {
    float texels[8][16][4];
    const multum_input input = {{texels, 0, 16, 8, F(RGBA32F)}};
    const multum_bake_options options = {.target = MULTUM_TARGET_DESKTOP};
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < 8 * 16 * 4; k++)
            texels[k / 64][k / 4 % 16][k % 4] = k % 4 < 3 ? (float)k / 9 : 1;
        texels[7][15][3] = i ? 0.5F : 1;
        multum_texture flat = bake(texels, F(RGBA32F), 16, 8, options), cube;
        assert_done(multum_assemble(&context, &(multum_assembly){&input, 1, MULTUM_ARRANGE_CUBE},
                                    &options, &cube, NULL));
        assert_true(flat.format == (i ? F(RGBA16F) : F(BC6H)) && cube.format == flat.format);
        multum_texture_free(&flat);
        multum_texture_free(&cube);
    }
}

TEST(grey_roughness_saved_as_rgba_gets_the_blocks_of_a_grey_file) {
    uint8_t grey[8 * 16], texels[8 * 16][4];
    const multum_bake_options options = {MULTUM_ROLE_ROUGHNESS, .target = MULTUM_TARGET_DESKTOP};
    for (int k = 0; k < 8 * 16; k++) {
        grey[k] = (uint8_t)random_below(256);
        memcpy(texels[k], (uint8_t[]){grey[k], grey[k], grey[k], 255}, 4);
    }
    multum_texture t[3] = {bake(grey, F(R8), 16, 8, options),
                           bake(texels, F(RGBA8), 16, 8, options)};
    texels[8 * 16 - 1][3] = 128;
    t[2] = bake(texels, F(RGBA8), 16, 8, options);
    assert_true(t[1].format == F(BC4) && t[2].format == F(BC7));
    for (uint32_t i = 0; i < t[0].level_count; i++)
        assert_memory_equal(t[0].levels[i].data, t[1].levels[i].data, t[0].levels[i].size);
    for (int i = 0; i < 3; i++)
        multum_texture_free(&t[i]);
}

TEST(the_desktop_target_picks_by_role_and_needs_multiples_of_4) {
    static const struct {
        multum_format source, expected;
        multum_bake_options options;
    } cases[] = {{F(RGBA8), F(BC7), {MULTUM_ROLE_COLOR}},
                 {F(RGBA8), F(BC7), {MULTUM_ROLE_CUTOUT}},
                 {F(RG16), F(BC5), {MULTUM_ROLE_NORMAL}},
                 {F(RGBA8), F(BC7), {MULTUM_ROLE_NORMAL, .object_space = true}},
                 {F(R8), F(BC4), {MULTUM_ROLE_ROUGHNESS}},
                 {F(RGBA8), F(BC7), {MULTUM_ROLE_ORM}},
                 {F(RGBA16F), F(BC6H), {MULTUM_ROLE_HDR, .swizzle = "rgb1"}},
                 {F(RGBA32F), F(RGBA16F), {MULTUM_ROLE_HDR}},
                 {F(R16), F(R16), {MULTUM_ROLE_DATA}},
                 {F(R8), F(R8), {.channels = {MULTUM_MEANING_NEAREST}}}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        multum_texture source = noise(cases[i].source, 27, 6, true), baked;
        const multum_image image = image_of(&source);
        multum_bake_options options = cases[i].options;
        options.target = MULTUM_TARGET_DESKTOP;
        options.max_size = i % 2 ? 16 : 0;
        if (cases[i].expected >= F(BC1))
            assert_refused(multum_bake(&context, &image, &options, &baked, NULL),
                           MULTUM_ERROR_UNSUPPORTED, "add `resize`");
        options.resize = true;
        baked = bake_texture(&source, options);
        assert_true(baked.format == cases[i].expected && baked.width == (i % 2 ? 16 : 28) &&
                    baked.height == (i % 2 ? 4 : 8));
        multum_texture_free(&baked);
        multum_texture_free(&source);
    }
}

RUN_TESTS(T(quality_holds_its_baseline), T(bc7_sets_apart_whichever_channel_goes_its_own_way),
          T(solid_colours_are_as_exact_as_the_format_allows_on_every_level),
          T(opaque_stays_opaque_and_colour_is_tagged),
          T(cutouts_keep_level_0s_texels_on_their_side_and_the_others_coverage),
          T(the_error_follows_the_role), T(normals_in_bc7_keep_their_angle_better_than_data_does),
          T(bytes_do_not_depend_on_the_instruction_set),
          T(the_desktop_target_drops_an_hdr_alpha_only_if_all_of_it_is_1),
          T(grey_roughness_saved_as_rgba_gets_the_blocks_of_a_grey_file),
          T(the_desktop_target_picks_by_role_and_needs_multiples_of_4))
