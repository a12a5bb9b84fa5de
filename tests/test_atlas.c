/* Atlases: what a region's texels may depend on, its gutters, and where regions come from. */
#include "support.h"

#include <unistd.h>

enum { MAX_RECTANGLES = 16, MAX_TEXTURES = 6 };

typedef struct layout {
    uint32_t width, height;
    multum_rectangle rectangles[MAX_RECTANGLES];
    size_t count;
} layout;

/* One rectangle in each cell of a grid. Half the layouts keep to a coarser raster. */
static layout random_layout(uint32_t largest_cell) {
    const uint32_t columns = 1 + random_below(4), rows = 1 + random_below(4),
                   unit = random_below(2) ? 1 : 1U << random_below(4), gap = random_below(6),
                   width = 1 + random_below(largest_cell / unit),
                   height = 1 + random_below(largest_cell / unit);
    layout l = {columns * (width + gap) * unit, rows * (height + gap) * unit};
    for (uint32_t i = 0; i < columns * rows; i++) {
        const uint32_t w = width - random_below(width) / 2, h = height - random_below(height) / 2;
        l.rectangles[l.count++] =
            (multum_rectangle){(i % columns * (width + gap) + random_below(width - w + 1)) * unit,
                               (i / columns * (height + gap) + random_below(height - h + 1)) * unit,
                               w * unit, h * unit};
    }
    return l;
}

static multum_atlas atlas_of(const layout *l) {
    return (multum_atlas){.rectangles = l->rectangles, .rectangle_count = l->count};
}

static bool holds(multum_rectangle r, uint32_t x, uint32_t y) {
    return x - r.x < r.width && y - r.y < r.height;
}

/* The texels of a level that a rectangle of level 0 covers a part of. */
static multum_rectangle on_level(multum_rectangle r, const multum_texture *t, uint32_t level) {
    const uint32_t width = t->levels[level].width, height = t->levels[level].height,
                   x = r.x * width / t->width, y = r.y * height / t->height;
    return (multum_rectangle){x, y, ((r.x + r.width) * width - 1) / t->width + 1 - x,
                              ((r.y + r.height) * height - 1) / t->height + 1 - y};
}

static size_t regions_on(const layout *l, const multum_texture *t, uint32_t level, uint32_t x,
                         uint32_t y) {
    size_t count = 0;
    for (size_t i = 0; i < l->count; i++)
        count += holds(on_level(l->rectangles[i], t, level), x, y);
    return count;
}

static size_t texel_size(const multum_texture *t) {
    return multum_image_size(t->format, 1, 1);
}

static uint8_t *texel_at(const multum_texture *t, uint32_t level, uint32_t x, uint32_t y) {
    return (uint8_t *)t->levels[level].data + (y * t->levels[level].width + x) * texel_size(t);
}

static multum_texture bake_atlas(const multum_texture *source, multum_bake_options options,
                                 multum_bake_report *report) {
    const multum_image image = image_of(source);
    multum_texture result;
    assert_done(multum_bake(&context, &image, &options, &result, report));
    return result;
}

static void paint(const multum_texture *t, multum_rectangle r, const void *texel) {
    for (uint32_t y = r.y; y < r.y + r.height; y++)
        for (uint32_t x = r.x; x < r.x + r.width; x++)
            memcpy(texel_at(t, 0, x, y), texel, texel_size(t));
}

static void make_opaque(const multum_texture *t, multum_rectangle r) {
    const size_t size = texel_size(t) / 4;
    const uint32_t one = !is_float(t->format) ? UINT32_MAX : size == 2 ? 0x3C00 : 0x3F800000;
    for (uint32_t i = 0; channels_of(t->format) == 4 && i < r.width * r.height; i++)
        memcpy(texel_at(t, 0, r.x + i % r.width, r.y + i / r.width) + 3 * size, &one, size);
}

static void copy_rectangle(const multum_texture *from, multum_rectangle r, const multum_texture *to,
                           uint32_t x, uint32_t y) {
    for (uint32_t row = 0; row < r.height; row++)
        memcpy(texel_at(to, 0, x, y + row), texel_at(from, 0, r.x, r.y + row),
               r.width * texel_size(from));
}

/* Room for a test's textures, with the first few given. */
#define TEXTURES(...) ((multum_texture[MAX_TEXTURES]){__VA_ARGS__})

static void free_all(multum_texture *textures) {
    for (size_t i = 0; i < MAX_TEXTURES; i++)
        multum_texture_free(&textures[i]);
}

