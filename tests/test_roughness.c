/* Roughness widened by a normal map: what stays exact, and the highlight that a GPU would draw. */
#include "support.h"

#define TURN 6.283185307179586

static void unit(double v[3]) {
    const double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int c = 0; c < 3; c++)
        v[c] /= length;
}

static void put_normal(const multum_texture *map, size_t index, double x, double y) {
    double v[3] = {x, y, 1};
    unit(v);
    uint8_t *texel = (uint8_t *)map->levels[0].data + 4 * index;
    for (int c = 0; c < 3; c++)
        texel[c] = (uint8_t)lround(127.5 * (v[c] + 1));
    texel[3] = 255;
}

/* Columns `period` wide that lean left and right by turns. */
static multum_texture ridges(uint32_t width, uint32_t height, uint32_t period, double slope) {
    multum_texture map = noise(MULTUM_FORMAT_RGBA8, width, height, false);
    for (uint32_t i = 0; i < width * height; i++)
        put_normal(&map, i, i % width / period % 2 ? slope : -slope, 0);
    return map;
}

static multum_texture constant(uint32_t width, uint32_t height, uint8_t value) {
    multum_texture map = noise(MULTUM_FORMAT_R8, width, height, false);
    memset(map.levels[0].data, value, map.levels[0].size);
    return map;
}

static multum_texture widened(const multum_texture *map, const multum_texture *normals,
                              multum_bake_options options) {
    options.role = options.role ? options.role : MULTUM_ROLE_ROUGHNESS;
    options.normal.image = image_of(normals);
    return bake_texture(map, options);
}
#define WIDENED(map, normals, ...) widened(map, normals, (multum_bake_options){__VA_ARGS__})

#define FREE(...) free_all((multum_texture *[]){__VA_ARGS__, NULL})
static void free_all(multum_texture **textures) {
    for (; *textures; textures++)
        multum_texture_free(*textures);
}

#define EACH_TEXEL(texture, i, x, y)                                  \
    for (uint32_t i = 1; (i) < (texture).level_count; (i)++)          \
        for (uint32_t y = 0; (y) < (texture).levels[i].height; (y)++) \
            for (uint32_t x = 0; (x) < (texture).levels[i].width; (x)++)

TEST(even_normals_leave_even_roughness_exact) {
    seed(1);
    for (int turn = 0; turn < 80; turn++) {
        const uint32_t width = 1 + random_below(70);
        const uint32_t height = 1 + random_below(40);
        const bool same = turn % 4 < 2;
        multum_texture normals = ridges(same ? width : 1 + random_below(150),
                                        same ? height : 1 + random_below(150), 999, turn % 3 * 0.3);
        multum_texture map = constant(width, height, turn < 8 ? 0 : (uint8_t)random_below(256));
        multum_texture baked =
            WIDENED(&map, &normals, .widening = turn % 2, .format = same ? MULTUM_FORMAT_R16 : 0);
        EACH_TEXEL(baked, i, x, y) {
            assert_near(sample_at(&baked, i, x, y, 0), sample_at(&baked, 0, 0, 0, 0), 0);
        }
        FREE(&normals, &map, &baked);
    }
}

TEST(opposed_normals_raise_roughness) {
    for (int value = 0; value < 255; value += 25) {
        multum_texture normals = ridges(16, 16, 1, 1);
        multum_texture map = constant(16, 16, (uint8_t)value);
        multum_texture baked = WIDENED(&map, &normals, .levels = 0);
        assert_near(mean_of(&baked, 0, 0), value, 0);
        EACH_TEXEL(baked, i, x, y) {
            assert_true(sample_at(&baked, i, x, y, 0) >= fmin(value + 25, 255));
        }
        FREE(&normals, &map, &baked);
    }
}

