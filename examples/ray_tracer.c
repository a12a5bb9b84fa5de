/* Traces a mirror ball over a textured floor, with one lookup per pixel and no aliasing. The rays
 * of the neighbouring pixels give each lookup its footprint. Usage: ray_tracer TEXTURE OUT.png */
#include <math.h>
#include <multum/multum.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 270 };

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Where a pixel's ray meets the floor, or false if it goes to the sky. */
static bool trace(float x, float y, float uv[2]) {
    static const float centre[3] = {0, 1, -5}; /* of a ball of radius 1 */
    float from[3] = {0, 1.5F, 0},
          along[3] = {(x - 0.5F * WIDTH) / HEIGHT, (0.3F * HEIGHT - y) / HEIGHT, -1};
    float normal[3] = {from[0] - centre[0], from[1] - centre[1], from[2] - centre[2]};
    const float a = dot(along, along), b = dot(along, normal),
                reach = b * b - a * (dot(normal, normal) - 1);
    if (reach > 0) {
        const float t = (-b - sqrtf(reach)) / a;
        for (int i = 0; i < 3; i++) {
            from[i] += t * along[i];
            normal[i] += t * along[i];
        }
        const float bounce = 2 * dot(along, normal);
        for (int i = 0; i < 3; i++)
            along[i] -= bounce * normal[i];
    }
    if (along[1] >= 0)
        return false;
    uv[0] = from[0] - from[1] / along[1] * along[0];
    uv[1] = from[2] - from[1] / along[1] * along[2];
    return true;
}

static void shade(const multum_sampled *texture, float x, float y, float rgba[4]) {
    static const float sky[4] = {0.2F, 0.4F, 0.8F, 1};
    static const multum_sampler sampler = {MULTUM_METHOD_EWA,
                                           .wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}};
    multum_lookup lookup = {.lod = MULTUM_MAX_LEVELS}; /* at the horizon, the last level */
    if (!trace(x, y, lookup.at)) {
        memcpy(rgba, sky, sizeof sky);
        return;
    }
    lookup.has_derivatives = trace(x + 1, y, lookup.ddx) && trace(x, y + 1, lookup.ddy);
    for (int i = 0; i < 2; i++) {
        lookup.ddx[i] -= lookup.at[i];
        lookup.ddy[i] -= lookup.at[i];
    }
    multum_sample(texture, &sampler, &lookup, rgba);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: ray_tracer TEXTURE OUT.png\n", stderr);
        return 2;
    }
    const multum_bake_options tiling = {.wrap_u = MULTUM_WRAP_REPEAT, .wrap_v = MULTUM_WRAP_REPEAT};
    multum_context context = {0};
    multum_texture baked, picture = {MULTUM_FORMAT_RGBA32F, WIDTH, HEIGHT, .level_count = 1};
    multum_sampled *texture = NULL;
    bool failed = multum_bake_source(&context, &(multum_source){argv[1]}, &tiling, &baked, NULL) ||
                  multum_sampled_create(&context, &baked, NULL, &texture) ||
                  multum_texture_allocate(&context, &picture);
    float(*pixels)[WIDTH][4] = picture.levels[0].data;
    for (int y = 0; y < HEIGHT && !failed; y++)
        for (int x = 0; x < WIDTH; x++)
            shade(texture, (float)x + 0.5F, (float)y + 0.5F, pixels[y][x]);
    failed = failed || multum_write_file(&context, &picture, argv[2], NULL);
    if (failed)
        fprintf(stderr, "%s\n", context.error);
    multum_texture_free(&picture);
    multum_sampled_free(texture);
    multum_texture_free(&baked);
    return failed;
}
