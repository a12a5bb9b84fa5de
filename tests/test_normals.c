/* Normal maps: the coding that every filter shares, and the fitted chain. */
#include "support.h"

#define NORMALS(...) ((multum_bake_options){.role = MULTUM_ROLE_NORMAL, __VA_ARGS__})
#define EACH_FILTER(filter) \
    for (multum_filter(filter) = MULTUM_FILTER_AUTO; (filter) <= MULTUM_FILTER_FIT; (filter)++)

static multum_texture repeated(const void *texels, size_t size, multum_format format,
                               uint32_t width, uint32_t height) {
    multum_texture texture = noise(format, width, height, false);
    for (size_t i = 0; i < texture.levels[0].size; i++)
        ((uint8_t *)texture.levels[0].data)[i] = ((const uint8_t *)texels)[i % size];
    return texture;
}

static void assert_even(const multum_texture *source, multum_bake_options options,
                        uint32_t first_level, const double *expected) {
    multum_texture baked = bake_texture(source, options);
    for (uint32_t i = first_level; i < baked.level_count; i++)
        for (uint32_t at = 0; at < baked.levels[i].width * baked.levels[i].height; at++)
            assert_texel(&baked, i, at % baked.levels[i].width, at / baked.levels[i].width,
                         expected);
    multum_texture_free(&baked);
}

static double component(const multum_texture *texture, uint32_t level, uint32_t x, uint32_t y,
                        int c) {
    return 2 * sample_at(texture, level, x, y, c) / one_of(texture->format) - 1;
}

/* Random unit normals within `tilt` of z, as RGBA16. */
static multum_texture bumps(uint32_t width, uint32_t height, double tilt) {
    multum_texture texture = noise(MULTUM_FORMAT_RGBA16, width, height, false);
    uint16_t *texel = texture.levels[0].data;
    for (uint32_t i = 0; i < width * height; i++, texel += 4) {
        const double x = tilt * (2 * random_unit() - 1);
        const double y = tilt * (2 * random_unit() - 1);
        const double v[3] = {x, y, sqrt(1 - x * x - y * y)};
        for (int c = 0; c < 3; c++)
            texel[c] = (uint16_t)lround(32767.5 * (v[c] + 1));
        texel[3] = 65535;
    }
    return texture;
}

static multum_texture converted(const multum_texture *source, multum_format format) {
    return bake_texture(
        source, (multum_bake_options){.role = MULTUM_ROLE_DATA, .format = format, .levels = 1});
}

static void assert_alike(const multum_texture *a, const multum_texture *b, int channels,
                         double tolerance) {
    for (uint32_t i = 1; i < a->level_count; i++)
        for (uint32_t y = 0; y < a->levels[i].height; y++)
            for (uint32_t x = 0; x < a->levels[i].width; x++)
                for (int c = 0; c < channels; c++)
                    assert_near(component(a, i, x, y, c), component(b, i, x, y, c), tolerance);
}

TEST(flat_maps_stay_flat_with_any_filter) {
    static const uint32_t sizes[][2] = {{1, 1}, {8, 2}, {1, 9}, {64, 64}, {75, 38}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        multum_texture bytes = repeated((uint8_t[]){128, 128, 255, 255}, 4, MULTUM_FORMAT_RGBA8,
                                        sizes[i][0], sizes[i][1]);
        multum_texture words = repeated((uint16_t[]){32768, 32768, 65535, 65535}, 8,
                                        MULTUM_FORMAT_RGBA16, sizes[i][0], sizes[i][1]);
        EACH_FILTER(filter) {
            const multum_bake_options options =
                NORMALS(.filter = filter, .format = MULTUM_FORMAT_RGBA8);
            assert_even(&bytes, options, 0, RGBA(128, 128, 255, 255));
            assert_even(&words, options, 0, RGBA(128, 128, 255, 255));
        }
        multum_texture_free(&bytes);
        multum_texture_free(&words);
    }
}

TEST(a_flipped_green_holds_on_every_level) {
    multum_texture source =
        repeated((uint8_t[]){128, 204, 230, 255}, 4, MULTUM_FORMAT_RGBA8, 64, 16);
    EACH_FILTER(filter) {
        assert_even(&source, NORMALS(.filter = filter, .flip_green = true), 0,
                    RGBA(128, 51, 230, 255));
    }
    multum_texture_free(&source);
}

TEST(opposed_normals_give_z) {
    static const uint8_t pairs[][8] = {{217, 128, 217, 255, 38, 128, 217, 255},
                                       {255, 128, 128, 255, 0, 128, 128, 255}}; /* these cancel */
    for (uint32_t i = 0; i < 4; i++) {
        multum_texture source = repeated(pairs[i % 2], 8, MULTUM_FORMAT_RGBA8, i < 2 ? 2 : 64, 4);
        assert_even(&source, NORMALS(), 1, RGBA(128, 128, 255, 255));
        assert_even(&source, NORMALS(.filter = MULTUM_FILTER_BOX), 1, RGBA(128, 128, 255, 255));
        multum_texture_free(&source);
    }
}

