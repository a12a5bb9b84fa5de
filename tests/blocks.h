/* What the tests of the block encoders share. */
#ifndef MULTUM_TESTS_BLOCKS_H
#define MULTUM_TESTS_BLOCKS_H

#include "support.h"

#define F(name) MULTUM_FORMAT_##name

static inline multum_texture decode(const multum_texture *blocks, uint32_t level,
                                    multum_format format) {
    multum_texture plain;
    assert_done(multum_texture_decode(&context, blocks, (multum_slice){level}, format, &plain));
    return plain;
}

/* Gradients, edges between colours, and grain; with `sprite`, alpha has edges and ramps too. */
static inline multum_texture picture(uint32_t width, uint32_t height, bool sprite) {
    multum_texture t = noise(F(RGBA8), width, height, false);
    uint8_t *texel = t.levels[0].data;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, texel += 4) {
            const double wave = sin(x / 7.0 + 2 * sin(y / 9.0)), cross = sin(y / 5.0 + x / 11.0);
            texel[0] = (uint8_t)(120 + 80 * wave + texel[0] / 32.0);
            texel[1] = (uint8_t)((cross > 0.3 ? 170 : 70) + 40 * wave + texel[1] / 32.0);
            texel[2] = (uint8_t)(100 + 60 * cross + texel[2] / 32.0);
            texel[3] = sprite ? (uint8_t)fmin(fmax(128 + 500 * wave * cross, 0), 255) : 255;
        }
    }
    return t;
}

static inline double psnr(const multum_texture *source, multum_format format,
                          multum_effort effort) {
    multum_texture blocks =
                       bake_texture(source, (multum_bake_options){MULTUM_ROLE_DATA, format,
                                                                  .levels = 1, .effort = effort}),
                   plain = decode(&blocks, 0, F(RGBA32F));
    const int channels = format == F(BC4)                        ? 1
                         : format == F(BC5)                      ? 2
                         : format == F(BC1) || format == F(BC6H) ? 3
                                                                 : 4;
    double error = 0;
    for (uint32_t i = 0; i < source->width * source->height; i++)
        for (int c = 0; c < channels; c++)
            error += pow(((float *)plain.levels[0].data)[4 * i + c] -
                             ((uint8_t *)source->levels[0].data)[4 * i + c] / 255.0,
                         2);
    multum_texture_free(&blocks);
    multum_texture_free(&plain);
    return -10 * log10(error / source->width / source->height / channels);
}

/* The share of an RGBA8 level that passes an alpha test when it is drawn bilinearly. */
static inline double drawn_coverage(const multum_texture *t, uint32_t level, double cutoff) {
    enum { POINTS = 150 };
    const int width = (int)t->levels[level].width, height = (int)t->levels[level].height;
    int passed = 0;
    for (int i = 0; i < POINTS * POINTS; i++) {
        const double x = random_unit() * width - 0.5,
                     y = (i + 0.5) / (POINTS * POINTS) * height - 0.5;
        double alpha = 0;
        for (int k = 0; k < 4; k++) {
            const int column = (int)floor(x) + k % 2, row = (int)floor(y) + k / 2;
            alpha += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
                     sample_at(t, level, (uint32_t)wrapped(column, width, MULTUM_WRAP_CLAMP),
                               (uint32_t)wrapped(row, height, MULTUM_WRAP_CLAMP), 3);
        }
        passed += alpha >= 255 * cutoff;
    }
    return (double)passed / (POINTS * POINTS);
}

/* The most that compression changes that share, on levels 1 to `last`. */
static inline double coverage_lost(const multum_texture *exact, const multum_texture *blocks,
                                   uint32_t last, double cutoff) {
    double worst = 0;
    for (uint32_t level = 1; level <= last; level++) {
        multum_texture plain = decode(blocks, level, F(RGBA8));
        seed(level);
        const double wanted = drawn_coverage(exact, level, cutoff);
        seed(level);
        worst = fmax(worst, fabs(drawn_coverage(&plain, 0, cutoff) - wanted));
        multum_texture_free(&plain);
    }
    return worst;
}

#endif