TEST(red_and_blue_tiles_stay_pure_through_level_2) {
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, 8, 4, false);
    paint(&source, (multum_rectangle){0, 0, 4, 4}, (uint8_t[]){255, 0, 0, 255});
    paint(&source, (multum_rectangle){4, 0, 4, 4}, (uint8_t[]){0, 0, 255, 255});
    for (multum_filter filter = 0; filter <= MULTUM_FILTER_FIT; filter++) {
        multum_bake_report report;
        multum_texture t = bake_atlas(&source,
                                      (multum_bake_options){MULTUM_ROLE_COLOR, .filter = filter,
                                                            .wrap_u = filter % 3,
                                                            .atlas = {.columns = 2, .rows = 1}},
                                      &report);
        assert_int_equal(report.regions, 2);
        assert_int_equal(report.last_level_apart, 2);
        for (uint32_t level = 0; level <= 2; level++)
            for (uint32_t y = 0; y < 4U >> level; y++)
                for (uint32_t x = 0; x < 8U >> level; x++)
                    assert_texel(&t, level, x, y,
                                 x < 4U >> level ? RGBA(255, 0, 0, 255) : RGBA(0, 0, 255, 255));
        assert_texel(&t, 3, 0, 0, RGBA(188, 0, 188, 255));
        multum_texture_free(&t);
    }
    multum_texture_free(&source);
}

/* Every way of making texels, but coverage. */
static multum_bake_options random_job(multum_format *format, const multum_texture *normals) {

    multum_bake_options options = {.filter = random_below(MULTUM_FILTER_FIT + 1),
                                   .wrap_u = random_below(3),
                                   .wrap_v = random_below(3)};
    const multum_format four_channels = MULTUM_FORMAT_RGBA8 + 3 * random_below(4);
    *format = MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS);
    switch (random_below(7)) {
    case 0: options.role = MULTUM_ROLE_DATA; break;
    case 1:
        options.role = MULTUM_ROLE_HDR;
        *format = MULTUM_FORMAT_RGBA16F;
        break;
    case 2:
        /* Whether floats are signed is judged from the whole image. */
        options.role = MULTUM_ROLE_NORMAL;
        *format = MULTUM_FORMAT_RG8 + 3 * random_below(2) + random_below(2);
        options.filter = random_below(2) ? options.filter : MULTUM_FILTER_AUTO;
        break;
    case 3:
        options.role = MULTUM_ROLE_DATA;
        *format = four_channels;
        options.channels[0] = MULTUM_MEANING_MIN;
        options.channels[1] = MULTUM_MEANING_MAX;
        options.channels[2] = MULTUM_MEANING_NEAREST;
        options.channels[3] = MULTUM_MEANING_SRGB;
        break;
    case 4:
        options.role = MULTUM_ROLE_ORM;
        *format = four_channels;
        options.normal.image = image_of(normals);
        options.widening = random_below(2);
        break;
    default:
        options.role = MULTUM_ROLE_COLOR;
        *format = four_channels;
        options.premultiply = !random_below(4);
        options.format = four_channels;
        break;
    }
    return options;
}

static void assert_same_in(multum_rectangle r, const multum_texture *a, const multum_texture *b,
                           uint32_t level, uint32_t round) {
    r = on_level(r, a, level);
    for (uint32_t y = r.y; y < r.y + r.height; y++)
        if (memcmp(texel_at(a, level, r.x, y), texel_at(b, level, r.x, y),
                   r.width * texel_size(a)) != 0)
            fail_msg("round %u: level %u differs in row %u", round, level, y);
}

TEST(a_region_does_not_depend_on_any_other_texel) {
    for (uint32_t round = 0; round < 400; round++) {
        seed(round);
        const layout l = random_layout(round % 16 ? 24 : 140);
        const multum_rectangle own = l.rectangles[random_below((uint32_t)l.count)];
        const uint32_t scale = 1 + random_below(2);
        const multum_rectangle scaled = {own.x * scale, own.y * scale, own.width * scale,
                                         own.height * scale};
        multum_texture *t = TEXTURES({0});
        t[0] = noise(MULTUM_FORMAT_RGBA8, l.width * scale, l.height * scale, false);
        t[1] = noise(MULTUM_FORMAT_RGBA8, l.width * scale, l.height * scale, false);
        copy_rectangle(&t[0], scaled, &t[1], scaled.x, scaled.y);
        multum_format format;
        multum_bake_options options = random_job(&format, &t[0]);
        options.atlas = atlas_of(&l);
        t[2] = noise(format, l.width, l.height, true);
        t[3] = noise(format, l.width, l.height, true);
        if (round % 4 > 1)
            make_opaque(&t[2], round % 4 > 2 ? (multum_rectangle){0, 0, l.width, l.height} : own);
        else if (own.width > 8 && own.height > 8)
            paint(&t[2], (multum_rectangle){own.x, own.y, own.width - 2, own.height - 3},
                  (uint8_t[16]){0});
        make_opaque(&t[2], (multum_rectangle){own.x, own.y + own.height - 1, 1, 1});
        copy_rectangle(&t[2], own, &t[3], own.x, own.y);
        multum_bake_report report;
        t[4] = bake_atlas(&t[2], options, &report);
        if (options.normal.image.texels)
            options.normal.image = image_of(&t[1]);
        t[5] = bake_atlas(&t[3], options, NULL);
        for (int level = 0; level <= report.last_level_apart; level++)
            assert_same_in(own, &t[4], &t[5], (uint32_t)level, round);
        free_all(t);
    }
}