TEST(no_normals_make_even_roughness_smoother) {
    seed(2);
    for (int turn = 0; turn < 40; turn++) {
        multum_texture normals = ridges(48, 33, 1 + random_below(9), 2 * random_unit());
        multum_texture map = constant(48, 33, (uint8_t)random_below(256));
        multum_texture baked = WIDENED(&map, &normals, .wrap_u = random_below(3));
        EACH_TEXEL(baked, i, x, y) {
            assert_true(sample_at(&baked, i, x, y, 0) >= sample_at(&map, 0, 0, 0, 0));
        }
        FREE(&normals, &map, &baked);
    }
}

TEST(toksvig_follows_the_formula_for_maps_of_any_size) {
    /* A slope of 0.3287 gives a mean length of 0.95. */
    static const uint32_t sizes[][2] = {{32, 32}, {64, 64}, {256, 32}, {128, 7}};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        multum_texture normals = ridges(sizes[k][0], sizes[k][1], 1, 0.3287);
        multum_texture map = constant(32, 32, 81);
        multum_texture baked = WIDENED(&map, &normals, .widening = MULTUM_WIDENING_TOKSVIG);
        EACH_TEXEL(baked, i, x, y) {
            assert_near(pow(sample_at(&baked, i, x, y, 0) / 255, 2), sqrt(0.01 + 2 * 0.05 / 0.95),
                        0.005);
        }
        FREE(&normals, &map, &baked);
    }
}

TEST(normals_of_another_size_widen_where_they_lie) {
    static const uint32_t sizes[][2] = {{64, 64}, {256, 256}, {32, 32}, {100, 75}, {32, 200}};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        const uint32_t width = sizes[k][0];
        const uint32_t height = sizes[k][1];
        multum_texture normals = ridges(width, height, 1, 0.5);
        multum_texture map = constant(64, 64, 80);
        for (uint32_t i = 0; i < width * height; i++)
            if (i % width < width / 2 || i / width < height / 2)
                put_normal(&normals, i, 0, 0);
        multum_texture baked = WIDENED(&map, &normals, .levels = 0);
        assert_near(sample_at(&baked, 3, 1, 6, 0), 80, 0);
        assert_near(sample_at(&baked, 3, 6, 1, 0), 80, 0);
        assert_true(sample_at(&baked, 3, 6, 6, 0) > 110);
        FREE(&normals, &map, &baked);
    }
}

/* A square map moved by half its side each way, wrapping around. */
static multum_texture rolled(const multum_texture *map) {
    const size_t side = map->width;
    const size_t size = map->levels[0].size / (side * side);
    multum_texture moved = noise(map->format, map->width, map->height, false);
    for (size_t i = 0; i < side * side; i++) {
        const size_t to = (i / side + side / 2) % side * side + (i + side / 2) % side;
        memcpy((uint8_t *)moved.levels[0].data + to * size,
               (const uint8_t *)map->levels[0].data + i * size, size);
    }
    return moved;
}

TEST(repeating_maps_have_no_seam) {
    seed(8);
    const multum_bake_options options = {.wrap_u = MULTUM_WRAP_REPEAT,
                                         .wrap_v = MULTUM_WRAP_REPEAT};
    for (uint32_t side = 16; side <= 64;
         side *= 2) { /* normals that are smaller, equal and larger */
        multum_texture normals = ridges(side, side, 1, 0);
        for (size_t i = 0; i < (size_t)side * side; i++) {
            const double x = random_unit() - 0.5;
            put_normal(&normals, i, x, random_unit() - 0.5);
        }
        multum_texture map = noise(MULTUM_FORMAT_R8, 32, 32, false);
        multum_texture moved_normals = rolled(&normals);
        multum_texture moved_map = rolled(&map);
        multum_texture baked = widened(&map, &normals, options);
        multum_texture moved = widened(&moved_map, &moved_normals, options);
        EACH_TEXEL(baked, i, x, y) {
            const uint32_t half = baked.levels[i].width / 2;
            if (half)
                assert_near(sample_at(&moved, i, x ^ half, y ^ half, 0),
                            sample_at(&baked, i, x, y, 0), 0);
        }
        FREE(&normals, &map, &moved_normals, &moved_map, &baked, &moved);
    }
}

