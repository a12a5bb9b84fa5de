/* The streaming chain against a plain model: whole images of doubles, and kernels from their
 * formulas. */
#include "support.h"

static double sinc(double x) {
    return sin(M_PI * x) / (M_PI * x);
}

static double bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int k = 1; k < 25; k++)
        sum += term *= x * x / (4 * k * k);
    return sum;
}

/* `x` is a distance in output texels. */
static double kernel(multum_filter filter, double x) {
    switch (filter) {
    case MULTUM_FILTER_BOX: return x < 0.5;
    case MULTUM_FILTER_TENT: return fmax(1 - x, 0);
    case MULTUM_FILTER_MITCHELL:
        return x < 1   ? 7 * x * x * x - 12 * x * x + 16.0 / 3
               : x < 2 ? -7.0 / 3 * x * x * x + 12 * x * x - 20 * x + 32.0 / 3
                       : 0;
    case MULTUM_FILTER_KAISER: return x < 3 ? sinc(x) * bessel_i0(4 * sqrt(1 - x * x / 9)) : 0;
    default: return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    }
}

typedef struct line {
    const double *values;
    ptrdiff_t step;
    int size;
} line;

static double at(line l, int i) {
    return l.values[wrapped(i, l.size, MULTUM_WRAP_CLAMP) * l.step];
}

/* The running sum of a line at the edge of a cell, less the whole texels before texel `edge`. */
static double running_sum(line l, int edge, bool cubic) {
    const double t = (double)edge / (l.size - 1);
    const double p0 = -at(l, edge - 1), p2 = at(l, edge), p3 = p2 + at(l, edge + 1);
    return cubic ? t * (p2 - p0 + t * (2 * p0 + 4 * p2 - p3 + t * (p3 - p0 - 3 * p2))) / 2 : t * p2;
}

static double cell(line l, int i, bool cubic) {
    if (l.size % 2 == 0)
        return at(l, i);
    return (at(l, i) + running_sum(l, i + 1, cubic) - running_sum(l, i, cubic)) * (l.size - 1) /
           l.size;
}

typedef struct model {
    double *values;
    int width, height, channels;
    double weights[6];
    int radius;
} model;

static void choose_kernel(model *m, multum_filter filter, bool main_lobe_only) {
    double sum = 0;
    for (m->radius = 0; m->radius < 6; m->radius++) {
        const double weight = kernel(filter, (m->radius + 0.5) / 2);
        if (weight == 0 || (main_lobe_only && weight < 0))
            break;
        sum += 2 * (m->weights[m->radius] = weight);
    }
    for (int k = 0; k < m->radius; k++)
        m->weights[k] /= sum;
}

/* Halves the rows and transposes, so two calls make a level. */
static void halve_and_transpose(model *m, multum_wrap wrap) {
    const int count = m->width > 1 ? m->width / 2 : 1;
    double *result =
               calloc((size_t)count * (size_t)m->height * (size_t)m->channels, sizeof *result),
           *out = result;
    for (int i = 0; i < count; i++) {
        for (int y = 0; y < m->height; y++) {
            for (int c = 0; c < m->channels; c++, out++) {
                const line l = {m->values + (ptrdiff_t)y * m->width * m->channels + c, m->channels,
                                m->width};
                *out = m->width == 1 ? at(l, 0) : 0;
                for (int k = 0; m->width > 1 && k < m->radius; k++) {
                    const bool cubic = m->radius > 2 && k + 1 < m->radius;
                    *out +=
                        m->weights[k] * (cell(l, wrapped(2 * i - k, 2 * count, wrap), cubic) +
                                         cell(l, wrapped(2 * i + 1 + k, 2 * count, wrap), cubic));
                }
            }
        }
    }
    free(m->values);
    m->values = result;
    m->width = m->height;
    m->height = count;
}

static model model_of(const multum_texture *source, bool srgb, bool weighted) {
    model m = {.width = (int)source->width,
               .height = (int)source->height,
               .channels = channels_of(source->format)};
    double *out = m.values =
        malloc(sizeof(double) * source->width * source->height * (size_t)m.channels);
    const double one = one_of(source->format);
    for (uint32_t y = 0; y < source->height; y++) {
        for (uint32_t x = 0; x < source->width; x++) {
            for (int c = 0; c < m.channels; c++) {
                const double value = sample_at(source, 0, x, y, c) / one;
                *out++ = c == 3 ? value
                                : (srgb ? srgb_to_linear(value) : value) *
                                      (weighted ? sample_at(source, 0, x, y, 3) / one : 1);
            }
        }
    }
    return m;
}

