/* Hidden colour, premultiplication, and alpha that is not opacity. */
#include "support.h"

enum { SIDE = 75 };

/* An orange disc with a soft edge, over `hidden`. */
static void draw_disc(uint8_t texels[SIDE * SIDE][4], uint8_t hidden) {
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const uint8_t alpha = (uint8_t)(255 * fmin(fmax(14 - hypot(x - 25, y - 40), 0), 1));
            memcpy(texels[y * SIDE + x],
                   alpha ? (uint8_t[]){250, 120, 10, alpha} : (uint8_t[]){hidden, hidden, 255, 0},
                   4);
        }
    }
}

TEST(a_sprite_has_its_color_in_every_texel_of_every_level) {
    uint8_t texels[SIDE * SIDE][4];
    draw_disc(texels, 0);
    for (uint32_t i = 0; i < 30; i++) {
        multum_texture t =
            bake(texels, MULTUM_FORMAT_RGBA8, SIDE, SIDE,
                 (multum_bake_options){
                     .filter = 1 + i % 5, .wrap_u = i % 3, .wrap_v = i % 3, .levels = i % 4});
        for (uint32_t level = 0; level < t.level_count; level++)
            for (size_t at = 0; at < t.levels[level].size; at += 4)
                assert_memory_equal((uint8_t *)t.levels[level].data + at,
                                    ((uint8_t[]){250, 120, 10}), 3);
        multum_texture_free(&t);
    }
}

TEST(a_lone_level_is_the_first_of_the_chain_wherever_a_texel_hides) {
    uint8_t texels[SIDE * SIDE][4];
    const int places[] = {-1, 0, 63, 64, SIDE - 1, SIDE * SIDE - 1};
    for (int i = 0; i < 6; i++) {
        memset(texels, 255, sizeof texels);
        if (places[i] >= 0)
            memset(texels[places[i]], 0, 4);
        multum_texture lone =
            bake(texels, MULTUM_FORMAT_RGBA8, SIDE, SIDE, (multum_bake_options){.levels = 1});
        multum_texture all =
            bake(texels, MULTUM_FORMAT_RGBA8, SIDE, SIDE, (multum_bake_options){0});
        assert_memory_equal(lone.levels[0].data, all.levels[0].data, sizeof texels);
        multum_texture_free(&lone);
        multum_texture_free(&all);
    }
}

TEST(what_was_hidden_leaves_no_trace) {
    uint8_t dark[SIDE * SIDE][4], light[SIDE * SIDE][4];
    draw_disc(dark, 0);
    draw_disc(light, 200);
    multum_texture a = bake(dark, MULTUM_FORMAT_RGBA8, SIDE, SIDE, (multum_bake_options){0});
    multum_texture b = bake(light, MULTUM_FORMAT_RGBA8, SIDE, SIDE, (multum_bake_options){0});
    assert_same_texture(&a, &b);
    multum_texture_free(&a);
    multum_texture_free(&b);
}

static bool same_color(const multum_texture *a, uint32_t ax, uint32_t ay, const multum_texture *b,
                       uint32_t bx, uint32_t by) {
    bool same = true;
    for (int c = 0; c < 3; c++)
        same &= sample_at(a, 0, ax, ay, c) == sample_at(b, 0, bx, by, c);
    return same;
}

static void check_level_0_texel(const multum_texture *source, const multum_texture *baked,
                                uint32_t x, uint32_t y) {
    assert_true(sample_at(baked, 0, x, y, 3) == sample_at(source, 0, x, y, 3));
    if (sample_at(source, 0, x, y, 3) > 0) {
        assert_true(same_color(source, x, y, baked, x, y));
        return;
    }
    double most = 0, of_donor = 0;
    for (uint32_t n = 0; n < 9; n++) {
        const uint32_t nx = (x + source->width - 1 + n % 3) % source->width,
                       ny = (y + source->height - 1 + n / 3) % source->height;
        const double alpha = sample_at(source, 0, nx, ny, 3);
        most = fmax(most, alpha);
        if (same_color(source, nx, ny, baked, x, y))
            of_donor = fmax(of_donor, alpha);
    }
    assert_true(of_donor == most);
}

TEST(level_0_keeps_what_shows_and_borrows_the_rest_across_seams) {
    seed(1);
    context.threads = 4;
    for (uint32_t i = 0; i < 41; i++) {
        const uint32_t width = i == 40 ? 700 : 3 + random_below(60),
                       height = i == 40 ? 600 : 3 + random_below(20);
        multum_texture source = noise(MULTUM_FORMAT_RGBA8 + 3 * (i % 4), width, height, true);
        multum_texture baked =
            bake_texture(&source, (multum_bake_options){.format = source.format,
                                                        .wrap_u = MULTUM_WRAP_REPEAT,
                                                        .wrap_v = MULTUM_WRAP_REPEAT});
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                check_level_0_texel(&source, &baked, x, y);
        multum_texture_free(&source);
        multum_texture_free(&baked);
    }
    context.threads = 0;
}