TEST(gloss_and_packed_channels_match_a_lone_map) {
    seed(3);
    multum_texture normals = ridges(50, 21, 3, 0.4);
    multum_texture packed = noise(MULTUM_FORMAT_RGBA8, 50, 21, false);
    multum_texture lone = constant(50, 21, 0);
    multum_texture gloss = constant(50, 21, 0);
    for (size_t i = 0; i < lone.levels[0].size; i++) {
        const uint8_t value = ((uint8_t *)packed.levels[0].data)[4 * i + 1];
        ((uint8_t *)lone.levels[0].data)[i] = value;
        ((uint8_t *)gloss.levels[0].data)[i] = 255 - value;
    }
    multum_texture expected = WIDENED(&lone, &normals, .levels = 0);
    multum_texture orm = WIDENED(&packed, &normals, .role = MULTUM_ROLE_ORM);
    multum_texture plain = bake_texture(&packed, (multum_bake_options){.role = MULTUM_ROLE_ORM});
    multum_texture inverse =
        WIDENED(&gloss, &normals, .role = MULTUM_ROLE_DATA, .channels = {MULTUM_MEANING_GLOSS});
    EACH_TEXEL(expected, i, x, y) {
        assert_near(sample_at(&inverse, i, x, y, 0), 255 - sample_at(&expected, i, x, y, 0), 1);
        for (int c = 0; c < 4; c++)
            assert_near(sample_at(&orm, i, x, y, c),
                        c == 1 ? sample_at(&expected, i, x, y, 0) : sample_at(&plain, i, x, y, c),
                        0);
    }
    FREE(&normals, &packed, &lone, &gloss, &expected, &orm, &plain, &inverse);
}

TEST(two_channel_normals_widen_as_three_do) {
    for (uint32_t side = 16; side <= 64; side *= 2) {
        multum_texture normals = ridges(side, side, 2, 0.3);
        multum_texture map = constant(32, 32, 90);
        multum_texture pair = bake_texture(
            &normals, (multum_bake_options){.role = MULTUM_ROLE_DATA, .format = MULTUM_FORMAT_RG8});
        multum_texture expected = WIDENED(&map, &normals, .levels = 0);
        multum_texture baked = WIDENED(&map, &pair, .levels = 0);
        EACH_TEXEL(baked, i, x, y) {
            assert_near(sample_at(&baked, i, x, y, 0), sample_at(&expected, i, x, y, 0), 1);
        }
        FREE(&normals, &map, &pair, &expected, &baked);
    }
}

TEST(floats_that_are_not_finite_do_not_spread) {
    seed(4);
    multum_texture normals = noise(MULTUM_FORMAT_RGBA32F, 40, 40, false);
    multum_texture map = noise(MULTUM_FORMAT_R32F, 40, 40, false);
    const float wild[] = {NAN, INFINITY, -INFINITY, 1e30F, -7};
    for (size_t i = 0; i < COUNT(wild); i++)
        ((float *)normals.levels[0].data)[301 * i] = ((float *)map.levels[0].data)[77 * i] =
            wild[i];
    multum_texture baked = WIDENED(&map, &normals, .levels = 0);
    EACH_TEXEL(baked, i, x, y) {
        assert_near(sample_at(&baked, i, x, y, 0), 0.6, 0.4);
    }
    FREE(&normals, &map, &baked);
}

TEST(bytes_do_not_depend_on_threads_or_instruction_set) {
    seed(5);
    for (uint32_t i = 0; i < 40; i++) {
        const bool large = i % 20 == 0;
        const bool same = i % 4 < 2;
        const uint32_t width = large ? 512 + i : 1 + random_below(80);
        const uint32_t height = large ? 555 : 1 + random_below(80);
        multum_texture map =
            noise(MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS), width, height, false);
        multum_texture normals = noise(MULTUM_FORMAT_RG8 + 3 * random_below(4) + random_below(2),
                                       same ? width : 1 + random_below(200),
                                       same ? height : 1 + random_below(200), false);
        const multum_bake_options options = {.role = MULTUM_ROLE_DATA,
                                             .channels = {MULTUM_MEANING_ROUGHNESS},
                                             .wrap_u = random_below(3),
                                             .wrap_v = i % 3,
                                             .widening = i % 5 == 1};
        context = (multum_context){.threads = 1, .cpu = MULTUM_CPU_BASELINE};
        multum_texture first = widened(&map, &normals, options);
        for (multum_cpu cpu = MULTUM_CPU_AVX2; cpu <= MULTUM_CPU_AVX512; cpu++) {
            context = (multum_context){.threads = cpu,
                                       .cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST};
            multum_texture other = widened(&map, &normals, options);
            assert_same_texture(&first, &other);
            FREE(&other);
        }
        FREE(&map, &normals, &first);
    }
    context = (multum_context){0};
}

