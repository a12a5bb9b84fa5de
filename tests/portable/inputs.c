#include "hashes.h"

#include <stdlib.h>
#include <string.h>

uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

/* A triangle wave from 0 to 255. */
static uint32_t wave(uint32_t t) {
    return t & 256 ? ~t & 255 : t & 255;
}

/* Gradients, with a flat corner, hard-edged patches and a band of noise. */
static uint8_t shade(uint32_t x, uint32_t y, uint32_t channel, uint32_t *state) {
    if (x < 14 && y < 14)
        return (uint8_t)(90 * channel);
    const uint32_t smooth = wave(x * (3 + 2 * channel) + y * (7 - channel) + 100 * channel);
    const uint32_t patched = (x / 11 + y / 7) % 5 == channel ? 255 - smooth : smooth;
    return (uint8_t)(patched * 3 / 4 + next_random(state) % (y / 16 % 3 == 1 ? 64 : 4));
}

static void make_normal(uint32_t x, uint32_t y, uint32_t *state, uint8_t texel[4]) {
    const int dx = ((int)wave(x * 37 + y * 5) - 128) / 2 + (int)(next_random(state) % 9) - 4;
    const int dy = ((int)wave(y * 23) - 128) * (int)(x / 9 % 3) / 4;
    int dz = 127;
    while (dx * dx + dy * dy + dz * dz > 127 * 127)
        dz--;
    texel[0] = (uint8_t)(128 + dx);
    texel[1] = (uint8_t)(128 + dy);
    texel[2] = (uint8_t)(128 + dz);
}

static void make_floats(picture kind, uint32_t x, const uint8_t texel[4], uint32_t *state,
                        uint32_t bits[4]) {
    static const uint32_t odd[] = {0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001,
                                   0xBF000000, 0x00000123, 0x7F000000};
    for (int c = 0; c < 3; c++) {
        bits[c] = ((117 + x / 4 % 18) << 23) + ((uint32_t)texel[c] << 16);
        if (kind == WILD && next_random(state) % 61 == 0)
            bits[c] = odd[next_random(state) % COUNT(odd)];
    }
    bits[3] = 0x3F800000;
}

static void make_texel(picture kind, uint32_t x, uint32_t y, uint32_t *state, size_t size,
                       uint8_t *to) {
    uint8_t texel[4] = {0, 0, 0, 255};
    uint16_t words[4];
    uint32_t floats[4];
    for (uint32_t c = 0; c < 3; c++)
        texel[c] = shade(x, y, c, state);
    const uint32_t soft = wave(x * 13 + y * 6);
    if (kind == SPRITE)
        texel[3] = (uint8_t)(soft < 90 ? 0 : soft > 200 ? 255 : 2 * (soft - 90));
    else if (kind == FENCE)
        texel[3] = (x + y) % 9 < 2 || (x + 12 * y) % 13 < 1 ? 255 : 0;
    else if (kind == BUMPS)
        make_normal(x, y, state, texel);
    for (int c = 0; c < 4; c++)
        words[c] = (uint16_t)(texel[c] * 256U + next_random(state) % 256);
    make_floats(kind, x, texel, state, floats);
    memcpy(to, kind >= SKY ? (void *)floats : kind == DEEP ? (void *)words : texel, size);
}

multum_image make_picture(picture kind, uint32_t width, uint32_t height) {
    const multum_format format = kind >= SKY    ? MULTUM_FORMAT_RGBA32F
                                 : kind == DEEP ? MULTUM_FORMAT_RGBA16
                                 : kind == GREY ? MULTUM_FORMAT_R8
                                                : MULTUM_FORMAT_RGBA8;
    const size_t size = multum_image_size(format, 1, 1);
    uint8_t *texels = malloc(size * width * height);
    if (!texels)
        abort();
    uint32_t state = kind;
    for (uint32_t i = 0; i < width * height; i++)
        make_texel(kind, i % width, i / width, &state, size, texels + i * size);
    return (multum_image){texels, .width = width, .height = height, .format = format};
}