TEST(the_last_level_apart_is_the_one_before_two_regions_share_a_texel) {
    for (uint32_t round = 0; round < 100; round++) {
        seed(round);
        const layout l = random_layout(24);
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R8, l.width, l.height, false));
        multum_bake_options options = {MULTUM_ROLE_DATA, .atlas = atlas_of(&l)};
        multum_bake_report report;
        t[1] = bake_atlas(&t[0], options, &report);
        int last = (int)t[1].level_count - 1, first = 0;
        for (uint32_t level = t[1].level_count; level-- > 0;)
            for (uint32_t y = 0; y < t[1].levels[level].height; y++)
                for (uint32_t x = 0; x < t[1].levels[level].width; x++)
                    last = regions_on(&l, &t[1], level, x, y) > 1 ? (int)level - 1 : last;
        assert_int_equal(report.last_level_apart, last);
        assert_int_equal(report.regions, l.count);

        options.atlas.stop_when_mixed = true;
        options.max_size = 1 + random_below(l.width * 2);
        t[2] = bake_atlas(&t[0], options, &report);
        while (t[1].levels[first].width > options.max_size ||
               t[1].levels[first].height > options.max_size)
            first++;
        assert_int_equal(report.last_level_apart, last < first ? -1 : last - first);
        assert_int_equal(t[2].level_count, last < first ? 1 : last - first + 1);
        assert_int_equal(report.texture.level_count, t[2].level_count);
        for (uint32_t level = 0; level < t[2].level_count; level++)
            assert_memory_equal(t[2].levels[level].data, t[1].levels[level + first].data,
                                t[2].levels[level].size);
        free_all(t);
    }
}

TEST(an_aligned_tile_is_what_it_would_be_alone) {
    for (uint32_t round = 0; round < 28; round++) {
        seed(round);
        const uint32_t side = round < 21 ? 16 : 128;
        multum_bake_options options = {round % 2 ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA,
                                       .filter = round % 7};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, 3 * side, 2 * side, true),
                                     noise(MULTUM_FORMAT_RGBA8, side, side, true));
        if (round % 3 == 0)
            make_opaque(&t[1], (multum_rectangle){0, 0, side, side});
        copy_rectangle(&t[1], (multum_rectangle){0, 0, side, side}, &t[0], side, side);
        t[2] = bake_texture(&t[1], options);
        options.atlas = (multum_atlas){.columns = 3, .rows = 2};
        t[3] = bake_texture(&t[0], options);
        for (uint32_t level = 0, n = side; n; level++, n /= 2)
            for (uint32_t i = 0; i < n * n; i++)
                for (int c = sample_at(&t[2], level, i % n, i / n, 3) ? 0 : 3; c < 4; c++)
                    assert_near(sample_at(&t[3], level, n + i % n, n + i / n, c),
                                sample_at(&t[2], level, i % n, i / n, c), 0);
        free_all(t);
    }
}

/* On multiples of 8 a large box takes the ordinary chain, and elsewhere the patches. */
TEST(a_large_box_is_filtered_alike_wherever_it_lies) {
    for (uint32_t round = 0; round < 42; round++) {
        seed(round);
        const multum_rectangle own = {0, 0, 96 + 8 * random_below(6), 96 + 8 * random_below(6)};
        multum_bake_options options = {round % 2 ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA,
                                       .filter = round % 7, .wrap_u = random_below(3),
                                       .wrap_v = random_below(3)};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, own.width, own.height, true));
        if (round % 3 == 0)
            make_opaque(&t[0], own);
        for (uint32_t i = 1; i <= 2; i++) {
            const multum_rectangle placed[] = {{200, 200, 20, 20},
                                               {4 * i, 4 * i, own.width, own.height}};
            t[i] = noise(MULTUM_FORMAT_RGBA8, 256, 256, true);
            copy_rectangle(&t[0], own, &t[i], 4 * i, 4 * i);
            options.atlas = (multum_atlas){.rectangles = placed, .rectangle_count = 2};
            t[i + 2] = bake_texture(&t[i], options);
        }
        for (uint32_t level = 1; level <= 2; level++) {
            const uint32_t at = 4 >> level, width = own.width >> level;
            for (uint32_t i = 0; i < width * (own.height >> level); i++) {
                const uint8_t *a = texel_at(&t[3], level, at + i % width, at + i / width),
                              *b = texel_at(&t[4], level, 2 * at + i % width, 2 * at + i / width);
                assert_true(a[3] == b[3] && (!a[3] || memcmp(a, b, 3) == 0));
            }
        }
        free_all(t);
    }
}

TEST(a_hidden_corner_of_a_large_box_takes_its_colour_when_others_mix_at_once) {
    const multum_rectangle placed[] = {{0, 0, 96, 96}, {96, 0, 5, 96}, {101, 0, 27, 96}};
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, 128, 96, true));
    paint(&t[0], placed[0], (uint8_t[]){0, 255, 0, 0});
    paint(&t[0], (multum_rectangle){0, 0, 16, 96}, (uint8_t[]){200, 10, 30, 255});
    multum_bake_report report;
    t[1] = bake_atlas(&t[0],
                      (multum_bake_options){MULTUM_ROLE_COLOR,
                                            .atlas = {.rectangles = placed, .rectangle_count = 3}},
                      &report);
    assert_int_equal(report.last_level_apart, 0);
    assert_texel(&t[1], 0, 60, 30, RGBA(200, 10, 30, 0));
    free_all(t);
}

