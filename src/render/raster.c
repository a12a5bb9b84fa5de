/* A tiled software rasteriser. A pass has three stages:
 *
 *   set-up  clips, snaps and culls the triangles, and bins them by rows of tiles  setup.c
 *   tiles   finds each tile's covered pixels, shades them and tests their depth   tile_kernels.c
 *   store   converts the tile's floats to the target's format                     this file
 *
 * Tiles are independent, so they are drawn on all cores, and each is stored as soon as it is done.
 */
#include "render/raster.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "render/tile_kernels.h"
#include "texture/texel_kernels.h"
#include "texture/texture.h"

#include <math.h>
#include <string.h>

enum {
    RUN_TILES = 8, /* so many tiles in a row go to one worker, since they share cache lines */
    MAX_SAMPLES = 1 << 20,
    SHADING_COST = 8 /* of a sample, in the units of mt_workers_for */
};

typedef struct raster_job {
    mt_call *call;
    const struct mt_tile_kernels *kernels;
    const struct mt_texel_kernels *texels;
    const multum_pass *pass;
    mt_image target;
    mt_coding store;
    uint8_t clear_row[MT_TILE_WIDTH * sizeof(float[4])]; /* the clear colour, already stored */
    mt_tile *tiles;                                      /* one per worker */
    int run_width, runs_across;
} raster_job;

static uint8_t *target_row(const raster_job *job, const mt_tile *tile, int y) {
    return mt_row(&job->target, tile->top + y) +
           (size_t)tile->left * mt_format_of(job->target.format)->block_size;
}

static float *depth_row(const raster_job *job, const mt_tile *tile, int y) {
    return job->pass->depth + (size_t)(tile->top + y) * (size_t)job->target.width + tile->left;
}

static void store_empty_tile(const raster_job *job, const mt_tile *tile) {
    const size_t bytes = (size_t)tile->width * mt_format_of(job->target.format)->block_size;
    for (int y = 0; y < tile->height; y++) {
        memcpy(target_row(job, tile, y), job->clear_row, bytes);
        if (job->pass->depth)
            for (int x = 0; x < tile->width; x++)
                depth_row(job, tile, y)[x] = 1;
    }
}

static void store_drawn_tile(const raster_job *job, const mt_tile *tile) {
    const size_t width = (size_t)tile->width;
    const size_t bytes = width * mt_format_of(job->target.format)->block_size;
    const int planes = job->pass->depth ? MT_TILE_PLANES : 4;
    _Alignas(64) float rows[2][MT_TILE_PLANES][MT_TILE_WIDTH];
    for (int y = 0; y < tile->height; y++) {
        if (y % 2 == 0)
            for (int c = 0; c < planes; c++)
                job->kernels->unpack_rows(tile->planes[c], y, rows[0][c], rows[1][c]);
        float(*row)[MT_TILE_WIDTH] = rows[y % 2];
        job->texels->store(&job->store, (const float *[]){row[0], row[1], row[2], row[3]}, width,
                           (ptrdiff_t)bytes, target_row(job, tile, y));
        if (job->pass->depth)
            memcpy(depth_row(job, tile, y), row[MT_TILE_DEPTH], width * sizeof(float));
    }
}

static void draw_run(void *argument, int index, int worker) {
    const raster_job *job = argument;
    mt_tile *tile = &job->tiles[worker];
    const int left = index % job->runs_across * job->run_width;
    const int right = mt_min(left + job->run_width, job->target.width);
    tile->top = index / job->runs_across * MT_TILE_HEIGHT;
    tile->height = mt_min(MT_TILE_HEIGHT, job->target.height - tile->top);
    for (tile->left = left; tile->left < right; tile->left += MT_TILE_WIDTH) {
        tile->width = mt_min(MT_TILE_WIDTH, right - tile->left);
        if (job->kernels->draw(tile))
            store_drawn_tile(job, tile);
        else
            store_empty_tile(job, tile);
    }
    mt_advance(job->call, 1);
}

static void encode_clear_row(raster_job *job) {
    float planes[4][MT_TILE_WIDTH];
    for (int c = 0; c < 4; c++)
        for (int x = 0; x < MT_TILE_WIDTH; x++)
            planes[c][x] = job->pass->clear[c];
    job->texels->store(&job->store, (const float *[]){planes[0], planes[1], planes[2], planes[3]},
                       MT_TILE_WIDTH, 0, job->clear_row);
}

bool mt_check_frame_size(mt_call *call, uint32_t width, uint32_t height) {
    if (width > MULTUM_MAX_FRAME_SIDE || height > MULTUM_MAX_FRAME_SIDE)
        return MT_FAIL(call, LIMIT,
                       "a picture of %ux%u is over the limit of %d a side; ask for a smaller one",
                       width, height, MULTUM_MAX_FRAME_SIDE);
    return true;
}

bool mt_rasterize(mt_call *call, const multum_pass *pass, const multum_texture *target) {
    if (mt_format_of(target->format)->family != MT_FAMILY_PLAIN || !mt_is_single_2d(target))
        return MT_FAIL(call, ARGUMENT, "the target must be a 2D texture in a format such as rgba8");
    if (!(fabsf(pass->jitter[0]) <= 0.5F && fabsf(pass->jitter[1]) <= 0.5F) ||
        pass->max_samples > MAX_SAMPLES)
        return MT_FAIL(call, ARGUMENT,
                       "a pass has a jitter of at most half a pixel, and at most %d samples",
                       MAX_SAMPLES);
    const mt_recoding_request from_floats = {
        .from = MULTUM_FORMAT_RGBA32F, .to = target->format, .to_srgb = target->srgb};
    raster_job job = {.call = call,
                      .kernels = MT_KERNELS(mt_tile_kernels, call->cpu),
                      .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
                      .pass = pass,
                      .target = mt_level_image(target, 0),
                      .store = mt_plan_recoding(from_floats).store};
    mt_triangles triangles;
    if (!mt_check_frame_size(call, target->width, target->height) ||
        !mt_set_up_triangles(call, pass, job.target.width, job.target.height, &triangles))
        return false;
    encode_clear_row(&job);

    const bool supersampled = pass->max_samples > 1;
    const int workers =
        mt_workers_for(call, (uint64_t)target->width * target->height * SHADING_COST *
                                 (supersampled ? pass->max_samples : 1));
    job.run_width = MT_TILE_WIDTH * (supersampled ? 1 : RUN_TILES);
    job.runs_across = mt_ceil_div(job.target.width, job.run_width);
    job.tiles = mt_allocate_zeroed(call, (size_t)workers * sizeof *job.tiles);
    if (!job.tiles)
        return false;
    for (int i = 0; i < workers; i++) {
        job.tiles[i].pass = pass;
        job.tiles[i].triangles = &triangles;
    }
    const int runs = job.runs_across * mt_ceil_div(job.target.height, MT_TILE_HEIGHT);
    const bool done = mt_start_stage(call, "render", (size_t)runs) &&
                      mt_parallel_for(call, workers, runs, draw_run, &job);
    mt_release(call, job.tiles);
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
