/* Volumes, which are filtered along three axes. */
#include "assembly.h"

/* How much of texel `i` of `side` lies under output `to`, as a share of that output. */
static double box_share(uint32_t i, uint32_t side, uint32_t to) {
    const uint32_t outputs = side > 1 ? side / 2 : 1;
    const double step = (double)side / outputs;
    return fmax(fmin(i + 1, (to + 1) * step) - fmax(i, to * step), 0) / step;
}

static void place_of(const multum_level *level, uint32_t i, uint32_t at[3]) {
    at[0] = i % level->width;
    at[1] = i / level->width % level->height;
    at[2] = i / level->width / level->height;
}

static uint32_t texels_of(const multum_level *level) {
    return level->width * level->height * level->depth;
}

/* How much of texel `i` of a level goes into texel `to` of a later one, if that is the next. */
static double volume_share(const multum_level *from, uint32_t i, const multum_level *next,
                           uint32_t to) {
    uint32_t a[3], b[3];
    place_of(from, i, a);
    place_of(next, to, b);
    return box_share(a[0], from->width, b[0]) * box_share(a[1], from->height, b[1]) *
           box_share(a[2], from->depth, b[2]);
}

TEST(a_volume_is_averaged_along_all_three_axes) {
    seed(5);
    for (uint32_t i = 0; i < 60; i++) {
        const uint32_t depth = 2 + random_below(i % 2 ? 70 : 6);
        add_noise(depth, MULTUM_FORMAT_R32F, 1 + random_below(7), 1 + random_below(7), false);
        multum_texture t = assemble(volume, as(MULTUM_ROLE_DATA, 0));
        assert_int_equal(t.depth, depth);
        assert_int_equal(texels_of(&t.levels[t.level_count - 1]), 1);
        for (const multum_level *from = t.levels; from + 1 < t.levels + t.level_count; from++) {
            for (uint32_t to = 0; to < texels_of(from + 1); to++) {
                double mean = 0;
                for (uint32_t k = 0; k < texels_of(from); k++)
                    mean += ((float *)from->data)[k] * volume_share(from, k, from + 1, to);
                assert_near(((float *)from[1].data)[to], mean, 1e-5);
            }
        }
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_volume_has_bounds_and_ids_in_three_dimensions) {
    seed(10);
    for (uint32_t i = 0; i < 40; i++) {
        add_noise(2 + random_below(i % 2 ? 40 : 6),
                  i % 3 ? MULTUM_FORMAT_RGBA8 : MULTUM_FORMAT_RGBA32F, 1 + random_below(9),
                  1 + random_below(9), false);
        multum_bake_options options = {
            .channels = {MULTUM_MEANING_MIN, MULTUM_MEANING_MAX, MULTUM_MEANING_NEAREST}};
        multum_texture t = assemble(volume, options),
                       means = assemble(volume, as(MULTUM_ROLE_DATA, 0));
        for (uint32_t level = 1; level < t.level_count; level++) {
            const multum_level *own = &t.levels[level];
            for (uint32_t to = 0, at[3]; to < texels_of(own); to++) {
                double least = INFINITY, most = 0;
                for (uint32_t k = 0; k < texels_of(own - 1); k++) {
                    if (volume_share(own - 1, k, own, to) > 1e-9) {
                        least = fmin(least, sample_at(&t, level - 1, k, 0, 0));
                        most = fmax(most, sample_at(&t, level - 1, k, 0, 1));
                    }
                }
                place_of(own, to, at);
                const double id = value_at(&t, 0, (2 * at[2] + 1) * t.depth / (2 * own->depth),
                                           (2 * at[0] + 1) * t.width / (2 * own->width),
                                           (2 * at[1] + 1) * t.height / (2 * own->height), 2);
                assert_texel(&t, level, to, 0,
                             RGBA(least, most, id, sample_at(&means, level, to, 0, 3)));
            }
        }
        multum_texture_free(&means);
        options.max_size = 1;
        multum_texture last = assemble(volume, options);
        assert_memory_equal(last.levels[0].data, t.levels[t.level_count - 1].data,
                            last.levels[0].size);
        multum_texture_free(&last);
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(depth_is_filtered_as_height_is) {
    seed(6);
    for (uint32_t i = 0; i < 90; i++) {
        const uint32_t width = 1 + random_below(20), depth = 2 + random_below(60);
        multum_bake_options options = as(i % 2 ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA, 1 + i % 5);
        multum_assembly slices = volume;
        options.alpha = MULTUM_ALPHA_DATA;
        options.wrap_v = slices.wrap_w = i % 3;
        multum_texture picture = noise(MULTUM_FORMAT_RGBA8, width, depth, false);
        for (size_t at = 3; at < picture.levels[0].size && i % 4 < 2; at += 4)
            ((uint8_t *)picture.levels[0].data)[at] = 255;
        multum_texture flat = bake_texture(&picture, options);
        for (size_t z = 0; z < depth; z++)
            memcpy(add_blank(picture.format, width, 1),
                   (uint32_t *)picture.levels[0].data + z * width, (size_t)4 * width);
        multum_texture t = assemble(slices, options);
        assert_int_equal(t.level_count, flat.level_count);
        for (uint32_t level = 0; level < t.level_count; level++)
            for (size_t at = 0; at < t.levels[level].size; at++)
                assert_near(((uint8_t *)t.levels[level].data)[at],
                            ((uint8_t *)flat.levels[level].data)[at], 1);
        multum_texture_free(&picture);
        multum_texture_free(&flat);
        multum_texture_free(&t);
        drop_inputs();
    }
}

TEST(a_hidden_slice_neither_tints_a_volume_nor_shows_a_halo) {
    for (int z = 0; z < 4; z++)
        memcpy(add_blank(MULTUM_FORMAT_RGBA8, 1, 1),
               z == 1 ? (uint8_t[]){255, 0, 0, 255} : (uint8_t[]){0, 255, 0, 0}, 4);
    multum_texture t = assemble(volume, as(MULTUM_ROLE_AUTO, MULTUM_FILTER_BOX));
    assert_texel(&t, 0, 0, 2, RGBA(255, 0, 0, 0));
    assert_texel(&t, 1, 0, 0, RGBA(255, 0, 0, 128));
    assert_texel(&t, 1, 0, 1, RGBA(255, 0, 0, 0));
    multum_texture_free(&t);
}

RUN_TESTS(CASE(a_volume_is_averaged_along_all_three_axes),
          CASE(a_volume_has_bounds_and_ids_in_three_dimensions),
          CASE(depth_is_filtered_as_height_is),
          CASE(a_hidden_slice_neither_tints_a_volume_nor_shows_a_halo))