TEST(one_region_over_everything_is_a_plain_bake_at_any_size_and_wrap) {
    for (uint32_t round = 0; round < 150; round++) {
        seed(round);
        const uint32_t largest = round % 5 ? 20 : 250;
        multum_bake_options options = {MULTUM_ROLE_DATA, .filter = 1 + round % 2,
                                       .wrap_u = random_below(2), .wrap_v = random_below(2)};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RG32F, 1 + random_below(largest),
                                           1 + random_below(largest), false));
        t[1] = bake_texture(&t[0], options);
        options.atlas = (multum_atlas){.columns = 1, .rows = 1};
        t[2] = bake_texture(&t[0], options);
        /* A kernel that reflects at an odd side's edge does so about cells, not texels. */
        const bool exact =
            options.filter == MULTUM_FILTER_BOX || (options.wrap_u && options.wrap_v);
        for (uint32_t level = 0; level < t[1].level_count; level++)
            for (size_t i = 0; i < t[1].levels[level].size / sizeof(float); i++)
                assert_near(((float *)t[2].levels[level].data)[i],
                            ((float *)t[1].levels[level].data)[i], exact ? 1e-5 : 0.05);
        free_all(t);
    }
}

TEST(a_box_gives_each_texel_the_mean_of_the_regions_under_it) {
    for (uint32_t round = 0; round < 30; round++) {
        seed(round);
        layout l = random_layout(11);
        l.width = l.height = 256;
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R32F, l.width, l.height, false));
        t[1] = bake_texture(&t[0], (multum_bake_options){MULTUM_ROLE_DATA, .atlas = atlas_of(&l)});
        for (uint32_t level = 1, side = 128; side > 1; level++, side /= 2) {
            static double sums[128 * 128][2];
            memset(sums, 0, sizeof sums);
            for (const multum_rectangle *r = l.rectangles; r < l.rectangles + l.count; r++) {
                for (uint32_t i = 0; i < r->width * r->height; i++) {
                    const uint32_t x = r->x + i % r->width, y = r->y + i / r->width;
                    double *sum = sums[(y >> level) * side + (x >> level)];
                    sum[0] += sample_at(&t[0], 0, x, y, 0);
                    sum[1]++;
                }
            }
            for (uint32_t i = 0; i < side * side; i++)
                if (sums[i][1] > 0)
                    assert_near(sample_at(&t[1], level, i % side, i / side, 0),
                                sums[i][0] / sums[i][1], 1e-5);
        }
        free_all(t);
    }
}

/* Two rectangles that overlap make one region, an L, whose areas are carried from level to level.
 */
TEST(a_box_filter_weighs_the_texels_of_any_shape_by_area) {
    const layout l = {
        .width = 64, .height = 64, .rectangles = {{2, 6, 44, 12}, {2, 6, 12, 52}}, .count = 2};
    seed(1);
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R32F, l.width, l.height, false));
    t[1] =
        bake_texture(&t[0], (multum_bake_options){.role = MULTUM_ROLE_DATA, .atlas = atlas_of(&l)});
    for (uint32_t level = 1; level < t[1].level_count; level++) {
        const uint32_t side = l.width >> level;
        for (uint32_t at = 0; at < side * side; at++) {
            double sum = 0;
            double count = 0;
            for (uint32_t i = 0; i < 1U << 2 * level; i++) {
                const uint32_t x = (at % side << level) + i % (1U << level);
                const uint32_t y = (at / side << level) + (i >> level);
                if (holds(l.rectangles[0], x, y) || holds(l.rectangles[1], x, y)) {
                    sum += sample_at(&t[0], 0, x, y, 0);
                    count++;
                }
            }
            if (count > 0)
                assert_near(sample_at(&t[1], level, at % side, at / side, 0), sum / count, 1e-5);
        }
    }
    free_all(t);
}

/* The sides are odd from level 2, so the wide region is cropped there in three pieces. */
TEST(fitted_normals_have_no_seam_between_the_crops_of_a_region) {
    const layout l = {
        .width = 500, .height = 20, .rectangles = {{0, 0, 484, 20}, {484, 0, 16, 20}}, .count = 2};
    const multum_rectangle wide = l.rectangles[0];
    multum_bake_options options = {.role = MULTUM_ROLE_NORMAL, .filter = MULTUM_FILTER_FIT};
    seed(1);
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RG8, l.width, l.height, false),
                                 noise(MULTUM_FORMAT_RG8, wide.width, wide.height, false));
    copy_rectangle(&t[0], wide, &t[1], 0, 0);
    t[2] = bake_texture(&t[1], options);
    options.atlas = atlas_of(&l);
    t[3] = bake_texture(&t[0], options);
    for (uint32_t level = 1; level <= 2; level++)
        for (uint32_t y = 0; y < wide.height >> level; y++)
            for (uint32_t x = 0; x < wide.width >> level; x++)
                assert_near(sample_at(&t[3], level, x, y, 0), sample_at(&t[2], level, x, y, 0), 1);
    free_all(t);
}

