/* Coverage, measured by sampling the baked levels as a GPU would. */
#include "support.h"

/* One channel of a chain, as 0..1. */
typedef struct chain {
    float *levels[MULTUM_MAX_LEVELS];
    int widths[MULTUM_MAX_LEVELS], heights[MULTUM_MAX_LEVELS], count;
    multum_wrap wrap;
    double cutoff;
} chain;

static chain chain_of(const multum_texture *t, int channel, multum_wrap wrap, double cutoff) {
    if (!t->level_count)
        abort();
    chain c = {.count = (int)t->level_count, .wrap = wrap, .cutoff = cutoff};
    for (uint32_t i = 0; i < t->level_count; i++) {
        const uint32_t width = t->levels[i].width, height = t->levels[i].height;
        c.widths[i] = (int)width;
        c.heights[i] = (int)height;
        c.levels[i] = malloc(sizeof(float) * width * height);
        for (uint32_t at = 0; at < width * height; at++)
            c.levels[i][at] =
                (float)(sample_at(t, i, at % width, at / width, channel) / one_of(t->format));
    }
    return c;
}

static void free_chain(chain *c) {
    for (int i = 0; i < c->count; i++)
        free(c->levels[i]);
}

static double bilinear(const chain *c, int level, double u, double v) {
    const int width = c->widths[level], height = c->heights[level];
    const double x = u * width + 0.5, y = v * height + 0.5, right = x - (int)x, down = y - (int)y;
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += c->levels[level][wrapped((int)y - 1 + i / 2, height, c->wrap) * width +
                                wrapped((int)x - 1 + i % 2, width, c->wrap)] *
               (i % 2 ? right : 1 - right) * (i / 2 ? down : 1 - down);
    return sum;
}

enum { SAMPLES = 1 << 16, BLENDS = 6, BLOCKS = 4 };

/* In points: how the share that passes differs from level 0's, at the worst LOD. */
typedef struct errors {
    double drift; /* over the image */
    double local; /* RMS over 4x4 blocks of it */
    double strip; /* over its leftmost 1/16 */
} errors;

static errors errors_within(const chain *c, multum_rectangle part, int last) {
    static double gained[MULTUM_MAX_LEVELS * BLENDS][BLOCKS * BLOCKS + 1];
    memset(gained, 0, sizeof gained);
    for (int i = 0; i < SAMPLES; i++) {
        const double u = (i + 0.5) / SAMPLES, v = fmod(i * 0.6180339887498949, 1);
        const double s = (part.x + u * part.width) / c->widths[0],
                     t = (part.y + v * part.height) / c->heights[0];
        double finer = bilinear(c, 0, s, t);
        const int passed = finer >= c->cutoff,
                  block = (int)(u * BLOCKS) * BLOCKS + (int)(v * BLOCKS);
        for (int level = 0; level < last; level++) {
            const double coarser = bilinear(c, level + 1, s, t);
            for (int k = 0; k < BLENDS; k++) {
                const int gain =
                    (finer + (coarser - finer) * (k + 1) / BLENDS >= c->cutoff) - passed;
                gained[level * BLENDS + k][block] += gain * 100.0 / SAMPLES;
                gained[level * BLENDS + k][BLOCKS * BLOCKS] +=
                    u < 1 / 16.0 ? gain * 1600.0 / SAMPLES : 0;
            }
            finer = coarser;
        }
    }
    errors worst = {0};
    for (int lod = 0; lod < last * BLENDS; lod++) {
        double sum = 0, squares = 0;
        for (int i = 0; i < BLOCKS * BLOCKS; i++) {
            sum += gained[lod][i];
            squares += gained[lod][i] * gained[lod][i];
        }
        worst.drift = fmax(worst.drift, fabs(sum));
        worst.local = fmax(worst.local, sqrt(squares) * BLOCKS);
        worst.strip = fmax(worst.strip, fabs(gained[lod][BLOCKS * BLOCKS]));
    }
    return worst;
}