static void compare_level(const model *m, const multum_texture *baked, uint32_t level,
                          bool weighted, bool may_be_negative) {
    const double one = one_of(baked->format);
    const bool half = baked->format >= MULTUM_FORMAT_R16F && baked->format <= MULTUM_FORMAT_RGBA16F;
    /* Half a step, and the 2^-16 to which the library rounds its weights. */
    const double slack = (m->radius > 2 || m->weights[1] * 8 != 1) && m->radius > 1 ? 2e-4 : 3e-6;
    const double tolerance = (one == 255 ? 0.54
                              : one > 1  ? 0.5
                              : half     ? 1e-3
                                         : 0) +
                             slack * one * (baked->srgb ? 13 : 1) * (one == 255 ? 0.25 : 1);
    assert_true(baked->levels[level].width == (uint32_t)m->width &&
                baked->levels[level].height == (uint32_t)m->height);
    const double *texel = m->values;
    for (uint32_t y = 0; y < (uint32_t)m->height; y++) {
        for (uint32_t x = 0; x < (uint32_t)m->width; x++, texel += m->channels) {
            for (int c = 0; c < m->channels; c++) {
                if (weighted && c < 3 && texel[3] < 0.13) /* it may take a neighbour's colour */
                    continue;
                double expected = weighted && c < 3 ? texel[c] / texel[3] : texel[c];
                expected = fmin(fmax(expected, may_be_negative ? -9 : 0), one > 1 ? 1 : 9);
                expected = one * (baked->srgb && c < 3 ? linear_to_srgb(expected) : expected);
                if (!(fabs(sample_at(baked, level, x, y, c) - expected) <= tolerance))
                    fail_msg("%ux%u %s, level %u, texel %u,%u, channel %d is %g, not %g",
                             baked->width, baked->height, multum_format_name(baked->format), level,
                             x, y, c, sample_at(baked, level, x, y, c), expected);
            }
        }
    }
}

static multum_bake_options random_options(void) {
    return (multum_bake_options){.role = MULTUM_ROLE_COLOR + random_below(3),
                                 .filter = MULTUM_FILTER_BOX + random_below(5),
                                 .wrap_u = random_below(3),
                                 .wrap_v = random_below(3)};
}

/* The model is of the classic filters; test_fit.c has fit's. */
static multum_bake_options with_any_filter(void) {
    multum_bake_options options = random_options();
    options.filter = random_below(4) ? options.filter : MULTUM_FILTER_FIT;
    return options;
}

static void check_against_model(multum_format format, uint32_t width, uint32_t height,
                                multum_bake_options options) {
    multum_texture source = noise(format, width, height, true);
    multum_texture baked;
    multum_bake_report report;
    const multum_image image = image_of(&source);
    assert_done(multum_bake(&context, &image, &options, &baked, &report));
    const bool color = options.role != MULTUM_ROLE_DATA;
    const bool weighted = color && channels_of(format) == 4 && !report.alpha_empty;
    model m = model_of(&source, color && !is_float(format), weighted);
    choose_kernel(&m, options.filter, options.role == MULTUM_ROLE_HDR);
    for (uint32_t level = 1; level < baked.level_count; level++) {
        for (int axis = 0; axis < 2; axis++) {
            const multum_wrap wrap = axis ? options.wrap_v : options.wrap_u;
            halve_and_transpose(&m, wrap == MULTUM_WRAP_CLAMP && options.role != MULTUM_ROLE_COLOR
                                        ? MULTUM_WRAP_MIRROR
                                        : wrap);
        }
        compare_level(&m, &baked, level, weighted, !color && is_float(baked.format));
    }
    assert_true(m.width == 1 && m.height == 1);
    free(m.values);
    multum_texture_free(&source);
    multum_texture_free(&baked);
}

static multum_format random_format(void) {
    return MULTUM_FORMAT_R8 + random_below(PLAIN_FORMATS);
}

TEST(small_chains_match_the_model) {
    seed(1);
    for (int i = 0; i < 1500; i++) {
        const uint32_t longest = i % 3 ? 12 : 90, width = 1 + random_below(longest),
                       height = 1 + random_below(longest);
        const multum_format format = random_format();
        multum_bake_options options = random_options();
        if (i % 4 == 0) /* another depth, with the same channels */
            options.format =
                MULTUM_FORMAT_R8 + (format - MULTUM_FORMAT_R8) % 3 + 3 * random_below(4);
        check_against_model(format, width, height, options);
    }
}

