/* What the filter `fit` must achieve: a kept mean, little ringing, no tint from alpha, and lookups
 * closer to the area integral than any classic filter's. */
#include "support.h"

/* One level of a repeating grey texture, in linear light. */
typedef struct plane {
    double *values;
    int width, height;
} plane;

static double at(const plane *p, int x, int y) {
    return p->values[wrapped(y, p->height, MULTUM_WRAP_REPEAT) * p->width +
                     wrapped(x, p->width, MULTUM_WRAP_REPEAT)];
}

static plane plane_of(const multum_texture *texture, uint32_t level) {
    plane p = {.width = (int)texture->levels[level].width,
               .height = (int)texture->levels[level].height};
    p.values = calloc((size_t)p.width * (size_t)p.height, sizeof(double));
    for (int i = 0; i < p.width * p.height; i++) {
        const double value =
            sample_at(texture, level, (uint32_t)(i % p.width), (uint32_t)(i / p.width), 0) /
            one_of(texture->format);
        p.values[i] = texture->srgb ? srgb_to_linear(value) : value;
    }
    return p;
}

static multum_texture bake_fit(const multum_texture *source, multum_wrap u, multum_wrap v) {
    const multum_bake_options options = {
        .role = MULTUM_ROLE_DATA, .filter = MULTUM_FILTER_FIT, .wrap_u = u, .wrap_v = v};
    return bake_texture(source, options);
}

/* A new R16 texture whose texel x, y is the source's at left + x * step, top + y * step. */
static multum_texture rearranged(const multum_texture *source, uint32_t width, uint32_t height,
                                 int left, int top, int step, multum_wrap wrap) {
    multum_texture result = noise(MULTUM_FORMAT_R16, width, height, false);
    uint16_t *next = result.levels[0].data;
    for (int y = 0; y < (int)height; y++)
        for (int x = 0; x < (int)width; x++)
            *next++ = (uint16_t)sample_at(
                source, 0, (uint32_t)wrapped(left + x * step, (int)source->width, wrap),
                (uint32_t)wrapped(top + y * step, (int)source->height, wrap), 0);
    return result;
}

/* Black and white noise drives the limiter hardest: a flux past either would be clipped, and move
 * the mean. Tiles and strips are laid out from the top left, so a fault at the edge of one breaks
 * the symmetry. */
static void check_mean_and_symmetry(uint32_t width, uint32_t height) {
    const multum_wrap u = random_below(3);
    const multum_wrap v = random_below(3);
    multum_texture source = noise(MULTUM_FORMAT_R16, width, height, false);
    uint16_t *values = source.levels[0].data;
    for (size_t i = 0; i < (size_t)width * height; i++)
        if (random_below(4))
            values[i] = random_below(2) ? UINT16_MAX : 0;
    multum_texture turned = rearranged(&source, width, height, -1, -1, -1, MULTUM_WRAP_REPEAT);
    multum_texture baked = bake_fit(&source, u, v);
    multum_texture baked_turned = bake_fit(&turned, u, v);
    const double mean = mean_of(&baked, 0, 0);
    for (uint32_t level = 1; level < baked.level_count; level++) {
        assert_near(mean_of(&baked, level, 0), mean, 0.55);
        const uint16_t *forwards = baked.levels[level].data;
        const uint16_t *backwards = baked_turned.levels[level].data;
        const size_t count = baked.levels[level].size / sizeof *forwards;
        for (size_t i = 0; i < count; i++)
            assert_near(forwards[i], backwards[count - 1 - i], 1);
    }
    multum_texture_free(&source);
    multum_texture_free(&turned);
    multum_texture_free(&baked);
    multum_texture_free(&baked_turned);
}

TEST(any_size_keeps_its_mean_and_gives_the_same_when_turned_half_way_round) {
    static const uint32_t tiled_sizes[][2] = {
        {8707, 9}, {8448, 6}, {7, 4607}, {1, 4100}, {575, 483}};
    seed(1);
    for (int i = 0; i < 500; i++) {
        const uint32_t longest = i % 3 ? 12 : 70;
        const uint32_t width = 1 + random_below(longest);
        check_mean_and_symmetry(width, 1 + random_below(longest));
    }
    context.threads = 3;
    for (size_t i = 0; i < 3 * COUNT(tiled_sizes); i++)
        check_mean_and_symmetry(tiled_sizes[i / 3][0], tiled_sizes[i / 3][1]);
    context.threads = 0;
}