static errors errors_down_to(const chain *c, int last_side) {
    int last = 0;
    while (c->widths[last + 1] >= last_side && c->heights[last + 1] >= last_side)
        last++;
    return errors_within(c, (multum_rectangle){0, 0, c->widths[0], c->heights[0]}, last);
}

static double points_of_texels(const chain *c, int level) {
    const int count = c->widths[level] * c->heights[level];
    int passing = 0;
    for (int i = 0; i < count; i++)
        passing += c->levels[level][i] >= c->cutoff;
    return 100.0 * passing / count;
}

/* Pictures */

typedef bool shape(double x, double y);

enum { MOST_LEAVES = 60 };
static struct { double x, y, cos, sin, length; } leaves[MOST_LEAVES];
static int leaf_count;

static void scatter_leaves(int count, double side, double length) {
    for (leaf_count = 0; leaf_count < count; leaf_count++) {
        const double turn = random_unit() * 3.14;
        leaves[leaf_count].x = random_unit() * side;
        leaves[leaf_count].y = random_unit() * side;
        leaves[leaf_count].cos = cos(turn);
        leaves[leaf_count].sin = sin(turn);
        leaves[leaf_count].length = length * (1 + random_unit());
    }
}

static bool leaf(double x, double y) {
    for (int i = 0; i < leaf_count; i++) {
        const double dx = x - leaves[i].x, dy = y - leaves[i].y;
        const double along = dx * leaves[i].cos + dy * leaves[i].sin,
                     across = 2.5 * (dy * leaves[i].cos - dx * leaves[i].sin);
        if (along * along + across * across < leaves[i].length * leaves[i].length)
            return true;
    }
    return false;
}

static bool fence(double x, double y) {
    return fmod(x + 0.8 * y, 37) < 2.5 || fmod(x + 0.8 * (1000 - y), 37) < 2.5;
}

/* No one scale of alpha suits both halves. */
static bool bars_beside_slits(double x, double y) {
    return (fmod(y + 0.3 * x, 19) < 3) == (x < 128);
}

/* A wall that ends on the right edge, so that a repeating filter carries it to the left one. */
static bool wall_at_the_seam(double x, double y) {
    (void)y;
    return x > 100;
}

static bool disc(double x, double y) {
    return hypot(x - 150, y - 170) < 120;
}

static multum_texture picture(shape *covers, uint32_t width, uint32_t height) {
    multum_texture t = noise(MULTUM_FORMAT_RGBA8, width, height, false);
    uint8_t *texel = t.levels[0].data;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, texel += 4) {
            int covered = 0;
            for (int i = 0; i < 8; i++)
                covered += covers(x + (i + 0.5) / 8, y + (i * 3 % 8 + 0.5) / 8);
            texel[3] = (uint8_t)((covered * 255 + 4) / 8);
        }
    }
    return t;
}

static chain bake_cutout(shape *covers, uint32_t width, uint32_t height, multum_wrap wrap,
                         float cutoff) {
    multum_texture source = picture(covers, width, height);
    multum_texture baked = bake_texture(
        &source, (multum_bake_options){
                     .role = MULTUM_ROLE_CUTOUT, .wrap_u = wrap, .wrap_v = wrap, .cutoff = cutoff});
    for (uint32_t i = 0; i < width * height; i++)
        assert_int_equal(((uint8_t *)baked.levels[0].data)[4 * i + 3],
                         ((uint8_t *)source.levels[0].data)[4 * i + 3]);
    const chain c = chain_of(&baked, 3, wrap, cutoff);
    multum_texture_free(&source);
    multum_texture_free(&baked);
    return c;
}

TEST(small_leaves_keep_their_coverage_as_drawn_and_in_texels) {
    for (int i = 0; i < 9; i++) {
        seed(i + 1);
        scatter_leaves(15 << i % 3, 64, 4.5 - 1.25 * (i % 3));
        chain c = bake_cutout(leaf, 64, 64, MULTUM_WRAP_CLAMP, 0.5F);
        assert_near(errors_down_to(&c, 8).drift, 0, 1);
        for (int level = 1; level <= 3; level++)
            assert_near(points_of_texels(&c, level), points_of_texels(&c, 0), 2);
        free_chain(&c);
    }
}