/* Wide, tall and large enough to be cut into tiles and passes. */
TEST(tiled_chains_match_the_model) {
    static const uint32_t sizes[][2] = {{2304, 24}, {4607, 21}, {5000, 3},  {24, 4352},
                                        {19, 4607}, {1, 9001},  {640, 512}, {575, 607}};
    seed(2);
    context.threads = 3;
    for (size_t i = 0; i < 5 * COUNT(sizes); i++) {
        multum_bake_options options = random_options();
        options.filter = MULTUM_FILTER_BOX + i % 5;
        if (i % 3 == 0)
            options.wrap_u = options.wrap_v = MULTUM_WRAP_REPEAT;
        const uint32_t *size = sizes[i / 5];
        check_against_model(size[0] * size[1] > 200000 ? MULTUM_FORMAT_R16
                            : i % 2                    ? MULTUM_FORMAT_RGBA8
                                                       : random_format(),
                            size[0], size[1], options);
    }
    context.threads = 0;
}

TEST(data_keeps_its_mean_with_any_filter_wrap_and_size) {
    seed(3);
    for (int i = 0; i < 400; i++) {
        const uint32_t width = 1 + random_below(70), height = 1 + random_below(70);
        multum_texture source = noise(MULTUM_FORMAT_R32F, width, height, false);
        ((float *)source.levels[0].data)[random_below(2) ? 0 : width * height - 1] =
            1000; /* a corner is the hard place */
        multum_bake_options options = with_any_filter();
        options.role = MULTUM_ROLE_DATA;
        multum_texture baked = bake_texture(&source, options);
        for (uint32_t level = 1; level < baked.level_count; level++)
            assert_near(mean_of(&baked, level, 0) / mean_of(&source, 0, 0), 1, 1e-5);
        multum_texture_free(&source);
        multum_texture_free(&baked);
    }
}

TEST(every_flat_color_stays_exact) {
    seed(4);
    uint8_t texels[21 * 18][4];
    for (int value = 0; value < 256; value++) {
        const uint8_t color[4] = {(uint8_t)value, (uint8_t)(255 - value), (uint8_t)(value * 7),
                                  (uint8_t)(1 + random_below(255))};
        for (size_t i = 0; i < COUNT(texels); i++)
            memcpy(texels[i], color, 4);
        multum_texture baked = bake(texels, MULTUM_FORMAT_RGBA8, 21, 18, with_any_filter());
        for (uint32_t level = 0; level < baked.level_count; level++)
            assert_memory_equal(baked.levels[level].data, texels, baked.levels[level].size);
        multum_texture_free(&baked);
    }
}

static void run_backwards(void *user, multum_task *task, void *argument, size_t count) {
    ++*(int *)user;
    while (count-- > 0)
        task(argument, count);
}

TEST(bytes_do_not_depend_on_threads_or_instruction_set) {
    seed(5);
    int borrowed = 0;
    for (int i = 0; i < 150; i++) {
        const bool large = i % 15 == 0;
        const uint32_t width = large ? 600 + random_below(900) : 1 + random_below(100),
                       height = large ? 500 + random_below(100) : 1 + random_below(100);
        multum_texture source = noise(random_format(), width, height, true);
        multum_bake_options options = with_any_filter();
        options.format = i % 10 == 1       ? MULTUM_FORMAT_ASTC_6X6
                         : random_below(2) ? MULTUM_FORMAT_NONE
                                           : random_format();
        options.effort = MULTUM_EFFORT_FAST;
        context = (multum_context){.threads = 1, .cpu = MULTUM_CPU_BASELINE};
        multum_texture first = bake_texture(&source, options);
        for (multum_cpu cpu = MULTUM_CPU_BASELINE; cpu <= MULTUM_CPU_AVX512; cpu++) {
            context = (multum_context){.threads = 1 + 2 * cpu,
                                       .cpu = multum_cpu_supported(cpu) ? cpu : MULTUM_CPU_BEST};
            if (cpu == MULTUM_CPU_BASELINE)
                context.jobs = (multum_jobs){run_backwards, &borrowed};
            multum_texture other = bake_texture(&source, options);
            assert_same_texture(&first, &other);
            multum_texture_free(&other);
        }
        multum_texture_free(&first);
        multum_texture_free(&source);
    }
    context = (multum_context){0};
    assert_true(borrowed > 0);
}

RUN_TESTS(T(small_chains_match_the_model), T(tiled_chains_match_the_model),
          T(data_keeps_its_mean_with_any_filter_wrap_and_size), T(every_flat_color_stays_exact),
          T(bytes_do_not_depend_on_threads_or_instruction_set))
