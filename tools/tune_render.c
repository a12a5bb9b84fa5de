/* Searches for the constants of src/sample/tuning.h.
 *
 *     tune_render [--quick]
 *
 * Each is tried at even steps over its range, and scored by the mean PSNR of floors against the
 * supersampled reference. The best value and the shipped one are then scored on other floors. All
 * the textures are generated: black and white cells of random sizes, under noise. */
#include "multum/multum.h"
#include "sample/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* This program has its own copies of the baseline sampler and of TAA, which read this. */
mt_tuning mt_trial_tuning;
static multum_context context = {.cpu = MULTUM_CPU_BASELINE};

enum { TEXTURE_SIDE = 128, FLOOR_HALF_SIDE = 200, HELD_OUT_SEED = 1000 };

typedef struct budget {
    int floors, steps;
    uint32_t width, height;
} budget;

typedef struct constant {
    const char *name;
    float *trial;
    float shipped, low, high;
    bool is_for_taa;
} constant;

static void check(multum_status status) {
    if (status == MULTUM_OK)
        return;
    fprintf(stderr, "tune_render: %s\n", context.error);
    exit(1);
}

static uint32_t random_below(uint32_t *state, uint32_t limit) {
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 16) % limit;
}

static multum_sampled *make_texture(uint32_t *state) {
    static uint8_t texels[TEXTURE_SIDE][TEXTURE_SIDE][4];
    const uint32_t cell_width = 1U << random_below(state, 6);
    const uint32_t cell_height = 1U << random_below(state, 6);
    const uint32_t noise = 1 + random_below(state, 128);
    for (uint32_t y = 0; y < TEXTURE_SIDE; y++) {
        for (uint32_t x = 0; x < TEXTURE_SIDE; x++) {
            const uint32_t cell = (x / cell_width + y / cell_height) % 2 * (256 - noise);
            for (int c = 0; c < 3; c++)
                texels[y][x][c] = (uint8_t)(cell + random_below(state, noise));
            texels[y][x][3] = 255;
        }
    }
    const multum_image image = {.texels = texels,
                                .width = TEXTURE_SIDE,
                                .height = TEXTURE_SIDE,
                                .format = MULTUM_FORMAT_RGBA8};
    const multum_bake_options options = {
        .role = MULTUM_ROLE_COLOR, .wrap_u = MULTUM_WRAP_REPEAT, .wrap_v = MULTUM_WRAP_REPEAT};
    multum_texture baked;
    multum_sampled *sampled = NULL;
    check(multum_bake(&context, &image, &options, &baked, NULL));
    check(multum_sampled_create(&context, &baked, NULL, &sampled));
    multum_texture_free(&baked);
    return sampled;
}

/* The PSNR of one floor, whose texture and camera follow from `seed`. */
static double score_floor(uint32_t seed, bool taa, const budget *size) {
    uint32_t state = seed * 2654435761U;
    multum_sampled *texture = make_texture(&state);
    const multum_material material = {
        .color = {1, 1, 1, 1},
        .color_map = {.texture = texture,
                      .sampler.wrap = {MULTUM_WRAP_REPEAT, MULTUM_WRAP_REPEAT}}};
    multum_vertex vertices[4];
    for (int i = 0; i < 4; i++) {
        const float x = i % 2 ? FLOOR_HALF_SIDE : -FLOOR_HALF_SIDE;
        const float z = i / 2 ? -FLOOR_HALF_SIDE : FLOOR_HALF_SIDE;
        vertices[i] =
            (multum_vertex){.uv = {x / 2, z / 2}, .color = {1, 1, 1, 1}, .position = {x, 0, z}};
    }
    const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    const multum_mesh mesh = {.vertices = vertices,
                              .vertex_count = 4,
                              .indices = indices,
                              .triangle_count = 2,
                              .material = &material};
    const multum_scene scene = {.kind = MULTUM_SCENE_FLOOR, .meshes = &mesh, .mesh_count = 1};
    const multum_render_options options = {
        .width = size->width,
        .height = size->height,
        .sampler = taa ? MULTUM_RENDER_BILINEAR : MULTUM_RENDER_EWA,
        .camera = {.yaw = (float)random_below(&state, 90), .distance = 10}};
    multum_render_report report;
    check(multum_render_motion(&context, &scene, &options,
                               &(multum_motion){.frames = 1, .taa = taa}, &report));
    multum_sampled_free(texture);
    return report.score.psnr;
}

static double score(const constant *tuned, float value, uint32_t first_seed, const budget *size) {
    *tuned->trial = value;
    double sum = 0;
    for (int i = 0; i < size->floors; i++)
        sum += score_floor(first_seed + (uint32_t)i, tuned->is_for_taa, size);
    return sum / size->floors;
}

static void tune(const constant *tuned, const budget *size) {
    mt_trial_tuning = mt_shipped_tuning;
    float best = tuned->low;
    double best_score = 0;
    for (int step = 0; step <= size->steps; step++) {
        const float value =
            tuned->low + (tuned->high - tuned->low) * (float)step / (float)size->steps;
        const double psnr = score(tuned, value, 1, size);
        printf("  %s %.3f: %.2f dB\n", tuned->name, value, psnr);
        if (psnr > best_score) {
            best = value;
            best_score = psnr;
        }
    }
    printf("%s on other floors: found %.3f, %.2f dB; shipped %.3f, %.2f dB\n", tuned->name, best,
           score(tuned, best, HELD_OUT_SEED, size), tuned->shipped,
           score(tuned, tuned->shipped, HELD_OUT_SEED, size));
}

int main(int argc, char **argv) {
    const bool quick = argc == 2 && strcmp(argv[1], "--quick") == 0;
    if (argc > 1 && !quick) {
        fputs("usage: tune_render [--quick]\n", stderr);
        return 2;
    }
    const budget brief = {.floors = 1, .steps = 2, .width = 32, .height = 18};
    const budget full = {.floors = 6, .steps = 10, .width = 96, .height = 54};
    const constant constants[] = {{.name = "ewa_radius",
                                   .trial = &mt_trial_tuning.ewa_radius,
                                   .shipped = mt_shipped_tuning.ewa_radius,
                                   .low = 0.5F,
                                   .high = 0.75F},
                                  {.name = "history_cubic",
                                   .trial = &mt_trial_tuning.history_cubic,
                                   .shipped = mt_shipped_tuning.history_cubic,
                                   .low = -1,
                                   .high = 0,
                                   .is_for_taa = true}};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        tune(&constants[i], quick ? &brief : &full);
    return 0;
}
