/* Draws the sample textures of `make demo` into the current folder. */
#include <math.h>
#include <multum/multum.h>
#include <stdio.h>

typedef void painter(float u, float v, float rgba[4]);

static float hash(int x, int y) {
    uint32_t h = (uint32_t)x * 0x9E3779B1U ^ (uint32_t)y * 0x85EBCA77U;
    h = (h ^ h >> 15) * 0x2C1B3C6DU;
    return (float)((h ^ h >> 13) & 0xFFFF) / 65535;
}

static float saturate(float value) {
    return fminf(fmaxf(value, 0), 1);
}

/* 0 in the mortar, rising to 1 on a brick's face. */
static float brick_height(float u, float v, float *tone) {
    const float row = floorf(v * 16), along = u * 8 + fmodf(row, 2) / 2;
    *tone = hash((int)along % 8, (int)row);
    const float to_edge =
        fminf(2 * (0.5F - fabsf(along - floorf(along) - 0.5F)), 0.5F - fabsf(v * 16 - row - 0.5F));
    return saturate((to_edge - 0.05F) * 16);
}

static void bricks(float u, float v, float rgba[4]) {
    float tone;
    const float face = brick_height(u, v, &tone),
                grain = 0.8F + 0.4F * hash((int)(u * 1024), (int)(v * 1024));
    const float clay[3] = {0.25F + 0.25F * tone, 0.05F + 0.08F * tone, 0.03F + 0.03F * tone};
    for (int c = 0; c < 3; c++)
        rgba[c] = (0.55F + (clay[c] - 0.55F) * face) * grain;
    rgba[3] = 1;
}

static void bricks_height(float u, float v, float rgba[4]) {
    float tone;
    rgba[0] = brick_height(u, v, &tone);
    rgba[0] *= 0.8F + 0.2F * tone;
}

/* Black where it is transparent, as editors leave it. */
static void flower(float u, float v, float rgba[4]) {
    const float radius = hypotf(u - 0.5F, v - 0.5F),
                petal = fabsf(cosf(3.5F * atan2f(v - 0.5F, u - 0.5F)));
    rgba[3] = saturate((0.14F + 0.32F * petal - radius) * 200);
    const float shown = rgba[3] > 0 ? 1 : 0, heart = saturate((0.09F - radius) * 200);
    rgba[0] = shown;
    rgba[1] = shown * fmaxf(0.7F * heart, radius);
    rgba[2] = shown * (1 - heart) * 0.6F;
}

static void sky(float u, float v, float rgba[4]) {
    const float from_sun = hypotf(2 * (u - 0.3F), v - 0.25F),
                sun = from_sun < 0.006F ? 30000 : 0.02F / from_sun;
    const float air[3] = {0.05F + v * v * 2, 0.15F + v * 1.1F, 0.7F + v * 0.2F};
    for (int c = 0; c < 3; c++)
        rgba[c] = v < 0.5F ? air[c] + sun : 0.12F - 0.03F * (float)c;
    rgba[3] = 1;
}

/* Chain link, with wires 3 texels wide. */
static void fence(float u, float v, float rgba[4]) {
    const float a = (u + v) * 16, b = (u - v + 1) * 16;
    const float to_wire = fminf(fabsf(a - roundf(a)), fabsf(b - roundf(b))) * 45;
    rgba[0] = 0.03F;
    rgba[1] = 0.035F;
    rgba[2] = 0.04F;
    rgba[3] = saturate(2 - to_wire);
}

static void checks(float u, float v, float rgba[4]) {
    const float turned_u = 4 * u + 2 * v + 0.3F, turned_v = 4 * v - 2 * u + 2.3F;
    rgba[0] = rgba[1] = rgba[2] = ((int)turned_u + (int)turned_v) % 2 ? 0.8F : 0.06F;
    rgba[3] = 1;
}

static void dents_normal(float u, float v, float rgba[4]) {
    const int column = (int)(u * 128), row = (int)(v * 128);
    const float x = (u * 128 - (float)column - 0.5F) * 0.6F + 0.3F * (hash(column, row) - 0.5F),
                y = (v * 128 - (float)row - 0.5F) * 0.6F + 0.3F * (hash(row + 200, column) - 0.5F);
    rgba[0] = 0.5F - x / 2;
    rgba[1] = 0.5F + y / 2;
    rgba[2] = 0.5F + sqrtf(1 - x * x - y * y) / 2;
    rgba[3] = 1;
}