TEST(alpha_can_hold_the_length_of_the_mean) {
    multum_texture source =
        repeated((uint8_t[]){204, 128, 230, 9, 51, 128, 230, 9}, 8, MULTUM_FORMAT_RGBA8, 64, 8);
    assert_even(&source, NORMALS(.store_length = true), 1, RGBA(128, 128, 255, 204));
    multum_texture_free(&source);
}

TEST(the_box_gives_the_mean_direction_and_length_of_the_base) {
    seed(1);
    multum_texture source = bumps(75, 38, 0.7);
    multum_texture baked = bake_texture(&source, NORMALS(.store_length = true));
    double mean[3];
    for (int c = 0; c < 3; c++)
        mean[c] = mean_of(&source, 0, c) / 32767.5 - 1;
    const uint32_t last = baked.level_count - 1;
    for (int c = 0; c < 3; c++)
        assert_near(component(&baked, last, 0, 0, c) * sample_at(&baked, last, 0, 0, 3) / 65535,
                    mean[c], 1e-4);
    multum_texture_free(&baked);
    multum_texture_free(&source);
}

TEST(any_texels_give_unit_normals_and_keep_level_0) {
    seed(2);
    for (int i = 0; i < 120; i++) {
        const multum_format format = random_below(2) ? MULTUM_FORMAT_RGBA8 : MULTUM_FORMAT_RGBA16;
        multum_texture source = noise(format, 1 + random_below(80), 1 + random_below(40), true);
        multum_texture baked =
            bake_texture(&source, NORMALS(.filter = i % 2 ? 0 : random_below(MULTUM_FILTER_FIT),
                                          .wrap_u = random_below(3), .wrap_v = random_below(3),
                                          .object_space = true));
        assert_memory_equal(baked.levels[0].data, source.levels[0].data, source.levels[0].size);
        for (uint32_t level = 1; level < baked.level_count; level++) {
            const uint32_t width = baked.levels[level].width;
            for (uint32_t at = 0; at < width * baked.levels[level].height; at++) {
                double squared = 0;
                for (int c = 0; c < 3; c++)
                    squared += pow(component(&baked, level, at % width, at / width, c), 2);
                assert_near(sqrt(squared), 1, format == MULTUM_FORMAT_RGBA8 ? 0.007 : 3e-5);
            }
        }
        multum_texture_free(&baked);
        multum_texture_free(&source);
    }
}

TEST(two_channels_give_what_three_do) {
    seed(3);
    multum_texture whole = bumps(66, 37, 0.6);
    multum_texture pair = converted(&whole, MULTUM_FORMAT_RG16);
    multum_texture no_blue = converted(&pair, MULTUM_FORMAT_RGBA16);
    EACH_FILTER(filter) {
        multum_texture expected = bake_texture(&whole, NORMALS(.filter = filter));
        multum_texture from_pair = bake_texture(&pair, NORMALS(.filter = filter));
        multum_texture rebuilt = bake_texture(&no_blue, NORMALS(.filter = filter));
        assert_alike(&from_pair, &expected, 2, 2e-4);
        assert_alike(&rebuilt, &expected, 3, 2e-4);
        multum_texture_free(&expected);
        multum_texture_free(&from_pair);
        multum_texture_free(&rebuilt);
    }
    multum_texture_free(&whole);
    multum_texture_free(&pair);
    multum_texture_free(&no_blue);
}

TEST(the_sample_type_changes_only_the_rounding) {
    seed(4);
    multum_texture deep = bumps(70, 36, 0.5);
    multum_texture bytes = converted(&deep, MULTUM_FORMAT_RGBA8);
    uint8_t *samples = bytes.levels[0].data;
    for (size_t i = 0; i < bytes.levels[0].size; i += 4) { /* short vectors, as JPEG leaves them */
        samples[i + 2] -= (uint8_t)random_below(50);
        samples[i + 3] = (uint8_t)random_below(256);
    }
    multum_texture floats = converted(&bytes, MULTUM_FORMAT_RGBA32F);
    multum_texture expected = bake_texture(&floats, NORMALS());
    multum_texture narrow = bake_texture(&bytes, NORMALS());
    multum_texture wide = bake_texture(&bytes, NORMALS(.format = MULTUM_FORMAT_RGBA16));
    assert_alike(&narrow, &expected, 4, 1.01 / 255);
    assert_alike(&wide, &expected, 4, 1e-4);
    multum_texture *all[] = {&deep, &bytes, &floats, &expected, &narrow, &wide};
    for (size_t i = 0; i < COUNT(all); i++)
        multum_texture_free(all[i]);
}

