/* The filter fit: a plain model of it, its promises, and what a GPU would draw from it. */
#include "support.h"

typedef struct plane {
    double *values;
    int width, height;
    multum_wrap wrap_u, wrap_v;
} plane;

static double at(const plane *p, int x, int y) {
    return p->values[wrapped(y, p->height, p->wrap_v) * p->width + wrapped(x, p->width, p->wrap_u)];
}

static plane like(const plane *p, int width, int height) {
    return (plane){calloc((size_t)width * (size_t)height, sizeof(double)), width, height, p->wrap_u,
                   p->wrap_v};
}

static plane plane_of(const multum_texture *texture, uint32_t level, multum_wrap u, multum_wrap v) {
    plane p = like(&(plane){.wrap_u = u, .wrap_v = v}, (int)texture->levels[level].width,
                   (int)texture->levels[level].height);
    for (int i = 0; i < p.width * p.height; i++) {
        const double value =
            sample_at(texture, level, (uint32_t)(i % p.width), (uint32_t)(i / p.width), 0) /
            one_of(texture->format);
        p.values[i] = texture->srgb ? srgb_to_linear(value) : value;
    }
    return p;
}

static double second_share(int cell, int side) {
    return side % 2 && side > 1 ? (cell + 1.0) / side : 0;
}

static plane even_cells(const plane *p) {
    plane cells =
        like(p, p->width > 1 ? p->width / 2 * 2 : 2, p->height > 1 ? p->height / 2 * 2 : 2);
    for (int i = 0; i < cells.width * cells.height; i++) {
        const int x = i % cells.width, y = i / cells.width;
        const double s = second_share(x, p->width), t = second_share(y, p->height);
        cells.values[i] = (at(p, x, y) * (1 - s) + at(p, x + 1, y) * s) * (1 - t) +
                          (at(p, x, y + 1) * (1 - s) + at(p, x + 1, y + 1) * s) * t;
    }
    return cells;
}

typedef struct cell {
    double mean, spare, room;
} cell;

static cell cell_at(const plane *p, int x, int y) {
    double mean = 0, low = 1, high = 0;
    for (int i = 0; i < 4; i++) {
        const double value = at(p, 2 * x + i % 2, 2 * y + i / 2);
        mean += value / 4, low = fmin(low, value), high = fmax(high, value);
    }
    return (cell){mean, fmin(mean - low + 0.04 * mean, mean / 2),
                  fmin(high - mean + 0.04 * mean, (1 - mean) / 2)};
}

typedef struct step {
    plane cells;
    uint32_t level;
    bool odd[2];
} step;

static double gain(const step *s, int x, int y, int down);

/* Into output x, y from the one before it on an axis. */
static double flow(const step *s, int x, int y, int down) {
    static const double all_weights[3][5] = {{-0.1121, 0.1136},
                                             {-0.0787, 0.1024, 0.0342, -0.0308, 0.1068},
                                             {-0.0768, 0.1059, 0.0312, -0.0313, 0.1158}};
    const double *weights = all_weights[s->level < 2 ? s->level : 2];
    const plane *p = &s->cells;
    double line[8], wanted = 0;
    for (int k = 0; k < 8; k++)
        line[k] = down ? (at(p, 2 * x, 2 * y - 4 + k) + at(p, 2 * x + 1, 2 * y - 4 + k)) / 2
                       : (at(p, 2 * x - 4 + k, 2 * y) + at(p, 2 * x - 4 + k, 2 * y + 1)) / 2;
    const double lean =
        (line[3] + line[4] - line[2] - line[5]) / (line[2] + line[3] + line[4] + line[5]);
    for (int k = 0; k < 4; k++)
        wanted += (line[4 + k] - line[3 - k]) *
                  (weights[k] + (k == 1) * (s->odd[down] / 72.0 + lean * weights[4]));
    cell both[2] = {cell_at(p, x - !down, y - down), cell_at(p, x, y)};
    for (int i = 0; i < 2 && !down; i++) {
        const double earlier = gain(s, x - 1 + i, y, 1);
        both[i].spare = fmax(both[i].spare + fmin(earlier, 0), 0);
        both[i].room = fmax(both[i].room - fmax(earlier, 0), 0);
    }
    return fmax(fmin(wanted, fmin(both[0].spare, both[1].room)),
                -fmin(both[0].room, both[1].spare));
}

static double gain(const step *s, int x, int y, int down) {
    return flow(s, x, y, down) - flow(s, x + !down, y + down, down);
}