TEST(an_edge_is_filtered_as_if_the_image_went_on) {
    enum { WIDTH = 96, HEIGHT = 32 };
    seed(7);
    multum_texture source = noise(MULTUM_FORMAT_R16, WIDTH, HEIGHT, false);
    for (multum_wrap wrap = 0; wrap < 3; wrap++) {
        const multum_wrap beyond = wrap == MULTUM_WRAP_REPEAT ? wrap : MULTUM_WRAP_MIRROR;
        multum_texture extended =
            rearranged(&source, 5 * WIDTH, 5 * HEIGHT, -2 * WIDTH, -2 * HEIGHT, 1, beyond);
        multum_texture alone = bake_fit(&source, wrap, wrap);
        multum_texture amid = bake_fit(&extended, MULTUM_WRAP_CLAMP, MULTUM_WRAP_CLAMP);
        for (uint32_t level = 1; level <= 3; level++)
            for (uint32_t y = 0; y < (uint32_t)HEIGHT >> level; y++)
                for (uint32_t x = 0; x < (uint32_t)WIDTH >> level; x++)
                    assert_near(sample_at(&alone, level, x, y, 0),
                                sample_at(&amid, level, x + (2 * WIDTH >> level),
                                          y + (2 * HEIGHT >> level), 0),
                                1);
        multum_texture_free(&extended);
        multum_texture_free(&alone);
        multum_texture_free(&amid);
    }
    multum_texture_free(&source);
}

/* The amplitude that level 1 gives a faint, repeating wave of 12 texels along an axis. */
static double response_to_wave(uint32_t side, bool vertical) {
    const double cycles = round(side / 12.0);
    multum_texture source =
        noise(MULTUM_FORMAT_R16, vertical ? 2 : side, vertical ? side : 2, false);
    uint16_t *values = source.levels[0].data;
    for (uint32_t i = 0; i < 2 * side; i++) {
        const uint32_t position = vertical ? i / 2 : i % side;
        values[i] =
            (uint16_t)lround(32768 + 2000 * sin(2 * M_PI * cycles * (position + 0.5) / side));
    }
    multum_texture baked = bake_fit(&source, MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT);
    const uint16_t *halved = baked.levels[1].data;
    const uint32_t count = side / 2;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (halved[i] - 32768) * sin(2 * M_PI * cycles * (i + 0.5) / count);
    multum_texture_free(&source);
    multum_texture_free(&baked);
    return 2 * sum / count / 2000;
}

TEST(an_odd_side_is_as_sharp_as_an_even_one) {
    for (int vertical = 0; vertical < 2; vertical++)
        assert_near(response_to_wave(601, vertical), response_to_wave(600, vertical), 0.01);
}

static multum_texture new_grey(uint32_t side) {
    multum_texture texture = {MULTUM_FORMAT_R8, side, side, .level_count = 1};
    assert_done(multum_texture_allocate(&context, &texture));
    return texture;
}

/* The furthest that any level goes outside the two values of a disc's hard edge. */
static double ringing(uint8_t dark, uint8_t light, multum_bake_options options) {
    multum_texture source = new_grey(128);
    for (int i = 0; i < 128 * 128; i++)
        ((uint8_t *)source.levels[0].data)[i] =
            hypot(i % 128 - 61.3, (i >> 7) - 66.9) < 41 ? light : dark;
    options.role = MULTUM_ROLE_COLOR;
    multum_texture baked = bake_texture(&source, options);
    double worst = 0;
    for (uint32_t level = 1; level < baked.level_count; level++) {
        const uint8_t *values = baked.levels[level].data;
        for (size_t i = 0; i < baked.levels[level].size; i++)
            worst = fmax(worst, fmax(dark - values[i], values[i] - light));
    }
    multum_texture_free(&source);
    multum_texture_free(&baked);
    return worst;
}