TEST(a_fourth_channel_is_plain_data) {
    seed(5);
    for (uint32_t width = 63; width <= 64; width++) {
        multum_texture source = noise(MULTUM_FORMAT_RGBA8, width, 22, true);
        multum_texture baked = bake_texture(&source, NORMALS());
        multum_texture plain =
            bake_texture(&source, (multum_bake_options){.role = MULTUM_ROLE_DATA});
        for (uint32_t i = 1; i < baked.level_count; i++)
            for (uint32_t y = 0; y < baked.levels[i].height; y++)
                for (uint32_t x = 0; x < baked.levels[i].width; x++)
                    assert_near(sample_at(&baked, i, x, y, 3), sample_at(&plain, i, x, y, 3), 1);
        multum_texture_free(&source);
        multum_texture_free(&baked);
        multum_texture_free(&plain);
    }
}

TEST(object_space_normals_may_point_away) {
    multum_texture source =
        repeated((uint8_t[]){204, 128, 25, 255, 51, 128, 25, 255}, 8, MULTUM_FORMAT_RGBA8, 32, 32);
    assert_even(&source, NORMALS(.object_space = true), 1, RGBA(128, 128, 0, 255));
    multum_texture_free(&source);
}

TEST(signed_floats_stay_signed_and_a_nan_stays_local) {
    multum_texture source =
        repeated((float[]){-0.6F, 0, 0.8F, 1}, 16, MULTUM_FORMAT_RGBA32F, 64, 64);
    assert_even(&source, NORMALS(.format = MULTUM_FORMAT_RGBA8), 0, RGBA(51, 128, 230, 255));
    float *samples = source.levels[0].data;
    samples[0] = NAN;
    samples[5] = INFINITY;
    multum_texture baked = bake_texture(&source, NORMALS());
    for (uint32_t i = 1; i < baked.level_count; i++)
        assert_near(mean_of(&baked, i, 0), -0.6, 0.01);
    multum_texture_free(&baked);
    multum_texture_free(&source);
}

TEST(a_thin_bevel_hardly_tilts_the_pane) {
    multum_texture source =
        repeated((uint8_t[]){128, 128, 255, 255}, 4, MULTUM_FORMAT_RGBA8, 64, 64);
    for (size_t i = 5; i < 64 * 64; i += 8)
        memcpy((uint8_t *)source.levels[0].data + 4 * i, (uint8_t[]){230, 128, 204}, 3);
    multum_texture fitted = bake_texture(&source, NORMALS());
    multum_texture box = bake_texture(&source, NORMALS(.filter = MULTUM_FILTER_BOX));
    assert_near(component(&box, 3, 4, 4, 0), 0.11, 0.01);
    assert_near(component(&fitted, 3, 4, 4, 0), 0, 0.11 / 3);
    multum_texture_free(&source);
    multum_texture_free(&fitted);
    multum_texture_free(&box);
}

