/* A pass: sets up the triangles, then draws the tiles on all cores and stores each as it ends. */
#include "render/raster.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "render/tile_kernels.h"
#include "texture/texel_kernels.h"
#include "texture/texture.h"

#include <math.h>
#include <string.h>

/* Tiles side by side go to one worker, since they share cache lines and texels. */
enum { RUN_TILES = 8, MAX_SAMPLES = 1 << 20 };

typedef struct job {
    mt_call *call;
    const struct mt_tile_kernels *kernels;
    const struct mt_texel_kernels *texels;
    const multum_pass *pass;
    mt_image target;
    mt_coding store;
    uint8_t clear_row[MT_TILE_WIDTH * 16];
    mt_tile *tiles; /* one per worker */
    int run_width, runs_across;
} job;

static void store_tile(const job *j, const mt_tile *tile, bool drawn) {
    const size_t size = mt_format_of(j->target.format)->block_size, width = (size_t)tile->width;
    _Alignas(64) float rows[2][5][MT_TILE_WIDTH];
    for (int x = 0; !drawn && j->pass->depth && x < MT_TILE_WIDTH; x++)
        rows[0][MT_TILE_DEPTH][x] = rows[1][MT_TILE_DEPTH][x] = 1;
    for (int y = 0; y < tile->height; y++) {
        for (int c = 0; drawn && y % 2 == 0 && c < (j->pass->depth ? 5 : 4); c++)
            j->kernels->unpack_rows(tile->planes[c], y, rows[0][c], rows[1][c]);
        float(*row)[MT_TILE_WIDTH] = rows[y % 2];
        uint8_t *texels = mt_row(&j->target, tile->top + y) + (size_t)tile->left * size;
        if (drawn)
            j->texels->store(&j->store, (const float *[]){row[0], row[1], row[2], row[3]}, width,
                             (ptrdiff_t)(width * size), texels);
        else
            memcpy(texels, j->clear_row, width * size);
        if (j->pass->depth)
            memcpy(j->pass->depth + (size_t)(tile->top + y) * (size_t)j->target.width + tile->left,
                   row[MT_TILE_DEPTH], width * sizeof(float));
    }
}

static void draw_run(void *argument, int index, int worker) {
    const job *j = argument;
    mt_tile *tile = &j->tiles[worker];
    const int left = index % j->runs_across * j->run_width,
              right = mt_min(left + j->run_width, j->target.width);
    tile->top = index / j->runs_across * MT_TILE_HEIGHT;
    tile->height = mt_min(MT_TILE_HEIGHT, j->target.height - tile->top);
    for (tile->left = left; tile->left < right; tile->left += MT_TILE_WIDTH) {
        tile->width = mt_min(MT_TILE_WIDTH, right - tile->left);
        store_tile(j, tile, j->kernels->draw(tile));
    }
    mt_advance(j->call, 1);
}

static void encode_clear_row(job *j) {
    float planes[4][MT_TILE_WIDTH];
    for (int c = 0; c < 4; c++)
        for (int x = 0; x < MT_TILE_WIDTH; x++)
            planes[c][x] = j->pass->clear[c];
    j->texels->store(&j->store, (const float *[]){planes[0], planes[1], planes[2], planes[3]},
                     MT_TILE_WIDTH, 0, j->clear_row);
}

bool mt_check_frame_size(mt_call *call, uint32_t width, uint32_t height) {
    return (width <= MULTUM_MAX_FRAME_SIDE && height <= MULTUM_MAX_FRAME_SIDE) ||
           MT_FAIL(call, LIMIT,
                   "a picture of %ux%u is over the limit of %d a side; ask for a smaller one",
                   width, height, MULTUM_MAX_FRAME_SIDE);
}

bool mt_rasterize(mt_call *call, const multum_pass *pass, const multum_texture *target) {
    if (mt_format_of(target->format)->family != MT_FAMILY_PLAIN || !mt_is_single_2d(target))
        return MT_FAIL(call, ARGUMENT, "the target must be a 2D texture in a format such as rgba8");
    if (!(fabsf(pass->jitter[0]) <= 0.5F && fabsf(pass->jitter[1]) <= 0.5F) ||
        pass->max_samples > MAX_SAMPLES)
        return MT_FAIL(call, ARGUMENT,
                       "a pass has a jitter of at most half a pixel, and at most %d samples",
                       MAX_SAMPLES);
    job j = {call,
             MT_KERNELS(mt_tile_kernels, call->cpu),
             MT_KERNELS(mt_texel_kernels, call->cpu),
             pass,
             mt_level_image(target, 0),
             mt_plan_recoding((mt_recoding_request){MULTUM_FORMAT_RGBA32F, target->format,
                                                    .to_srgb = target->srgb})
                 .store};
    mt_triangles triangles;
    if (!mt_check_frame_size(call, target->width, target->height) ||
        !mt_set_up_triangles(call, pass, j.target.width, j.target.height, &triangles))
        return false;
    encode_clear_row(&j);
    enum { SHADING_COST = 8 };
    const bool supersampled = pass->max_samples > 1;
    const int workers =
        mt_workers_for(call, (uint64_t)target->width * target->height * SHADING_COST *
                                 (supersampled ? pass->max_samples : 1));
    j.run_width = MT_TILE_WIDTH * (supersampled ? 1 : RUN_TILES);
    j.runs_across = mt_ceil_div(j.target.width, j.run_width);
    j.tiles = mt_allocate(call, (size_t)workers * sizeof *j.tiles);
    if (!j.tiles)
        return false;
    memset(j.tiles, 0, (size_t)workers * sizeof *j.tiles);
    for (int i = 0; i < workers; i++)
        j.tiles[i].pass = pass, j.tiles[i].triangles = &triangles;
    const int runs = j.runs_across * mt_ceil_div(j.target.height, MT_TILE_HEIGHT);
    const bool done = mt_start_stage(call, "render", (size_t)runs) &&
                      mt_parallel_for(call, workers, runs, draw_run, &j);
    mt_release(call, j.tiles);
    mt_release_triangles(call, &triangles);
    return done;
}

multum_status multum_rasterize(multum_context *context, const multum_pass *pass,
                               const multum_texture *target) {
    mt_call call;
    if (mt_begin(&call, context) &&
        mt_require(&call, pass && (pass->draws || !pass->draw_count), "a pass with its draws") &&
        mt_check_texture(&call, target))
        mt_rasterize(&call, pass, target);
    return mt_end(&call);
}