TEST(leaves_keep_their_coverage_at_any_cutoff_size_and_wrap) {
    static const float cutoffs[] = {0.05F, 0.2F, 0.5F, 0.75F, 0.95F};
    seed(20);
    for (uint32_t i = 0; i < COUNT(cutoffs); i++) {
        scatter_leaves(40, 160, 7);
        chain c =
            bake_cutout(leaf, 130 + random_below(60), 130 + random_below(60), i % 3, cutoffs[i]);
        assert_near(errors_down_to(&c, 16).drift, 0, 0.4);
        assert_near(errors_down_to(&c, 4).drift, 0, 2.5);
        free_chain(&c);
    }
}

/* Both sizes span several tiles. */
TEST(a_fence_does_not_fade_on_or_between_levels) {
    for (uint32_t i = 0; i < 2; i++) {
        chain c = bake_cutout(fence, i ? 603 : 512, i ? 375 : 512, i, 0.5F);
        const errors found = errors_down_to(&c, 16);
        assert_near(found.drift, 0, 0.75);
        assert_near(found.local, 0, 5);
        for (int level = 1; level < c.count - 1; level++)
            assert_true(points_of_texels(&c, level) > 0);
        free_chain(&c);
    }
}

TEST(sparse_and_dense_parts_each_keep_their_own_coverage) {
    chain c = bake_cutout(bars_beside_slits, 256, 256, MULTUM_WRAP_CLAMP, 0.5F);
    assert_near(errors_down_to(&c, 32).local, 0, 6);
    free_chain(&c);
}

/* Wire loses area between levels where slits gain it, and so do the streaks in a gutter. */
static bool wire_beside_slits(double x, double y) {
    return fence(x, y) == (x < 160);
}

TEST(each_region_of_an_atlas_keeps_its_own_coverage) {
    static const multum_rectangle regions[] = {{16, 16, 128, 128}, {176, 24, 128, 120}};
    for (uint32_t odd = 0; odd < 2; odd++) {
        multum_texture source = picture(wire_beside_slits, 320 + 3 * odd, 160 + odd);
        multum_texture baked = bake_texture(
            &source, (multum_bake_options){.role = MULTUM_ROLE_CUTOUT,
                                           .atlas = {.rectangles = regions, .rectangle_count = 2}});
        chain c = chain_of(&baked, 3, MULTUM_WRAP_CLAMP, 0.5);
        for (int i = 0; i < 2; i++)
            assert_near(errors_within(&c, regions[i], 3).drift, 0, odd ? 1.5 : 0.5);
        free_chain(&c);
        multum_texture_free(&source);
        multum_texture_free(&baked);
    }
}

TEST(a_cell_of_a_grid_does_not_depend_on_its_neighbours) {
    multum_texture baked[2];
    for (int i = 0; i < 2; i++) {
        seed(50);
        multum_texture source = picture(i ? wire_beside_slits : fence, 320, 64);
        baked[i] = bake_texture(&source, (multum_bake_options){.role = MULTUM_ROLE_CUTOUT,
                                                               .atlas = {.columns = 2, .rows = 1}});
        multum_texture_free(&source);
    }
    for (uint32_t level = 1; level <= 4; level++)
        for (uint32_t y = 0; y < 64U >> level; y++)
            for (uint32_t x = 0; x < 160U >> level; x++)
                assert_near(sample_at(&baked[0], level, x, y, 3),
                            sample_at(&baked[1], level, x, y, 3), 0);
    multum_texture_free(&baked[0]);
    multum_texture_free(&baked[1]);
}

TEST(a_seam_keeps_its_place) {
    for (uint32_t width = 200; width <= 600; width += 400) {
        chain c = bake_cutout(wall_at_the_seam, width, 128, MULTUM_WRAP_REPEAT, 0.2F);
        assert_near(errors_down_to(&c, 16).strip, 0, 2);
        free_chain(&c);
    }
}

static double wire_start;

static bool wire(double x, double y) {
    (void)y;
    return x >= wire_start && x < wire_start + 1;
}

