/* Packed masks: each channel by its own meaning. */
#include "support.h"

#define MEANING(name) MULTUM_MEANING_##name

static double unit_sample(const multum_texture *t, uint32_t level, uint32_t x, uint32_t y, int c) {
    return sample_at(t, level, x, y, c) / one_of(t->format);
}

/* Over the source texels that a texel's area touches. */
static double extreme_under(const multum_texture *source, const multum_level *level, uint32_t x,
                            uint32_t y, int c, double sign) {
    double most = -INFINITY;
    for (uint32_t v = y * source->height / level->height;
         v * level->height < (y + 1) * source->height; v++)
        for (uint32_t u = x * source->width / level->width;
             u * level->width < (x + 1) * source->width; u++)
            most = fmax(most, sign * unit_sample(source, 0, u, v, c));
    return most;
}

static void check_picks(const multum_texture *source, const multum_texture *baked, uint32_t level,
                        int c, multum_meaning meaning) {
    const multum_level *l = &baked->levels[level];
    const bool same = source->format == baked->format,
               even = source->width % l->width == 0 && source->height % l->height == 0 &&
                      !(source->width & (source->width - 1)) &&
                      !(source->height & (source->height - 1));
    for (uint32_t i = 0; i < l->width * l->height; i++) {
        const uint32_t x = i % l->width, y = i / l->width;
        const double value = unit_sample(baked, level, x, y, c),
                     sign = meaning == MEANING(MIN) ? -1 : 1;
        if (meaning == MEANING(NEAREST)) {
            assert_near(value,
                        unit_sample(source, 0, (uint32_t)((x + 0.5) * source->width / l->width),
                                    (uint32_t)((y + 0.5) * source->height / l->height), c),
                        same ? 0 : 0.51 / 255);
            continue;
        }
        const double beyond = sign * value - extreme_under(source, l, x, y, c, sign);
        assert_true(beyond >= (same ? 0 : -1e-7));
        if (even)
            assert_near(beyond, 0, same ? 0 : 1.0 / 255);
    }
}

TEST(minima_and_maxima_are_conservative_and_ids_are_never_mixed) {
    static const multum_meaning picks[] = {MEANING(MIN), MEANING(MAX), MEANING(NEAREST),
                                           MEANING(MEAN)};
    seed(1);
    for (int i = 0; i < 400; i++) {
        const uint32_t width = i % 4 == 0 ? 1U << random_below(7)
                                          : 1 + random_below(i % 50 == 1 ? 1500 : 50),
                       height = i % 4 == 0 ? 1U << random_below(7) : 1 + random_below(30);
        const multum_format format = MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS);
        multum_bake_options options = {.filter = random_below(7), .wrap_u = random_below(3)};
        if (i % 3 == 0)
            options.format =
                MULTUM_FORMAT_R8 + (format - MULTUM_FORMAT_R8) % 3 + 3 * random_below(4);
        multum_texture source = noise(format, width, height, true);
        options.role = MULTUM_ROLE_DATA;
        multum_texture means = bake_texture(&source, options);
        options.role = MULTUM_ROLE_AUTO;
        for (int c = 0; c < 4; c++)
            options.channels[c] = picks[random_below(COUNT(picks))];
        context.cpu = multum_cpu_supported(i % 4) ? i % 4 : MULTUM_CPU_BEST;
        multum_texture baked = bake_texture(&source, options);
        for (uint32_t level = 1; level < baked.level_count; level++) {
            for (int c = 0; c < channels_of(format); c++) {
                if (options.channels[c] == MEANING(MEAN))
                    assert_near(mean_of(&baked, level, c), mean_of(&means, level, c), 0);
                else
                    check_picks(&source, &baked, level, c, options.channels[c]);
            }
        }
        multum_texture_free(&source);
        multum_texture_free(&means);
        multum_texture_free(&baked);
    }
    context.cpu = MULTUM_CPU_BEST;
}