TEST(sharpening_never_turns_a_normal_into_the_surface) {
    /* Stripes that lie almost in the surface, between flat ones, are where it would overshoot. */
    multum_texture source =
        repeated((uint8_t[]){128, 128, 255, 255}, 4, MULTUM_FORMAT_RGBA8, 64, 64);
    for (size_t i = 0; i < 64 * 64; i++)
        if (i % 32 < 16)
            memcpy((uint8_t *)source.levels[0].data + 4 * i, (uint8_t[]){255, 128, 130}, 3);
    multum_texture baked = bake_texture(&source, NORMALS());
    for (uint32_t i = 1; i < baked.level_count; i++)
        for (uint32_t x = 0; x < baked.levels[i].width; x++)
            assert_true(sample_at(&baked, i, x, 0, 2) >= 127);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

TEST(a_repeating_map_has_no_seam) {
    seed(6);
    enum { SIDE = 64, SHIFT = 32 };
    multum_texture source = bumps(SIDE, SIDE, 0.6);
    multum_texture rolled = bumps(SIDE, SIDE, 0);
    for (int i = 0; i < SIDE * SIDE; i++)
        ((uint64_t *)rolled.levels[0].data)[(i / SIDE ^ SHIFT) * SIDE + (i % SIDE ^ SHIFT)] =
            ((uint64_t *)source.levels[0].data)[i];
    const multum_bake_options options =
        NORMALS(.wrap_u = MULTUM_WRAP_REPEAT, .wrap_v = MULTUM_WRAP_REPEAT);
    multum_texture a = bake_texture(&source, options);
    multum_texture b = bake_texture(&rolled, options);
    for (uint32_t i = 1; SHIFT >> i; i++)
        for (uint32_t y = 0; y < a.levels[i].height; y++)
            for (uint32_t x = 0; x < a.levels[i].width; x++)
                assert_true(sample_at(&a, i, x, y, 0) ==
                            sample_at(&b, i, x ^ SHIFT >> i, y ^ SHIFT >> i, 0));
    multum_texture *all[] = {&source, &rolled, &a, &b};
    for (size_t i = 0; i < COUNT(all); i++)
        multum_texture_free(all[i]);
}

TEST(odd_sides_keep_a_slope_in_place) {
    enum { WIDTH = 95, HEIGHT = 47 };
    static float texels[HEIGHT][WIDTH][4];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(texels[y][x],
                   (float[]){0.5F + 0.02F * ((float)x + 0.5F) / WIDTH,
                             0.5F + 0.02F * ((float)y + 0.5F) / HEIGHT, 1, 1},
                   sizeof texels[y][x]);
    multum_texture baked = bake(texels, MULTUM_FORMAT_RGBA32F, WIDTH, HEIGHT, NORMALS());
    for (uint32_t i = 1; i <= 3; i++) {
        const uint32_t width = baked.levels[i].width;
        const uint32_t height = baked.levels[i].height;
        for (uint32_t y = 2; y < height - 2; y++) {
            for (uint32_t x = 2; x < width - 2; x++) {
                assert_near(component(&baked, i, x, y, 0) / 0.04 * width, x + 0.5, 0.1);
                assert_near(component(&baked, i, x, y, 1) / 0.04 * height, y + 0.5, 0.1);
            }
        }
    }
    multum_texture_free(&baked);
}

TEST(rows_may_run_backwards) {
    seed(8);
    enum { WIDTH = 64, HEIGHT = 10, PITCH = 4 * WIDTH };
    static uint8_t backwards[HEIGHT][PITCH];
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, WIDTH, HEIGHT, false);
    multum_texture baked;
    multum_texture expected = bake_texture(&source, NORMALS());
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(backwards[HEIGHT - 1 - y], (uint8_t *)source.levels[0].data + y * PITCH, PITCH);
    const multum_image image = {backwards[HEIGHT - 1], -PITCH, WIDTH, HEIGHT, MULTUM_FORMAT_RGBA8};
    assert_done(multum_bake(&context, &image, &NORMALS(), &baked, NULL));
    assert_same_texture(&baked, &expected);
    multum_texture_free(&source);
    multum_texture_free(&baked);
    multum_texture_free(&expected);
}

TEST(bytes_do_not_depend_on_threads_or_instruction_set) {
    seed(7);
    for (uint32_t i = 0; i < 60; i++) {
        const bool large = i % 15 == 0;
        const multum_format format =
            large ? MULTUM_FORMAT_RGBA8 : MULTUM_FORMAT_RG8 + 3 * random_below(4) + random_below(2);
        multum_texture source = noise(format, large ? 600 + i : 1 + random_below(100),
                                      large ? 700 + i / 2 : 1 + random_below(100), true);
        const multum_bake_options options =
            NORMALS(.wrap_u = random_below(3), .wrap_v = i / 15 % 3,
                    .filter = i % 5 == 1 ? MULTUM_FILTER_KAISER : 0);
        context = (multum_context){.threads = 1, .cpu = MULTUM_CPU_BASELINE};
        multum_texture first = bake_texture(&source, options);
        for (multum_cpu cpu = MULTUM_CPU_AVX2; cpu <= MULTUM_CPU_AVX512; cpu++) {
            context = (multum_context){.threads = cpu,
                                       .cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST};
            multum_texture other = bake_texture(&source, options);
            assert_same_texture(&first, &other);
            multum_texture_free(&other);
        }
        multum_texture_free(&first);
        multum_texture_free(&source);
    }
    context = (multum_context){0};
}

RUN_TESTS(T(flat_maps_stay_flat_with_any_filter), T(a_flipped_green_holds_on_every_level),
          T(opposed_normals_give_z), T(alpha_can_hold_the_length_of_the_mean),
          T(the_box_gives_the_mean_direction_and_length_of_the_base),
          T(any_texels_give_unit_normals_and_keep_level_0), T(two_channels_give_what_three_do),
          T(the_sample_type_changes_only_the_rounding), T(a_fourth_channel_is_plain_data),
          T(object_space_normals_may_point_away),
          T(signed_floats_stay_signed_and_a_nan_stays_local), T(a_thin_bevel_hardly_tilts_the_pane),
          T(sharpening_never_turns_a_normal_into_the_surface), T(a_repeating_map_has_no_seam),
          T(odd_sides_keep_a_slope_in_place), T(rows_may_run_backwards),
          T(bytes_do_not_depend_on_threads_or_instruction_set))