static void dents_color(float u, float v, float rgba[4]) {
    (void)u;
    (void)v;
    rgba[0] = 0.01F;
    rgba[1] = 0.015F;
    rgba[2] = 0.04F;
    rgba[3] = 1;
}

/* Four tiles of 96 texels, 32 apart on a magenta ground. The first is the one that is drawn. */
static void tiles(float u, float v, float rgba[4]) {
    static const float colors[5][3] = {
        {0.1F, 0.35F, 0.05F}, {0.9F, 0.1F, 0}, {0, 0.1F, 0.9F}, {1, 1, 1}, {1, 0, 1}};
    const int x = (int)(u * 256), y = (int)(v * 256);
    const bool inside = (x + 112) % 128 < 96 && (y + 112) % 128 < 96;
    for (int c = 0; c < 3; c++)
        rgba[c] =
            colors[inside ? x / 128 + y / 128 * 2 : 4][c] * (0.7F + 0.3F * hash(x / 8, y / 8));
    rgba[3] = 1;
}

/* A ground of quads that each show that first tile. */
static bool write_tiled_ground(void) {
    FILE *model = fopen("tiles.obj", "w"), *materials = fopen("tiles.mtl", "w");
    bool done = model && materials &&
                fputs("newmtl ground\nKd 1 1 1\nmap_Kd tiles.png\n", materials) >= 0 &&
                fputs("mtllib tiles.mtl\nusemtl ground\nvt 0.0625 0.5625\nvt 0.4375 0.5625\n"
                      "vt 0.4375 0.9375\nvt 0.0625 0.9375\n",
                      model) >= 0;
    for (int i = 0; done && i < 16 * 16; i++) {
        const int x = i % 16, z = i / 16;
        done = fprintf(model, "v %d 0 %d\nv %d 0 %d\nv %d 0 %d\nv %d 0 %d\nf -4/1 -3/2 -2/3 -1/4\n",
                       x, z + 1, x + 1, z + 1, x + 1, z, x, z) > 0;
    }
    done &= model && fclose(model) == 0;
    done &= materials && fclose(materials) == 0;
    if (!done)
        perror("tiles.obj");
    return done;
}

static bool draw(const char *path, uint32_t width, uint32_t height, bool color,
                 multum_format format, painter *paint) {
    multum_context context = {0};
    multum_texture light = {.format = MULTUM_FORMAT_RGBA32F,
                            .width = width,
                            .height = height,
                            .level_count = 1,
                            .primaries = color ? MULTUM_PRIMARIES_BT709 : MULTUM_PRIMARIES_NONE},
                   stored = {0};
    bool failed = multum_texture_allocate(&context, &light);
    float *texel = light.levels[0].data;
    for (uint32_t y = 0; y < height && !failed; y++) {
        for (uint32_t x = 0; x < width; x++, texel += 4) {
            texel[1] = texel[2] = texel[3] = 0;
            paint(((float)x + 0.5F) / (float)width, ((float)y + 0.5F) / (float)height, texel);
        }
    }
    failed = failed ||
             multum_texture_decode(&context, &light, (multum_slice){0}, format, &stored) ||
             multum_write_file(&context, &stored, path, NULL);
    if (failed)
        fprintf(stderr, "%s\n", context.error);
    multum_texture_free(&light);
    multum_texture_free(&stored);
    return !failed;
}

int main(void) {
    return !(draw("bricks.png", 1024, 1024, true, MULTUM_FORMAT_RGBA8, bricks) &&
             draw("bricks_height.png", 1024, 1024, false, MULTUM_FORMAT_R16, bricks_height) &&
             draw("flower.png", 500, 500, true, MULTUM_FORMAT_RGBA8, flower) &&
             draw("sky.exr", 1024, 512, true, MULTUM_FORMAT_RGBA16F, sky) &&
             draw("fence.png", 1024, 1024, true, MULTUM_FORMAT_RGBA8, fence) &&
             draw("checks.png", 512, 512, true, MULTUM_FORMAT_RGBA8, checks) &&
             draw("dents_color.png", 4, 4, true, MULTUM_FORMAT_RGBA8, dents_color) &&
             draw("dents_normal.png", 1024, 1024, false, MULTUM_FORMAT_RGBA8, dents_normal) &&
             draw("tiles.png", 256, 256, true, MULTUM_FORMAT_RGBA8, tiles) && write_tiled_ground());
}