static double axis_distance(uint32_t at, uint32_t start, uint32_t size, uint32_t side,
                            multum_wrap wrap) {
    double nearest = INFINITY;
    for (int turn = -(wrap == MULTUM_WRAP_REPEAT); turn <= (wrap == MULTUM_WRAP_REPEAT); turn++) {
        const double moved = at + turn * (double)side;
        nearest = fmin(nearest, fmax(fmax(start - moved, moved - (start + size - 1)), 0));
    }
    return nearest;
}

TEST(gutters_take_the_nearest_region_with_its_alpha) {
    for (uint32_t round = 0; round < 60; round++) {
        seed(round);
        const layout l = random_layout(40);
        const multum_bake_options options = {MULTUM_ROLE_COLOR, .filter = round % 7,
                                             .wrap_u = round % 2, .wrap_v = round % 3,
                                             .atlas = atlas_of(&l)};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, l.width, l.height, true));
        for (size_t i = 0; i < l.count; i++)
            paint(&t[0], l.rectangles[i], (uint8_t[]){(uint8_t)i, 200, 100, (uint8_t)(255 - i)});
        multum_bake_report report;
        t[1] = bake_atlas(&t[0], options, &report);
        for (uint32_t level = 0; (int)level <= report.last_level_apart; level++) {
            const uint32_t width = t[1].levels[level].width, height = t[1].levels[level].height;
            for (uint32_t at = 0; at < width * height; at++) {
                const uint32_t x = at % width, y = at / width,
                               found = *texel_at(&t[1], level, x, y);
                assert_texel(&t[1], level, x, y, RGBA(found, 200, 100, 255 - found));
                double nearest = INFINITY, taken = INFINITY;
                for (size_t i = 0; i < l.count; i++) {
                    const multum_rectangle r = on_level(l.rectangles[i], &t[1], level);
                    const double distance =
                        hypot(axis_distance(x, r.x, r.width, width, options.wrap_u),
                              axis_distance(y, r.y, r.height, height, options.wrap_v));
                    nearest = fmin(nearest, distance);
                    taken = i == found ? distance : taken;
                }
                assert_true(taken <= nearest * (nearest < 2 ? 1 : 1.42));
            }
        }
        free_all(t);
    }
}

TEST(level_0_keeps_its_regions_and_the_source_is_not_written) {
    const layout l = {70, 50, {{3, 4, 30, 21}, {36, 9, 33, 40}}, 2};
    for (multum_role role = MULTUM_ROLE_COLOR; role <= MULTUM_ROLE_ORM; role++) {
        seed(role);
        multum_bake_options options = {role, MULTUM_FORMAT_RGBA16, .atlas = atlas_of(&l)};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA16, l.width, l.height, false));
        seed(role);
        t[1] = noise(MULTUM_FORMAT_RGBA16, l.width, l.height, false);
        t[2] = bake_texture(&t[0], options);
        for (size_t i = 0; i < l.count; i++)
            assert_same_in(l.rectangles[i], &t[0], &t[2], 0, role);
        assert_memory_equal(texel_at(&t[2], 0, 0, 10), texel_at(&t[0], 0, 3, 10), 8);
        options.max_size = 40;
        t[3] = bake_texture(&t[0], options);
        assert_memory_equal(t[3].levels[0].data, t[2].levels[1].data, t[3].levels[0].size);
        assert_same_texture(&t[0], &t[1]);
        free_all(t);
    }
}

TEST(regions_follow_the_picture_when_it_is_flipped) {
    seed(2);
    const layout l = {32, 32, {{0, 0, 16, 8}, {4, 12, 20, 12}}, 2};
    multum_bake_options options = {MULTUM_ROLE_DATA, .atlas = atlas_of(&l)};
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R8, l.width, l.height, false));
    t[1] = bake_texture(&t[0], options);
    options.flip = true;
    t[2] = bake_texture(&t[0], options);
    t[3] = bake_texture(&t[0], options);
    for (uint32_t level = 0; level < 3; level++) {
        for (size_t i = 0; i < l.count; i++) {
            const multum_rectangle r = on_level(l.rectangles[i], &t[1], level);
            for (uint32_t y = r.y; y < r.y + r.height; y++)
                assert_memory_equal(texel_at(&t[1], level, r.x, y),
                                    texel_at(&t[2], level, r.x, (32 >> level) - 1 - y), r.width);
        }
    }
    memset(t[3].levels[1].data, 0, t[3].levels[1].size);
    paint(&t[3], (multum_rectangle){0, 0, 32, 8}, (uint8_t[]){7});
    assert_done(multum_generate_levels(&context, &t[3], &options, NULL));
    assert_same_texture(&t[2], &t[3]);
    free_all(t);
}

TEST(a_grid_with_margin_and_spacing_is_its_rectangles) {
    seed(3);
    layout l = {2 * 3 + 3 * 9 + 2 * 5, 2 * 3 + 2 * 6 + 5};
    for (uint32_t i = 0; i < 6; i++)
        l.rectangles[l.count++] = (multum_rectangle){3 + i % 3 * 14, 3 + i / 3 * 11, 9, 6};
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, l.width, l.height, true));
    t[1] = bake_texture(&t[0], (multum_bake_options){MULTUM_ROLE_COLOR, .atlas = atlas_of(&l)});
    t[2] = bake_texture(&t[0],
                        (multum_bake_options){MULTUM_ROLE_COLOR, .atlas = {.columns = 3, 2, 3, 5}});
    assert_same_texture(&t[1], &t[2]);
    free_all(t);
}