TEST(a_wire_of_one_texel_stays_whole) {
    for (int i = 0; i < 6; i++) {
        wire_start = i % 2 ? 25 * i : 33 + 15 * i;
        chain c = bake_cutout(wire, 128, 128, i % 2, 0.5F);
        assert_near(errors_down_to(&c, 16).drift, 0, 0.6);
        for (int level = 1; c.widths[level] >= 4; level++)
            for (int y = 0; y < c.heights[level]; y++)
                assert_true(c.levels[level][y * c.widths[level] + ((int)wire_start >> level)] >=
                            0.5);
        free_chain(&c);
    }
}

TEST(solid_parts_stay_solid_and_empty_parts_empty) {
    chain c = bake_cutout(disc, 401, 333, MULTUM_WRAP_CLAMP, 0.3F);
    for (int level = 1; level < c.count; level++) {
        const double width = 401.0 / c.widths[level], height = 333.0 / c.heights[level];
        const double radius = hypot(width, height) / 2 + 1;
        for (int y = 0; y < c.heights[level]; y++) {
            for (int x = 0; x < c.widths[level]; x++) {
                const double outside =
                    hypot((x + 0.5) * width - 150, (y + 0.5) * height - 170) - 120;
                const float alpha = c.levels[level][y * c.widths[level] + x];
                if (fabs(outside) > radius)
                    assert_true((alpha >= 0.3) == (outside < 0));
                if (fabs(outside) > 5 * radius)
                    assert_true(alpha == (outside < 0 ? 1.0F : 0.0F));
            }
        }
    }
    free_chain(&c);
}

TEST(a_value_at_the_cutoff_passes_and_one_below_it_fails) {
    static const uint8_t alphas[] = {1, 51, 128, 255};
    uint8_t texels[20 * 12];
    for (size_t i = 0; i < 2 * COUNT(alphas); i++) {
        const int alpha = alphas[i / 2];
        memset(texels, alpha - (int)(i % 2), sizeof texels);
        multum_texture t = bake(texels, MULTUM_FORMAT_R8, 20, 12,
                                (multum_bake_options){.role = MULTUM_ROLE_DATA,
                                                      .channels = {MULTUM_MEANING_COVERAGE},
                                                      .cutoff = (float)alpha / 255});
        for (uint32_t level = 1; level < t.level_count; level++)
            assert_near(mean_of(&t, level, 0), i % 2 ? 0 : 255, 0);
        multum_texture_free(&t);
    }
}

/* A GPU's rounding would decide whether such a texel passes. */
TEST(no_solved_texel_lies_on_the_cutoff) {
    const float cutoff = 128 / 255.0F;
    chain c = bake_cutout(fence, 256, 256, MULTUM_WRAP_CLAMP, cutoff);
    for (int level = 1; level < c.count; level++)
        for (int i = 0; i < c.widths[level] * c.heights[level]; i++)
            assert_true(fabsf(c.levels[level][i] - cutoff) > 0.5F / 255);
    free_chain(&c);
}

TEST(the_last_texel_passes_if_most_of_the_image_does) {
    for (uint32_t width = 180; width <= 220; width += 40) { /* 44% and 55% covered */
        chain c = bake_cutout(wall_at_the_seam, width, 16, MULTUM_WRAP_CLAMP, 0.5F);
        assert_near(points_of_texels(&c, c.count - 1), width > 200 ? 100 : 0, 0);
        free_chain(&c);
    }
}

TEST(any_channel_of_any_format_keeps_coverage_and_leaves_the_others_alone) {
    seed(30);
    for (uint32_t i = 0; i < PLAIN_FORMATS; i++) {
        const multum_format format = MULTUM_FORMAT_R8 + i;
        const int channel = (int)random_below((uint32_t)channels_of(format));
        multum_texture source = noise(format, 64 + random_below(20), 64 + random_below(20), false);
        multum_bake_options options = {.role = MULTUM_ROLE_DATA};
        multum_texture plain = bake_texture(&source, options);
        options.channels[channel] = MULTUM_MEANING_COVERAGE;
        options.cutoff = 0.6F;
        multum_texture baked = bake_texture(&source, options);
        chain c = chain_of(&baked, channel, MULTUM_WRAP_CLAMP, 0.6);
        assert_near(errors_down_to(&c, 16).drift, 0, 1);
        for (int other = 0; other < channels_of(format); other++)
            for (uint32_t level = 0; other != channel && level < baked.level_count; level++)
                assert_true(mean_of(&baked, level, other) == mean_of(&plain, level, other));
        free_chain(&c);
        multum_texture_free(&source);
        multum_texture_free(&plain);
        multum_texture_free(&baked);
    }
}