TEST(any_allocation_may_fail) {
    multum_texture normals = ridges(150, 90, 1, 0.3);
    multum_texture map = constant(64, 64, 80);
    multum_texture baked;
    const multum_image image = image_of(&map);
    const multum_bake_options options = {.role = MULTUM_ROLE_ROUGHNESS,
                                         .normal.image = image_of(&normals)};
    int failures = 0;
    for (multum_status status = MULTUM_ERROR_MEMORY; status; failures++) {
        ledger l = {.calls_until_failure = failures};
        multum_context counted = {.allocator = ledger_allocator(&l)};
        status = multum_bake(&counted, &image, &options, &baked, NULL);
        assert_true(status == MULTUM_OK || status == MULTUM_ERROR_MEMORY);
        multum_texture_free(&baked);
        assert_int_equal(l.held, 0);
    }
    assert_true(failures > 5);
    FREE(&normals, &map);
}

/* The highlight, on repeating materials. */

enum { SIDE = 128, PIXELS = 1500, LIGHTS = 4 };

typedef struct material {
    multum_texture normals, roughness;
} material;

/* Adds the normal's components and the roughness, each in 0..1. */
static void add_bilinear(const material *m, uint32_t level, const double uv[2], double weight,
                         double sum[4]) {
    const int side = SIDE >> level;
    const double x = (uv[0] + 1) * side - 0.5;
    const double y = (uv[1] + 1) * side - 0.5;
    for (int k = 0; k < 4; k++) {
        const int column = (int)x + k % 2;
        const int row = (int)y + k / 2;
        const int at = row % side * side + column % side;
        const double share = weight * (1 - fabs(x - column)) * (1 - fabs(y - row)) / 255;
        for (int c = 0; c < 3; c++)
            sum[c] += share * ((const uint8_t *)m->normals.levels[level].data)[4 * at + c];
        sum[3] += share * ((const uint8_t *)m->roughness.levels[level].data)[at];
    }
}

static void normal_of(const double texel[4], double normal[3]) {
    for (int c = 0; c < 3; c++)
        normal[c] = 2 * texel[c] - 1;
    unit(normal);
}

static double ggx(const double texel[4], const double half[3]) {
    double n[3];
    normal_of(texel, n);
    const double roughness = fmax(texel[3], 0.089);
    const double alpha = roughness * roughness;
    const double cosine = fmax(n[0] * half[0] + n[1] * half[1] + n[2] * half[2], 0);
    const double denominator = cosine * cosine * (alpha * alpha - 1) + 1;
    return alpha * alpha * cosine / (TURN / 2 * denominator * denominator);
}