TEST(rectangles_that_overlap_are_one_region) {
    seed(4);
    const layout l = {
        40, 40, {{0, 0, 8, 8}, {0, 0, 8, 8}, {8, 0, 8, 8}, {16, 16, 20, 4}, {24, 10, 4, 20}}, 5};
    multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R8, l.width, l.height, false));
    multum_bake_report report;
    t[1] =
        bake_atlas(&t[0], (multum_bake_options){MULTUM_ROLE_DATA, .atlas = atlas_of(&l)}, &report);
    assert_int_equal(report.regions, 3);
    assert_int_equal(*texel_at(&t[1], 0, 17, 15), *texel_at(&t[0], 0, 17, 16));
    free_all(t);
}

/* Islands */

typedef struct triangle {
    double x[3], y[3]; /* in texels */
} triangle;

typedef struct model {
    char path[TEMPORARY_PATH_SIZE];
} model;

static model write_model(const triangle *triangles, size_t count, uint32_t width, uint32_t height) {
    model m = {"/tmp/multum-atlas-XXXXXX.obj"};
    FILE *file = fdopen(mkstemps(m.path, 4), "w");
    assert_non_null(file);
    fputs("v 0 0 0\nv 1 0 0\nv 0 1 0\n", file);
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            fprintf(file, "vt %.9g %.9g\n", triangles[i].x[k] / width,
                    1 - triangles[i].y[k] / height);
        fprintf(file, "f 1/%zu 2/%zu 3/%zu\n", 3 * i + 1, 3 * i + 2, 3 * i + 3);
    }
    fclose(file);
    return m;
}

/* How far a point lies inside a triangle's nearest edge. */
static double depth_in(const triangle *t, double x, double y) {
    const double turn =
        (t->x[1] - t->x[0]) * (t->y[2] - t->y[0]) - (t->y[1] - t->y[0]) * (t->x[2] - t->x[0]);
    double depth = INFINITY;
    for (int k = 0; k < 3; k++) {
        const double dx = t->x[(k + 1) % 3] - t->x[k], dy = t->y[(k + 1) % 3] - t->y[k];
        depth =
            fmin(depth, (dx * (y - t->y[k]) - dy * (x - t->x[k])) / copysign(hypot(dx, dy), turn));
    }
    return depth;
}

/* Two triangles of a rectangle, drawn apart along its diagonal. */
static void two_islands(uint32_t width, uint32_t height, double gap, triangle t[2]) {
    const double right = width - 1.3, bottom = height - 1.7;
    t[0] = (triangle){{1.2, right - gap, 1.4}, {1.1, 1.6, bottom - gap}};
    t[1] = (triangle){{right, right, 1.2 + gap}, {bottom, 1.6 + gap, bottom}};
}

TEST(an_island_does_not_depend_on_any_other_texel) {
    for (uint32_t round = 0; round < 60; round++) {
        seed(round);
        const uint32_t width = round % 2 ? 256 : 100 + random_below(160),
                       height = round % 2 ? 128 : 100 + random_below(60);
        triangle islands[2];
        two_islands(width, height, 4 + random_below(20), islands);
        const model m = write_model(islands, 2, width, height);
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, width, height, false));
        multum_format format;
        multum_bake_options options = random_job(&format, &t[0]);
        options.atlas.file.path = m.path;
        t[1] = noise(format, width, height, true);
        t[2] = noise(format, width, height, true);
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                if (depth_in(islands, x + 0.5, y + 0.5) > -1)
                    copy_rectangle(&t[1], (multum_rectangle){x, y, 1, 1}, &t[2], x, y);
        multum_bake_report report;
        t[3] = bake_atlas(&t[1], options, &report);
        t[4] = bake_atlas(&t[2], options, NULL);
        assert_int_equal(report.regions, 2);
        assert_true(report.last_level_apart >= (int)round % 2);
        for (uint32_t level = 0; (int)level <= report.last_level_apart; level++)
            for (uint32_t y = 0; y < height; y++)
                for (uint32_t x = 0; x < width; x++)
                    if (depth_in(islands, x + 0.5, y + 0.5) > 0.01)
                        assert_same_in((multum_rectangle){x, y, 1, 1}, &t[3], &t[4], level, round);
        free_all(t);
        unlink(m.path);
    }
}