TEST(values_that_are_not_finite_do_not_spread) {
    float texels[40 * 40];
    for (size_t i = 0; i < COUNT(texels); i++)
        texels[i] = i % 7 == 0    ? NAN
                    : i % 11 == 0 ? INFINITY
                    : i % 13 == 0 ? -1e30F
                                  : (float)(i % 3);
    multum_texture t = bake(
        texels, MULTUM_FORMAT_R32F, 40, 40,
        (multum_bake_options){.role = MULTUM_ROLE_DATA, .channels = {MULTUM_MEANING_COVERAGE}});
    for (uint32_t level = 1; level < t.level_count; level++)
        assert_near(mean_of(&t, level, 0), 0.5, 0.49);
    multum_texture_free(&t);
}

TEST(bytes_do_not_depend_on_threads_or_instruction_set) {
    static const uint32_t sizes[][2] = {{1, 1},    {2, 1},   {1, 7},    {3, 3},
                                        {8, 2},    {31, 33}, {700, 1},  {3, 400},
                                        {285, 29}, {287, 9}, {577, 301}};
    seed(40);
    for (uint32_t i = 0; i < 3 * COUNT(sizes) - 1; i++) {
        const uint32_t width = sizes[i / 3][0], height = sizes[i / 3][1];
        multum_texture source =
            i % 2 ? picture(fence, width, height) : noise(MULTUM_FORMAT_RGBA8, width, height, true);
        multum_bake_options options = {
            .role = MULTUM_ROLE_CUTOUT, .wrap_u = i % 3, .wrap_v = (i + 1) % 3, .flip = true};
        /* These touch, so that the levels have texels which both cover. */
        const multum_rectangle regions[] = {{0, 0, width / 3, height},
                                            {width / 3, 0, width / 2, height / 2 + 1}};
        if (i % 3 == 1 && width > 2)
            options.atlas = (multum_atlas){.rectangles = regions, .rectangle_count = 2};
        multum_texture expected = bake_texture(&source, options);
        for (multum_cpu cpu = MULTUM_CPU_BASELINE; cpu <= MULTUM_CPU_AVX512; cpu++) {
            context.cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST;
            context.threads = cpu;
            multum_texture baked = bake_texture(&source, options);
            assert_same_texture(&baked, &expected);
            multum_texture_free(&baked);
        }
        context.cpu = MULTUM_CPU_BEST;
        context.threads = 0;
        multum_texture_free(&source);
        multum_texture_free(&expected);
    }
}

RUN_TESTS(T(small_leaves_keep_their_coverage_as_drawn_and_in_texels),
          T(leaves_keep_their_coverage_at_any_cutoff_size_and_wrap),
          T(a_fence_does_not_fade_on_or_between_levels),
          T(sparse_and_dense_parts_each_keep_their_own_coverage),
          T(each_region_of_an_atlas_keeps_its_own_coverage),
          T(a_cell_of_a_grid_does_not_depend_on_its_neighbours), T(a_seam_keeps_its_place),
          T(a_wire_of_one_texel_stays_whole), T(solid_parts_stay_solid_and_empty_parts_empty),
          T(a_value_at_the_cutoff_passes_and_one_below_it_fails),
          T(no_solved_texel_lies_on_the_cutoff), T(the_last_texel_passes_if_most_of_the_image_does),
          T(any_channel_of_any_format_keeps_coverage_and_leaves_the_others_alone),
          T(values_that_are_not_finite_do_not_spread),
          T(bytes_do_not_depend_on_threads_or_instruction_set))