static void check_against_model(uint32_t width, uint32_t height) {
    const multum_wrap u = random_below(3), v = random_below(3);
    multum_texture source = noise(MULTUM_FORMAT_R16, width, height, false);
    multum_texture baked = bake_texture(
        &source, (multum_bake_options){MULTUM_ROLE_DATA, .filter = MULTUM_FILTER_FIT, u, v});
    plane p = plane_of(&baked, 0, u ? u : MULTUM_WRAP_MIRROR, v ? v : MULTUM_WRAP_MIRROR);
    for (uint32_t level = 0; level + 1 < baked.level_count; level++) {
        const step s = {even_cells(&p), level, {p.width % 2, p.height % 2}};
        const plane next = like(&p, s.cells.width / 2, s.cells.height / 2);
        for (int i = 0; i < next.width * next.height; i++) {
            const int x = i % next.width, y = i / next.width;
            const double mean = cell_at(&s.cells, x, y).mean,
                         gained = gain(&s, x, y, 0) + gain(&s, x, y, 1);
            assert_near(sample_at(&baked, level + 1, (uint32_t)x, (uint32_t)y, 0),
                        65535 * (mean + gained), 0.55);
            next.values[i] = mean + gained / 2;
        }
        free(s.cells.values), free(p.values);
        p = next;
    }
    free(p.values);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

TEST(chains_match_the_model) {
    static const uint32_t sizes[][2] = {{8707, 9}, {8448, 6}, {7, 4607}, {1, 4100}, {575, 483}};
    seed(1);
    for (int i = 0; i < 500; i++)
        check_against_model(1 + random_below(i % 3 ? 12 : 70), 1 + random_below(i % 3 ? 12 : 70));
    context.threads = 3;
    for (size_t i = 0; i < 3 * COUNT(sizes) - 2; i++)
        check_against_model(sizes[i / 3][0], sizes[i / 3][1]);
    context.threads = 0;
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

TEST(a_sprite_is_the_same_wherever_it_lies_on_an_empty_sheet) {
    enum { WIDTH = 1024, HEIGHT = 96, SIDE = 24 };
    static uint8_t sheet[HEIGHT][WIDTH][4];
    seed(6);
    multum_texture sprite = noise(MULTUM_FORMAT_RGBA8, SIDE, SIDE, true), first = {0};
    for (uint32_t left = 184; left < 260; left += 8) {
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
    const double x = u * p->width - 0.5, y = v * p->height - 0.5, s = x - floor(x),
                 t = y - floor(y);
    const int left = (int)floor(x), top = (int)floor(y);
    return (at(p, left, top) * (1 - s) + at(p, left + 1, top) * s) * (1 - t) +
           (at(p, left, top + 1) * (1 - s) + at(p, left + 1, top + 1) * s) * t;
}

/* Trilinear lookups against the mean over a square pixel, turned at random, in dB of sRGB. */
static double drawn_quality(const multum_texture *source, multum_bake_options options) {
    enum { LEVELS = 5, PIXELS = 4000, GRID = 12 };
    options.role = MULTUM_ROLE_COLOR, options.wrap_u = options.wrap_v = MULTUM_WRAP_REPEAT;
    multum_texture baked = bake_texture(source, options);
    plane levels[LEVELS];
    for (uint32_t i = 0; i < LEVELS; i++)
        levels[i] = plane_of(&baked, i, MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT);
    seed(4);
    double error = 0;
    for (int i = 0; i < PIXELS; i++) {
        const double u = random_unit(), v = random_unit(), turn = random_unit() * M_PI,
                     lod = (LEVELS - 1) * (i + 0.5) / PIXELS, blend = lod - floor(lod);
        const double dx = exp2(lod) * cos(turn) / source->width,
                     dy = exp2(lod) * sin(turn) / source->width;
        double truth = 0;
        for (int k = 0, row = 0; k < GRID * GRID; k++, row = k / GRID) {
            const double s = (k % GRID + 0.5) / GRID - 0.5, t = (row + 0.5) / GRID - 0.5;
            truth += bilinear(levels, u + s * dx - t * dy, v + s * dy + t * dx) / (GRID * GRID);
        }
        const double drawn = bilinear(&levels[(int)lod], u, v) * (1 - blend) +
                             bilinear(&levels[(int)lod + 1], u, v) * blend;
        error += pow(linear_to_srgb(drawn) - linear_to_srgb(truth), 2) / PIXELS;
    }
    for (int i = 0; i < LEVELS; i++)
        free(levels[i].values);
    multum_texture_free(&baked);
    return -10 * log10(error);
}

static void assert_fit_gains(const multum_texture *source, double decibels) {
    const double fit = drawn_quality(source, (multum_bake_options){0});
    for (multum_filter filter = MULTUM_FILTER_BOX; filter <= MULTUM_FILTER_LANCZOS; filter++) {
        const double gain = fit - drawn_quality(source, (multum_bake_options){.filter = filter});
        if (!(gain > decibels))
            fail_msg("fit gains only %.2f dB on filter %d", gain, filter);
    }
}

TEST(fit_draws_closer_to_the_truth_than_any_classic_filter) {
    seed(5);
    multum_texture source = new_grey(256);
    uint8_t *values = memset(source.levels[0].data, 128, source.levels[0].size);
    for (int i = 0; i < 1500; i++) { /* overlapping boxes, large ones first */
        const uint32_t most = 3 + 2000 / (20 + (uint32_t)i), left = random_below(256),
                       top = random_below(256), width = 1 + random_below(most),
                       height = 1 + random_below(most), value = 20 + random_below(220);
        for (uint32_t k = 0; k < width * height; k++)
            values[(top + k / width) % 256 * 256 + (left + k % width) % 256] = (uint8_t)value;
    }
    assert_fit_gains(&source, 0.35);

    double waves[40][3];
    for (size_t k = 0; k < COUNT(waves); k++) { /* as much in each octave, like stone or bark */
        const double cycles = exp2(2 + 4.5 * random_unit()), turn = M_PI * random_unit();
        waves[k][0] = round(cycles * cos(turn)), waves[k][1] = round(cycles * sin(turn));
        waves[k][2] = random_unit();
    }
    for (int i = 0; i < 256 * 256; i++) {
        double sum = 120;
        for (size_t k = 0; k < COUNT(waves); k++)
            sum +=
                5 * sin(2 * M_PI *
                        ((waves[k][0] * (i % 256) + waves[k][1] * (i >> 8)) / 256 + waves[k][2]));
        values[i] = (uint8_t)sum;
    }
    assert_fit_gains(&source, 0.8);
    multum_texture_free(&source);
}

RUN_TESTS(T(chains_match_the_model), T(hard_edges_do_not_ring),
          T(stars_keep_their_light_and_the_sky_stays_black), T(an_edge_in_alpha_tints_nothing),
          T(a_sprite_is_the_same_wherever_it_lies_on_an_empty_sheet),
          T(fit_draws_closer_to_the_truth_than_any_classic_filter))