TEST(an_islands_fringe_keeps_its_paint_and_loses_the_background) {
    enum { SIDE = 64 };
    triangle islands[2];
    two_islands(SIDE, SIDE, 9, islands);
    const model m = write_model(islands, 1, SIDE, SIDE);
    for (int painted = 0; painted < 2; painted++) {
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_R8, SIDE, SIDE, false));
        for (uint32_t y = 0; y < SIDE; y++) {
            for (uint32_t x = 0; x < SIDE; x++) {
                const double depth = depth_in(islands, x + 0.5, y + 0.5);
                *texel_at(&t[0], 0, x, y) = depth > 0 ? 200 : painted && depth > -1 ? 100 : 0;
            }
        }
        t[1] =
            bake_texture(&t[0], (multum_bake_options){MULTUM_ROLE_DATA, .atlas.file.path = m.path});
        for (uint32_t y = 0; y < SIDE; y++) {
            for (uint32_t x = 0; x < SIDE; x++) {
                const double depth = depth_in(islands, x + 0.5, y + 0.5);
                if (!painted || depth > 0 || depth < -1)
                    assert_int_equal(*texel_at(&t[1], 0, x, y), 200);
                else if (depth > -0.4 && x > 0 && y > 0)
                    assert_int_equal(*texel_at(&t[1], 0, x, y), 100);
                assert_int_equal(*texel_at(&t[1], 1, x / 2, y / 2), 200);
            }
        }
        free_all(t);
    }
    unlink(m.path);
}

TEST(islands_are_joined_by_corners_and_by_overlap) {
    static const struct {
        uint32_t regions;
        triangle triangles[2];
    } cases[] = {{2, {{{0, 16, 0}, {0, 0, 16}}, {{20, 32, 20}, {0, 0, 16}}}},
                 {1, {{{0, 16, 0}, {0, 0, 16}}, {{16, 32, 20}, {0, 0, 16}}}},
                 {1, {{{0, 16, 0}, {0, 0, 16}}, {{1, 1, 15}, {1, 15, 1}}}},
                 {1, {{{0, 16, 0}, {0, 0, 16}}, {{65, 65, 79}, {-31, -17, -31}}}},
                 {2, {{{0, 16, 0}, {0, 0, 16}}, {{25.5, 25.5, 25.5}, {9.5, 9.5, 9.5}}}},
                 {2, {{{0, 16, 0}, {0, 0, 16}}, {{0.3, 31, 31}, {31, 20.1, 20.1}}}},
                 {1, {{{0, 16, 0}, {0, 0, 16}}, {{-1e20, 1e20, 5}, {-1e20, -1e20, 1e20}}}},
                 {2, {{{0, 16, 0}, {0, 0, 16}}, {{-1e30, 1e30, 5}, {24, 24, 25}}}}};
    seed(5);
    multum_texture source = noise(MULTUM_FORMAT_R8, 32, 32, false);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const model m = write_model(cases[i].triangles, 2, 32, 32);
        multum_bake_report report;
        multum_texture t = bake_atlas(
            &source, (multum_bake_options){MULTUM_ROLE_DATA, .atlas.file.path = m.path}, &report);
        if (report.regions != cases[i].regions)
            fail_msg("case %zu has %u regions", i, report.regions);
        if (i == 4)
            assert_int_equal(*texel_at(&t, 0, 26, 9), *texel_at(&source, 0, 25, 9));
        multum_texture_free(&t);
        unlink(m.path);
    }
    const model m = write_model(&(triangle){{1, 2, 1}, {0, 0, 1e12}}, 1, 32, 32);
    const multum_image image = image_of(&source);
    multum_texture none;
    assert_refused(multum_bake(&context, &image, &(multum_bake_options){.atlas.file.path = m.path},
                               &none, NULL),
                   MULTUM_ERROR_LIMIT, "UVs that tile");
    unlink(m.path);
    multum_texture_free(&source);
}

TEST(the_bytes_do_not_depend_on_threads_or_instruction_set) {
    for (uint32_t round = 0; round < 7; round++) {
        seed(round);
        const uint32_t width = 768 + round % 2 * 3, height = 512;
        triangle islands[2];
        two_islands(width, height, 30, islands);
        const model m = write_model(islands, 2, width, height);
        multum_bake_options options = {round / 2 == 2 ? MULTUM_ROLE_NORMAL : MULTUM_ROLE_COLOR,
                                       .wrap_v = round % 2, .atlas.file.path = m.path};
        if (round / 2 == 1)
            options.atlas = (multum_atlas){.columns = round % 2 ? 3 : 48, .rows = 32};
        if (round == 6)
            options.atlas = (multum_atlas){.columns = 6, .rows = 4};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, width, height, true));
        t[1] = bake_texture(&t[0], options);
        const multum_image image = image_of(&t[0]);
        for (multum_cpu cpu = MULTUM_CPU_BASELINE;
             multum_cpu_supported(cpu) && cpu <= MULTUM_CPU_AVX512; cpu++) {
            multum_texture other;
            assert_done(multum_bake(&(multum_context){.cpu = cpu, .threads = cpu}, &image, &options,
                                    &other, NULL));
            assert_same_texture(&t[1], &other);
            multum_texture_free(&other);
        }
        free_all(t);
        unlink(m.path);
    }
}

