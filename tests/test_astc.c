/* Our ASTC blocks through two decoders that are not ours: libastcenc and Mesa. */
#include "blocks.h"
#include "mesa.h"

enum {
    SIZES = F(ASTC_12X12) - F(ASTC_4X4) + 1,
    GL_ASTC_4X4 = 0x93B0,
    PATCH = 12,
    WIDTH = 131,
    HEIGHT = 70
};

/* One patch: up to four colours in stripes or at random, with some grain, of some kind of block. */
static void paint_patch(uint8_t *texels, int left, int top) {
    const bool grey = random_below(3) == 0, opaque = random_below(2),
               scattered = random_below(4) == 0;
    const uint32_t contrast = 4U << random_below(7), grain = 1U << random_below(7),
                   count = 1 + random_below(4);
    const uint32_t across = random_below(8), down = random_below(8);
    int colors[4][4];
    for (int c = 0; c < 4; c++)
        for (int k = 0, base = (int)random_below(256); k < 4; k++)
            colors[k][c] = base + (int)random_below(2 * contrast) - (int)contrast;
    for (uint32_t y = (uint32_t)top; y < (uint32_t)top + PATCH && y < HEIGHT; y++) {
        for (uint32_t x = (uint32_t)left; x < (uint32_t)left + PATCH && x < WIDTH; x++) {
            uint8_t *texel = texels + 4 * (y * WIDTH + x);
            const int *color =
                colors[scattered ? random_below(count) : (x * across + y * down) / 24 % count];
            const int light = (int)random_below(grain);
            for (int c = 0; c < 4; c++)
                texel[c] = (uint8_t)fmin(
                    fmax(color[grey && c < 3 ? 0 : c] + (c < 3 ? light : (int)random_below(grain)),
                         c == 1 && !grey ? 40 : 0),
                    255);
            texel[3] = opaque ? 255 : texel[3];
        }
    }
}

/* What a block's first bits say, as one bit each: its parts, two planes, and with one part its
 * endpoint mode. */
static uint32_t features_of(const uint8_t *block) {
    const uint32_t bits = block[0] | block[1] << 8 | block[2] << 16 | (uint32_t)block[3] << 24,
                   parts = bits >> 11 & 3;
    const bool solid = (bits & 0x1FF) == 0x1FC, dual = bits >> 10 & 1 && (bits & 0x183) != 0x100;
    return solid ? 1U << 16
                 : 1U << (17 + parts) | (uint32_t)dual << 20 |
                       (parts ? (uint32_t)((bits >> 23 & 3) != 0) << 21 : 1U << (bits >> 13 & 15));
}

TEST(every_block_is_legal_and_decodes_alike_at_every_size) {
    static uint8_t texels[WIDTH * HEIGHT * 4];
    static float by_mesa[WIDTH * HEIGHT * 4];
    assert_non_null(mesa_start());
    seed(1);
    uint32_t seen = 0;
    for (int k = 0; k < 2 * SIZES; k++) {
        for (int top = 0; top < HEIGHT; top += PATCH)
            for (int left = 0; left < WIDTH; left += PATCH)
                paint_patch(texels, left, top);
        multum_texture blocks = bake(texels, F(RGBA8), WIDTH, HEIGHT,
                                     (multum_bake_options){MULTUM_ROLE_DATA, F(ASTC_4X4) + k / 2,
                                                           .levels = 1, .effort = k % 2}),
                       plain = decode(&blocks, 0, F(RGBA8));
        mesa_decode(&blocks, GL_ASTC_4X4 + k / 2, by_mesa);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        const uint8_t *ours = plain.levels[0].data;
        double error = 0;
        for (size_t i = 0; i < COUNT(texels); i++) {
            assert_near(by_mesa[i] * 255, ours[i], 1.01);
            error += pow(ours[i] - texels[i], 2);
            /* An illegal block is magenta, and no source texel is near that. */
            if (i % 4 == 0)
                assert_memory_not_equal(ours + i, "\xFF\0\xFF\xFF", 4);
        }
        assert_true(sqrt(error / sizeof texels) < (k < 6 ? 9 : 22));
        for (size_t at = 0; at < blocks.levels[0].size; at += 16)
            seen |= features_of((uint8_t *)blocks.levels[0].data + at);
        multum_texture_free(&blocks);
        multum_texture_free(&plain);
    }
    /* Endpoint modes 0, 4, 5, 6, 8, 9, 10, 12 and 13, and all the rest. */
    assert_int_equal(seen, 0x3F3771);
}

RUN_TESTS(T(every_block_is_legal_and_decodes_alike_at_every_size))