/* Adds each chain's squared error at one pixel of random place, turn and size. */
static void add_errors(const material *chains, size_t count, double *errors) {
    static double texels[36 * 36][4];
    const double lod = 1 + 4 * random_unit();
    const double turn = TURN * random_unit();
    const double size = exp2(lod) / SIDE;
    const double centre[2] = {random_unit(), random_unit()};
    const double du = cos(turn) * size;
    const double dv = sin(turn) * size;
    const int across = (int)exp2(lod) + 4;
    const int samples = across * across;
    double mean[4] = {0};
    memset(texels, 0, sizeof texels);
    for (int i = 0; i < samples; i++) {
        const int row = i / across;
        const double s = (i % across + 0.5) / across - 0.5;
        const double t = (row + 0.5) / across - 0.5;
        add_bilinear(chains, 0,
                     (double[]){centre[0] + s * du - t * dv, centre[1] + s * dv + t * du}, 1,
                     texels[i]);
        for (int c = 0; c < 3; c++)
            mean[c] += texels[i][c] / samples;
    }
    for (int light = 0; light < LIGHTS; light++) {
        double half[3];
        double truth = 0;
        normal_of(mean, half);
        for (int c = 0; c < 3; c++)
            half[c] += 0.4 * (random_unit() + random_unit() + random_unit() - 1.5);
        unit(half);
        for (int i = 0; i < samples; i++)
            truth += ggx(texels[i], half) / samples;
        for (size_t k = 0; k < count; k++) {
            double texel[4] = {0};
            add_bilinear(&chains[k], (uint32_t)lod, centre, 1 - fmod(lod, 1), texel);
            add_bilinear(&chains[k], (uint32_t)lod + 1, centre, fmod(lod, 1), texel);
            errors[k] += pow(1 / (1 + ggx(texel, half)) - 1 / (1 + truth), 2);
        }
    }
}

/* How many dB the default draws above the better of the box and Toksvig. Frees the material. */
static double gain_on(material m) {
    enum { FIT, BOX, TOKSVIG, METHODS };
    material chains[METHODS];
    for (int k = 0; k < METHODS; k++) {
        multum_bake_options options = {.role = MULTUM_ROLE_NORMAL,
                                       .filter = k == FIT ? 0 : MULTUM_FILTER_BOX,
                                       .wrap_u = MULTUM_WRAP_REPEAT,
                                       .wrap_v = MULTUM_WRAP_REPEAT};
        chains[k].normals = bake_texture(&m.normals, options);
        options.role = MULTUM_ROLE_ROUGHNESS;
        options.widening = k == TOKSVIG ? MULTUM_WIDENING_TOKSVIG : MULTUM_WIDENING_FIT;
        chains[k].roughness = k == BOX ? bake_texture(&m.roughness, options)
                                       : widened(&m.roughness, &m.normals, options);
    }
    double errors[METHODS] = {0};
    for (int i = 0; i < PIXELS; i++)
        add_errors(chains, METHODS, errors);
    for (int k = 0; k < METHODS; k++)
        FREE(&chains[k].normals, &chains[k].roughness);
    FREE(&m.normals, &m.roughness);
    return 10 * log10(fmin(errors[BOX], errors[TOKSVIG]) / errors[FIT]);
}

/* Waves of all lengths, under one roughness. */
static material hammered(double slope, uint8_t roughness) {
    enum { WAVES = 40 };
    double waves[WAVES][3];
    for (int k = 0; k < WAVES; k++) {
        const double frequency = 2 * pow(20, (double)k / WAVES);
        const double turn = TURN * random_unit();
        waves[k][0] = round(frequency * cos(turn));
        waves[k][1] = round(frequency * sin(turn));
        waves[k][2] = random_unit();
    }
    material m = {ridges(SIDE, SIDE, 1, 0), constant(SIDE, SIDE, roughness)};
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        const size_t x = i % SIDE;
        const size_t y = i / SIDE;
        double sum[2] = {0};
        for (int k = 0; k < WAVES; k++) {
            const double *w = waves[k];
            const double rise = sin(TURN * ((w[0] * (double)x + w[1] * (double)y) / SIDE + w[2])) /
                                hypot(w[0], w[1]);
            sum[0] += rise * w[0];
            sum[1] += rise * w[1];
        }
        put_normal(&m.normals, i, sum[0] * slope, sum[1] * slope);
    }
    return m;
}

/* Flat panes between narrow, bevelled joints. */
static material tiled(size_t pitch, uint8_t pane, uint8_t joint) {
    static const double bevel[] = {0.8, 0, -0.8};
    material m = {ridges(SIDE, SIDE, 1, 0), constant(SIDE, SIDE, pane)};
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        const size_t x = i % SIDE % pitch;
        const size_t y = i / SIDE % pitch;
        put_normal(&m.normals, i, x < 3 ? bevel[x] : 0, y < 3 ? bevel[y] : 0);
        if (x < 3 || y < 3)
            ((uint8_t *)m.roughness.levels[0].data)[i] = joint;
    }
    return m;
}