/* Negative lobes nearly cancel the alpha beside an edge, and dividing by that gives wild colours.
 */
TEST(sharp_filters_leave_no_wild_color_beside_an_edge) {
    seed(2);
    uint8_t texels[128 * 128][4];
    for (int y = 0; y < 128; y++) {
        for (int x = 0; x < 128; x++) {
            for (int c = 0; c < 3; c++)
                texels[y * 128 + x][c] = (uint8_t)(110 + random_below(40));
            texels[y * 128 + x][3] = sin(x * 0.21 + y * 0.07) * cos(y * 0.17) > 0.2 ? 255 : 0;
        }
    }
    multum_texture t = bake(texels, MULTUM_FORMAT_RGBA8, 128, 128,
                            (multum_bake_options){.filter = MULTUM_FILTER_LANCZOS});
    for (uint32_t y = 0; y < 64; y++)
        for (uint32_t x = 0; x < 64; x++)
            assert_near(sample_at(&t, 1, x, y, 1), 130, 35);
    multum_texture_free(&t);
}

TEST(an_alpha_that_is_0_everywhere_does_not_erase_the_color) {
    const uint8_t texels[] = {0, 10, 255, 0, 255, 10, 255, 0};
    multum_texture t;
    multum_bake_report report;
    assert_done(multum_bake(&context, &(multum_image){texels, 0, 2, 1, MULTUM_FORMAT_RGBA8}, NULL,
                            &t, &report));
    assert_true(report.alpha_empty);
    assert_memory_equal(t.levels[0].data, texels, sizeof texels);
    assert_texel(&t, 1, 0, 0, RGBA(188, 10, 255, 0));
    multum_texture_free(&t);
}

TEST(alpha_as_data_neither_weights_nor_hides) {
    const uint8_t texels[] = {255, 0, 0, 255, 0, 255, 0, 0};
    multum_texture t =
        bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, (multum_bake_options){.alpha = MULTUM_ALPHA_DATA});
    assert_memory_equal(t.levels[0].data, texels, sizeof texels);
    assert_texel(&t, 1, 0, 0, RGBA(188, 188, 0, 128));
    multum_texture_free(&t);
}

TEST(premultiplied_output_is_multiplied_in_linear_light) {
    const uint8_t texels[] = {255, 0, 100, 128, 0, 255, 0, 0};
    multum_texture t =
        bake(texels, MULTUM_FORMAT_RGBA8, 2, 1, (multum_bake_options){.premultiply = true});
    assert_true(t.premultiplied);
    assert_texel(
        &t, 0, 0, 0,
        RGBA(188, 0, round(255 * linear_to_srgb(srgb_to_linear(100 / 255.0) * 128 / 255)), 128));
    assert_texel(&t, 0, 1, 0, RGBA(0, 0, 0, 0));
    assert_texel(&t, 1, 0, 0, RGBA(137, 0, 50, 64));
    multum_texture_free(&t);
}

TEST(premultiplied_input_is_divided_or_passed_through) {
    const uint8_t texels[] = {128, 32, 0, 128, 0, 0, 0, 0};
    multum_texture straight = bake(texels, MULTUM_FORMAT_RGBA8, 2, 1,
                                   (multum_bake_options){.alpha = MULTUM_ALPHA_PREMULTIPLIED});
    assert_false(straight.premultiplied);
    assert_texel(&straight, 0, 0, 0, RGBA(255, 64, 0, 128));
    assert_texel(&straight, 1, 0, 0, RGBA(255, 64, 0, 64));
    multum_texture kept =
        bake(texels, MULTUM_FORMAT_RGBA8, 2, 1,
             (multum_bake_options){.alpha = MULTUM_ALPHA_PREMULTIPLIED, .premultiply = true});
    assert_true(kept.premultiplied);
    assert_memory_equal(kept.levels[0].data, texels, sizeof texels);
    assert_texel(&kept, 1, 0, 0, RGBA(92, 20, 0, 64));
    multum_texture_free(&straight);
    multum_texture_free(&kept);
}

RUN_TESTS(T(a_sprite_has_its_color_in_every_texel_of_every_level),
          T(a_lone_level_is_the_first_of_the_chain_wherever_a_texel_hides),
          T(what_was_hidden_leaves_no_trace),
          T(level_0_keeps_what_shows_and_borrows_the_rest_across_seams),
          T(sharp_filters_leave_no_wild_color_beside_an_edge),
          T(an_alpha_that_is_0_everywhere_does_not_erase_the_color),
          T(alpha_as_data_neither_weights_nor_hides),
          T(premultiplied_output_is_multiplied_in_linear_light),
          T(premultiplied_input_is_divided_or_passed_through))