TEST(hard_edges_do_not_ring) {
    static const uint8_t pairs[][2] = {{30, 255}, {64, 192}, {10, 128}, {100, 230}, {0, 200}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        assert_true(ringing(pairs[i][0], pairs[i][1], (multum_bake_options){0}) <=
                    0.06 * pairs[i][1]);
    assert_true(ringing(30, 255, (multum_bake_options){0}) <= 4);
    assert_true(ringing(64, 192, (multum_bake_options){.filter = MULTUM_FILTER_LANCZOS}) > 40);
}

TEST(stars_keep_their_light_and_the_sky_stays_black) {
    seed(2);
    multum_texture source = new_grey(256);
    uint8_t *values = source.levels[0].data;
    for (int i = 0; i < 256 * 256; i++)
        values[i] = i % 256 < 128 && random_below(40) == 0 ? 255 : 0;
    multum_texture baked =
        bake_texture(&source, (multum_bake_options){MULTUM_ROLE_COLOR, MULTUM_FORMAT_R32F});
    for (uint32_t level = 1; level < baked.level_count; level++) {
        assert_near(mean_of(&baked, level, 0) / mean_of(&baked, 0, 0), 1, 1e-5);
        for (uint32_t y = 0; y < 256U >> level && level < 8; y++)
            assert_true(sample_at(&baked, level, 128 >> level, y, 0) == 0);
    }
    multum_texture_free(&baked);
    multum_texture_free(&source);
}

TEST(an_edge_in_alpha_tints_nothing) {
    seed(3);
    static uint8_t texels[50 * 70][4];
    for (int i = 0; i < 50 * 70; i++) {
        const double alpha =
            fmin(fmax(2.5 * (18 - hypot(i % 70 - 30, (double)(i - i % 70) / 70 - 24)) / 6, 0), 1);
        memcpy(texels[i], alpha > 0 ? (uint8_t[]){200, 90, 20} : (uint8_t[]){0, 255, 0}, 3);
        texels[i][3] = (uint8_t)ceil(255 * alpha);
    }
    multum_texture baked =
        bake(texels, MULTUM_FORMAT_RGBA8, 70, 50, (multum_bake_options){MULTUM_ROLE_COLOR});
    for (uint32_t level = 1; level < baked.level_count; level++) {
        const uint8_t *values = baked.levels[level].data;
        for (size_t i = 0; i < baked.levels[level].size; i += 4)
            assert_memory_equal(values + i, ((uint8_t[]){200, 90, 20}), 3);
        assert_near(mean_of(&baked, level, 3), mean_of(&baked, 0, 3), 0.5);
    }
    assert_int_equal(sample_at(&baked, 2, 7, 5, 3), 255);
    assert_int_equal(sample_at(&baked, 2, 15, 0, 3), 0);
    multum_texture_free(&baked);
}

/* Dividing by much less alpha than the mean would give a wild colour. */
TEST(alpha_keeps_half_its_mean_and_never_overshoots) {
    enum { SIDE = 128 };
    seed(8);
    multum_texture source = noise(MULTUM_FORMAT_RGBA8, SIDE, SIDE, true);
    multum_texture baked = bake_texture(&source, (multum_bake_options){.role = MULTUM_ROLE_COLOR});
    for (uint32_t y = 0; y < SIDE / 2; y++) {
        for (uint32_t x = 0; x < SIDE / 2; x++) {
            double mean = 0;
            for (uint32_t i = 0; i < 4; i++)
                mean += sample_at(&source, 0, 2 * x + i % 2, 2 * y + i / 2, 3) / 4;
            assert_true(sample_at(&baked, 1, x, y, 3) >= mean / 2 - 0.5);
        }
    }
    multum_texture_free(&baked);

    uint8_t *texels = source.levels[0].data;
    for (int i = 0; i < SIDE * SIDE; i++)
        texels[4 * i + 3] = i % SIDE < 61 ? 100 : 200;
    baked = bake_texture(&source, (multum_bake_options){.role = MULTUM_ROLE_COLOR});
    for (uint32_t x = 0; x < SIDE / 2; x++)
        assert_near(sample_at(&baked, 1, x, 9, 3), 150, 50);
    multum_texture_free(&baked);
    multum_texture_free(&source);
}

TEST(a_sprite_is_the_same_wherever_it_lies_on_an_empty_sheet) {
    enum { WIDTH = 1024, HEIGHT = 96, SIDE = 24 };
    static uint8_t sheet[HEIGHT][WIDTH][4];
    seed(6);
    multum_texture sprite = noise(MULTUM_FORMAT_RGBA8, SIDE, SIDE, true), first = {0};
    for (uint32_t left = 184; left < 260; left += 4) {
        memset(sheet, 0, sizeof sheet);
        for (size_t y = 0; y < SIDE; y++)
            memcpy(sheet[36 + y][left], (uint8_t *)sprite.levels[0].data + y * SIDE * 4,
                   sizeof(uint8_t[SIDE][4]));
        multum_texture baked = bake(sheet, MULTUM_FORMAT_RGBA8, WIDTH, HEIGHT,
                                    (multum_bake_options){MULTUM_ROLE_COLOR, .premultiply = true});
        for (uint32_t i = 0; first.format && i < 16 * 24 * 4; i++) {
            const uint32_t x = i / 4 % 16, y = i / 64;
            assert_true(sample_at(&baked, 2, left / 4 - 4 + x, y, i % 4) ==
                        sample_at(&first, 2, 42 + x, y, i % 4));
        }
        if (first.format)
            multum_texture_free(&baked);
        else
            first = baked;
    }
    multum_texture_free(&first);
    multum_texture_free(&sprite);
}

static double bilinear(const plane *p, double u, double v) {
    const double x = u * p->width - 0.5;
    const double y = v * p->height - 0.5;
    const int left = (int)floor(x);
    const int top = (int)floor(y);
    const double s = x - left;
    const double t = y - top;
    return (at(p, left, top) * (1 - s) + at(p, left + 1, top) * s) * (1 - t) +
           (at(p, left, top + 1) * (1 - s) + at(p, left + 1, top + 1) * s) * t;
}

/* Each band of LODs, from one level to the next, is scored by itself, so that a fault in one
 * level's weights is not lost among the others. */
enum { BANDS = 4, PIXELS = 6000 };

/* A square screen pixel, and the mean of level 0 over it in sRGB. */
typedef struct pixel {
    double u, v, blend, truth;
} pixel;

static pixel random_pixel(const plane *base, double lod) {
    pixel p = {.blend = lod - floor(lod)};
    p.u = random_unit();
    p.v = random_unit();
    const double angle = random_unit() * M_PI;
    const double dx = exp2(lod) * cos(angle) / base->width;
    const double dy = exp2(lod) * sin(angle) / base->width;
    const int grid = (int)exp2(lod) + 3;
    double sum = 0;
    for (int row = 0; row < grid; row++) {
        for (int column = 0; column < grid; column++) {
            const double s = (column + 0.5) / grid - 0.5;
            const double t = (row + 0.5) / grid - 0.5;
            sum += bilinear(base, p.u + s * dx - t * dy, p.v + s * dy + t * dx);
        }
    }
    p.truth = linear_to_srgb(sum / (grid * grid));
    return p;
}

static double trilinear_psnr(const multum_texture *baked, uint32_t level, const pixel *pixels) {
    const plane finer = plane_of(baked, level);
    const plane coarser = plane_of(baked, level + 1);
    double error = 0;
    for (const pixel *p = pixels; p < pixels + PIXELS; p++) {
        const double drawn = bilinear(&finer, p->u, p->v) * (1 - p->blend) +
                             bilinear(&coarser, p->u, p->v) * p->blend;
        error += pow(linear_to_srgb(drawn) - p->truth, 2) / PIXELS;
    }
    free(finer.values);
    free(coarser.values);
    return -10 * log10(error);
}

static multum_texture bake_repeating(const multum_texture *source, multum_filter filter) {
    const multum_bake_options options = {.role = MULTUM_ROLE_COLOR,
                                         .filter = filter,
                                         .wrap_u = MULTUM_WRAP_REPEAT,
                                         .wrap_v = MULTUM_WRAP_REPEAT};
    return bake_texture(source, options);
}

/* In each band, the default filter must gain so many dB on the best classic one. The floors are
 * 0.03 to 0.04 dB under what it reaches. In the first band, which level 0 dominates, it only draws
 * level with them. */
static void assert_gains(const multum_texture *source, const double floors[BANDS]) {
    static pixel pixels[PIXELS];
    multum_texture fit = bake_repeating(source, MULTUM_FILTER_AUTO);
    const plane base = plane_of(&fit, 0);
    seed(4);
    for (uint32_t band = 0; band < BANDS; band++) {
        for (int i = 0; i < PIXELS; i++)
            pixels[i] = random_pixel(&base, band + (i + 0.5) / PIXELS);
        double best_classic = 0;
        for (multum_filter filter = MULTUM_FILTER_BOX; filter <= MULTUM_FILTER_LANCZOS; filter++) {
            multum_texture classic = bake_repeating(source, filter);
            best_classic = fmax(best_classic, trilinear_psnr(&classic, band, pixels));
            multum_texture_free(&classic);
        }
        const double gain = trilinear_psnr(&fit, band, pixels) - best_classic;
        if (!(gain >= floors[band]))
            fail_msg("from level %u to the next, fit gains only %.2f dB", band, gain);
    }
    free(base.values);
    multum_texture_free(&fit);
}

TEST(fit_draws_hard_shapes_closer_to_the_area_integral_than_any_classic_filter) {
    seed(5);
    multum_texture source = new_grey(256);
    uint8_t *values = memset(source.levels[0].data, 128, source.levels[0].size);
    for (uint32_t i = 0; i < 1500; i++) { /* overlapping boxes, large ones first */
        const uint32_t longest = 3 + 2000 / (20 + i);
        const uint32_t left = random_below(256);
        const uint32_t top = random_below(256);
        const uint32_t width = 1 + random_below(longest);
        const uint32_t height = 1 + random_below(longest);
        const uint8_t value = (uint8_t)(20 + random_below(220));
        for (uint32_t k = 0; k < width * height; k++)
            values[(top + k / width) % 256 * 256 + (left + k % width) % 256] = value;
    }
    assert_gains(&source, (const double[BANDS]){0.00, 0.29, 0.53, 1.03});
    multum_texture_free(&source);
}

/* The noise has as much in each octave, like stone or bark. */
TEST(fit_draws_noise_closer_to_the_area_integral_than_any_classic_filter) {
    enum { SIDE = 256, WAVES = 60 };
    static double sums[SIDE][SIDE];
    seed(9);
    for (int wave = 0; wave < WAVES; wave++) {
        const double cycles = exp2(2 + 4.5 * (wave + 0.5) / WAVES);
        const double angle = M_PI * random_unit();
        const double phase = random_unit();
        const double cycles_x = round(cycles * cos(angle));
        const double cycles_y = round(cycles * sin(angle));
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                sums[y][x] += sin(2 * M_PI * ((cycles_x * x + cycles_y * y) / SIDE + phase));
    }
    multum_texture source = new_grey(SIDE);
    uint8_t *values = source.levels[0].data;
    for (int i = 0; i < SIDE * SIDE; i++)
        values[i] = (uint8_t)fmin(fmax(110 + 6 * sums[i / SIDE][i % SIDE], 0), 255);
    assert_gains(&source, (const double[BANDS]){-0.07, 0.92, 1.15, 1.10});
    multum_texture_free(&source);
}

RUN_TESTS(T(any_size_keeps_its_mean_and_gives_the_same_when_turned_half_way_round),
          T(an_edge_is_filtered_as_if_the_image_went_on), T(an_odd_side_is_as_sharp_as_an_even_one),
          T(hard_edges_do_not_ring), T(stars_keep_their_light_and_the_sky_stays_black),
          T(an_edge_in_alpha_tints_nothing), T(alpha_keeps_half_its_mean_and_never_overshoots),
          T(a_sprite_is_the_same_wherever_it_lies_on_an_empty_sheet),
          T(fit_draws_hard_shapes_closer_to_the_area_integral_than_any_classic_filter),
          T(fit_draws_noise_closer_to_the_area_integral_than_any_classic_filter))