TEST(highlights_beat_the_box_and_toksvig) {
    seed(6);
    assert_true(gain_on(hammered(0.04, 70)) > 0.6);
    assert_true(gain_on(hammered(0.08, 130)) > 0.7);
    assert_true(gain_on(tiled(26, 90, 200)) > 1.4);
}

/* Toksvig loses several dB here. */
TEST(bevels_do_not_roughen_glossy_panes) {
    seed(7);
    assert_true(gain_on(tiled(43, 15, 120)) > 0);
}

TEST(scaled_normals_widen_as_normals_of_that_slope_do) {
    /* The normal map is larger, so it is scaled before its means are taken. */
    multum_texture steep = ridges(64, 64, 1, 0.8);
    multum_texture gentle = ridges(64, 64, 1, 0.2);
    multum_texture map = constant(16, 16, 40);
    for (int widening = 0; widening < 2; widening++) {
        multum_texture expected = WIDENED(&map, &gentle, .widening = widening);
        multum_texture scaled = WIDENED(&map, &steep, .widening = widening,
                                        .has_normal_scale = true, .normal_scale = 0.25F);
        multum_texture flat = WIDENED(&map, &steep, .widening = widening, .has_normal_scale = true);
        EACH_TEXEL(scaled, i, x, y) {
            assert_true(sample_at(&expected, i, x, y, 0) > 50);
            assert_near(sample_at(&scaled, i, x, y, 0), sample_at(&expected, i, x, y, 0), 2);
            assert_near(sample_at(&flat, i, x, y, 0), 40, 0);
        }
        FREE(&expected, &scaled, &flat);
    }
    FREE(&steep, &gentle, &map);
}

TEST(the_factor_times_the_texel_follows_toksvig) {
    const double slope = 0.1;
    const double length = 1 / sqrt(1 + slope * slope);
    multum_texture normals = ridges(16, 16, 1, slope);
    multum_texture map = constant(16, 16, 102);
    for (int turn = 0; turn < 8; turn++) {
        const bool gloss = turn % 2;
        const double factor = (const double[]){0.1, 0.5, 0.8, 1}[turn / 2];
        const double given = gloss ? 1 - 0.4 * factor : 0.4 * factor;
        const double wide = fmin(pow(pow(given, 4) + 2 * (1 - length) / length, 0.25), 1);
        multum_texture baked =
            WIDENED(&map, &normals, .widening = MULTUM_WIDENING_TOKSVIG,
                    .channels = {gloss ? MULTUM_MEANING_GLOSS : MULTUM_MEANING_ROUGHNESS},
                    .has_roughness_factor = true, .roughness_factor = (float)factor);
        assert_near(mean_of(&baked, 0, 0), 102, 0);
        assert_near(mean_of(&baked, 2, 0), 255 * fmin((gloss ? 1 - wide : wide) / factor, 1), 2);
        FREE(&baked);
    }
    FREE(&normals, &map);
}

RUN_TESTS(T(scaled_normals_widen_as_normals_of_that_slope_do),
          T(the_factor_times_the_texel_follows_toksvig), T(even_normals_leave_even_roughness_exact),
          T(opposed_normals_raise_roughness), T(no_normals_make_even_roughness_smoother),
          T(toksvig_follows_the_formula_for_maps_of_any_size),
          T(normals_of_another_size_widen_where_they_lie), T(repeating_maps_have_no_seam),
          T(gloss_and_packed_channels_match_a_lone_map), T(two_channel_normals_widen_as_three_do),
          T(floats_that_are_not_finite_do_not_spread),
          T(bytes_do_not_depend_on_threads_or_instruction_set), T(any_allocation_may_fail),
          T(highlights_beat_the_box_and_toksvig), T(bevels_do_not_roughen_glossy_panes))