TEST(a_peak_in_the_odd_last_texel_reaches_the_top_even_past_a_size_limit) {
    const uint8_t row[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 250};
    multum_texture baked = bake(row, MULTUM_FORMAT_R8, 11, 1,
                                (multum_bake_options){.max_size = 2, .channels = {MEANING(MAX)}});
    assert_memory_equal(baked.levels[0].data, ((uint8_t[]){7, 250}), 2);
    assert_int_equal(sample_at(&baked, 1, 0, 0, 0), 250);
    multum_texture_free(&baked);
}

TEST(each_channel_follows_its_own_meaning) {
    const uint8_t texels[2][4] = {{0, 0, 0, 0}, {255, 255, 255, 255}};
    multum_bake_options options = {
        .channels = {MEANING(MEAN), MEANING(SRGB), MEANING(MAX), MEANING(SRGB)}};
    multum_texture baked = bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, options);
    assert_memory_equal(baked.levels[0].data, texels, sizeof texels);
    assert_memory_equal(baked.levels[1].data, ((uint8_t[]){128, 188, 255, 188}), 4);
    assert_false(baked.srgb);
    multum_texture_free(&baked);

    options = (multum_bake_options){
        .channels = {MEANING(SRGB), MEANING(SRGB), MEANING(SRGB), MEANING(MIN)}};
    baked = bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, options);
    assert_memory_equal(baked.levels[1].data, ((uint8_t[]){188, 188, 188, 0}), 4);
    assert_true(baked.srgb);
    multum_texture_free(&baked);
}

TEST(orm_is_three_independent_means_without_a_normal_map) {
    const uint8_t texels[2][4] = {{0, 40, 255, 0}, {255, 60, 0, 255}};
    multum_texture baked =
        bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, (multum_bake_options){MULTUM_ROLE_ORM});
    assert_memory_equal(baked.levels[1].data, ((uint8_t[]){128, 50, 128, 128}), 4);
    assert_false(baked.srgb);
    multum_texture_free(&baked);
}

TEST(options_that_a_role_cannot_use_are_refused) {
    const uint8_t texels[2][4] = {{0, 40, 255, 255}, {255, 60, 0, 255}};
    const multum_image image = {texels, 0, 2, 1, MULTUM_FORMAT_RGBA8};
    const struct {
        multum_bake_options options;
        const char *words;
    } cases[] = {
        {{MULTUM_ROLE_COLOR, .channels = {MEANING(MAX)}}, "`channels`"},
        {{MULTUM_ROLE_DATA, .cutoff = 0.3F}, "`cutoff`"},
        {{.cutoff = NAN}, "cutoff"},
        {{MULTUM_ROLE_COLOR, .normal.image = image}, "`normal`"},
        {{MULTUM_ROLE_ROUGHNESS, .normal.image = image}, "which is roughness"},
        {{MULTUM_ROLE_DATA, .flip_green = true}, "`flip_green`"},
        {{MULTUM_ROLE_CUTOUT, .premultiply = true}, "straight alpha"},
        {{MULTUM_ROLE_NORMAL, MULTUM_FORMAT_R8}, "too few channels"},
        {{MULTUM_ROLE_NORMAL, MULTUM_FORMAT_RG8, .object_space = true}, "x, y and z"},
        {{MULTUM_ROLE_ORM, .normal.image = {texels, 0, 2, 1, MULTUM_FORMAT_R8}}, "is grey"},
        {{.channels = {99}}, "enum"}};
    multum_texture baked;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(multum_bake(&context, &image, &cases[i].options, &baked, NULL),
                       MULTUM_ERROR_ARGUMENT, cases[i].words);
}

RUN_TESTS(T(minima_and_maxima_are_conservative_and_ids_are_never_mixed),
          T(a_peak_in_the_odd_last_texel_reaches_the_top_even_past_a_size_limit),
          T(each_channel_follows_its_own_meaning),
          T(orm_is_three_independent_means_without_a_normal_map),
          T(options_that_a_role_cannot_use_are_refused))