TEST(any_allocation_may_fail) {
    for (uint32_t round = 0; round < 12; round++) {
        seed(round);
        const layout l =
            round % 4
                ? (layout){21, 13, {{0, 0, 4, 4}, {8, 0, 8, 8}, {12, 6, 9, 7}, {0, 8, 3, 3}}, 4}
                : (layout){200, 96, {{0, 0, 96, 96}, {96, 0, 96, 96}, {192, 3, 5, 5}}, 3};
        multum_texture *t = TEXTURES(noise(MULTUM_FORMAT_RGBA8, l.width, l.height, false));
        multum_format format;
        multum_bake_options options = random_job(&format, &t[0]);
        options.atlas = atlas_of(&l);
        t[1] = noise(format, l.width, l.height, true);
        const multum_image image = image_of(&t[1]);
        ledger held = {0};
        multum_context counted = {.allocator = ledger_allocator(&held)};
        for (int calls = 0;; calls++) {
            held.calls_until_failure = calls;
            const multum_status status = multum_bake(&counted, &image, &options, &t[2], NULL);
            if (!status)
                break;
            assert_int_equal(status, MULTUM_ERROR_MEMORY);
            assert_int_equal(held.held, 0);
        }
        free_all(t);
    }
}

static bool watch(void *user, const char *stage, float fraction) {
    float *furthest = user;
    if (strcmp(stage, "filter") != 0)
        return true;
    assert_true(fraction >= *furthest);
    *furthest = fraction;
    return fraction < 0.5F;
}

TEST(filtering_reports_one_stage_and_can_be_cancelled) {
    seed(6);
    multum_texture source = noise(MULTUM_FORMAT_R8, 2048, 1024, false), none;
    const multum_image image = image_of(&source);
    float furthest = 0;
    multum_context watched = {.threads = 1, .progress = {watch, &furthest}};
    assert_int_equal(
        multum_bake(&watched, &image,
                    &(multum_bake_options){MULTUM_ROLE_DATA, .atlas = {.columns = 32, .rows = 16}},
                    &none, NULL),
        MULTUM_ERROR_CANCELLED);
    assert_true(furthest >= 0.5F && furthest < 0.9F);
    multum_texture_free(&source);
}

TEST(wrong_regions_are_refused) {
    const multum_rectangle outside = {6, 0, 4, 4};
    const struct {
        multum_atlas atlas;
        multum_status status;
        const char *words;
    } cases[] = {
        {{.columns = 3, .rows = 2},
         MULTUM_ERROR_UNSUPPORTED,
         "8x4 texels do not divide into 3 columns"},
        {{.columns = 2, .rows = 1, .margin = UINT32_MAX},
         MULTUM_ERROR_UNSUPPORTED,
         "do not divide"},
        {{.columns = 2}, MULTUM_ERROR_ARGUMENT, "both columns and rows"},
        {{.columns = 4096, .rows = 4096}, MULTUM_ERROR_LIMIT, "1048576 regions"},
        {{.spacing = 1}, MULTUM_ERROR_ARGUMENT, "need `grid`"},
        {{.stop_when_mixed = true}, MULTUM_ERROR_ARGUMENT, "needs `atlas` or `grid`"},
        {{.file.path = "a.json", .columns = 1, .rows = 1}, MULTUM_ERROR_ARGUMENT, "one of"},
        {{.file = {"a.glb", "x", 1}}, MULTUM_ERROR_ARGUMENT, "from disk"},
        {{.rectangle_count = 1}, MULTUM_ERROR_ARGUMENT, "rectangles"},
        {{.rectangles = &outside, .rectangle_count = 1}, MULTUM_ERROR_ARGUMENT, "4x4 at 6,0"},
        {{.file = {.data = "{}", .size = 2}}, MULTUM_ERROR_UNSUPPORTED, "no \"frames\""}};
    const multum_image image = {(uint8_t[32]){0}, 0, 8, 4, MULTUM_FORMAT_R8};
    multum_texture none;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(multum_bake(&context, &image,
                                   &(multum_bake_options){.atlas = cases[i].atlas}, &none, NULL),
                       cases[i].status, cases[i].words);
}

RUN_TESTS(T(red_and_blue_tiles_stay_pure_through_level_2),
          T(a_region_does_not_depend_on_any_other_texel),
          T(the_last_level_apart_is_the_one_before_two_regions_share_a_texel),
          T(an_aligned_tile_is_what_it_would_be_alone),
          T(a_large_box_is_filtered_alike_wherever_it_lies),
          T(a_hidden_corner_of_a_large_box_takes_its_colour_when_others_mix_at_once),
          T(one_region_over_everything_is_a_plain_bake_at_any_size_and_wrap),
          T(a_box_gives_each_texel_the_mean_of_the_regions_under_it),
          T(a_box_filter_weighs_the_texels_of_any_shape_by_area),
          T(fitted_normals_have_no_seam_between_the_crops_of_a_region),
          T(gutters_take_the_nearest_region_with_its_alpha),
          T(level_0_keeps_its_regions_and_the_source_is_not_written),
          T(regions_follow_the_picture_when_it_is_flipped),
          T(a_grid_with_margin_and_spacing_is_its_rectangles),
          T(rectangles_that_overlap_are_one_region),
          T(an_island_does_not_depend_on_any_other_texel),
          T(an_islands_fringe_keeps_its_paint_and_loses_the_background),
          T(islands_are_joined_by_corners_and_by_overlap),
          T(the_bytes_do_not_depend_on_threads_or_instruction_set), T(any_allocation_may_fail),
          T(filtering_reports_one_stage_and_can_be_cancelled), T(wrong_regions_are_refused))
