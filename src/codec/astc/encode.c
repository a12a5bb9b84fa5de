/* Cuts all the blocks of a texture, through every level, into tiles for the workers to search. */
#include "codec/astc/encode.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "codec/astc/library.h"
#include "codec/astc/search.h"

#include <string.h>

/* Encoding a texel costs about as much as filtering this many. */
enum { ENCODE_COST = 64, TILE_BLOCKS = 4096, FEWEST_BLOCKS = 256 };

typedef struct worker {
    mt_astc_search search;
    uint8_t *bytes;       /* the tile's blocks */
    mt_astc_rival *rival; /* or NULL */
    uint32_t *decoded;    /* the rival's texels */
    uint64_t error;
} worker;

typedef struct encoding {
    mt_call *call;
    const multum_texture *plain, *blocks;
    size_t block_count;
    int tile_count;
    worker *workers;
} encoding;

/* A block's place in the texture. */
typedef struct place {
    uint32_t level;
    size_t number; /* within the level */
} place;

static size_t blocks_in(const multum_texture *blocks, uint32_t level) {
    return blocks->levels[level].size / MT_ASTC_BLOCK_BYTES;
}

static place settle(const multum_texture *blocks, place at) {
    while (at.number >= blocks_in(blocks, at.level))
        at.number -= blocks_in(blocks, at.level++);
    return at;
}

static void read_block(const multum_texture *plain, place at, const mt_astc_tile *tile,
                       uint32_t *texels, uint8_t extent[2]) {
    const int width = tile->tables->width, height = tile->tables->height;
    const multum_level *level = &plain->levels[at.level];
    const size_t columns = (size_t)mt_ceil_div((int)level->width, width),
                 rows = (size_t)mt_ceil_div((int)level->height, height);
    const size_t row = at.number / columns, left = at.number % columns * (size_t)width,
                 top = row % rows * (size_t)height;
    const uint8_t *corner = (const uint8_t *)level->data +
                            4 * ((row / rows * level->height + top) * level->width + left);
    extent[0] = (uint8_t)mt_min_size((size_t)width, level->width - left),
    extent[1] = (uint8_t)mt_min_size((size_t)height, level->height - top);
    for (int y = 0; y < height; y++) {
        uint32_t *to = texels + y * width;
        memcpy(to, corner + (size_t)4 * level->width * (size_t)mt_min(y, extent[1] - 1),
               (size_t)4 * extent[0]);
        for (int x = extent[0]; x < width; x++)
            to[x] = to[x - 1];
    }
    for (int i = 0; i < width * height && tile->goal.rebuilds_z; i++)
        texels[i] = (texels[i] & 0xFF) * 0x010101 | (texels[i] & 0xFF00) << 16;
}

static void pack_tile(worker *w, int count) {
    const mt_astc_tile *tile = &w->search.tile;
    for (int n = 0; n < count; n++) {
        uint8_t *bytes = w->bytes + n * MT_ASTC_BLOCK_BYTES;
        if (!w->search.channels[n])
            mt_astc_pack_solid(tile->texels[n * tile->tables->texels], bytes);
        else if (tile->best[n].recipe.parts)
            mt_astc_pack(tile->tables, &tile->best[n], bytes);
        w->error += (uint64_t)(tile->errors[n] + 0.5F);
    }
}

static void encode_tile(void *argument, int index, int worker_number) {
    const encoding *job = argument;
    worker *w = &job->workers[worker_number];
    const mt_astc_tile *tile = &w->search.tile;
    const size_t first = job->block_count * (size_t)index / (size_t)job->tile_count;
    const int count =
        (int)(job->block_count * ((size_t)index + 1) / (size_t)job->tile_count - first);
    place at = {0, first};
    for (int n = 0; n < count; n++, at.number++)
        read_block(job->plain, at = settle(job->blocks, at), tile,
                   tile->texels + n * tile->tables->texels, tile->extents[n]);
    if (w->rival &&
        !mt_astc_run_rival(job->call, w->rival, tile->texels, count, w->bytes, w->decoded))
        return;
    mt_astc_search_tile(&w->search, count, w->rival ? w->decoded : NULL);
    pack_tile(w, count);
    at = (place){0, first};
    for (size_t n = 0, run; n < (size_t)count; n += run, at.number += run) {
        at = settle(job->blocks, at);
        run = mt_min_size((size_t)count - n, blocks_in(job->blocks, at.level) - at.number);
        memcpy((uint8_t *)job->blocks->levels[at.level].data + at.number * MT_ASTC_BLOCK_BYTES,
               w->bytes + n * MT_ASTC_BLOCK_BYTES, run * MT_ASTC_BLOCK_BYTES);
    }
    mt_advance(job->call, (size_t)count);
}

static bool start_worker(const encoding *job, const mt_astc_tables *tables, mt_block_goal goal,
                         worker *w) {
    const size_t capacity = job->block_count / (size_t)job->tile_count + 1;
    const bool has_rival = goal.effort == MULTUM_EFFORT_BEST;
    if (!mt_astc_start_search(job->call, tables, goal, capacity, &w->search) ||
        !(w->bytes = mt_allocate(job->call,
                                 capacity * (MT_ASTC_BLOCK_BYTES +
                                             (has_rival ? 4 * ((size_t)tables->texels + 3) : 0)))))
        return false;
    w->decoded = (uint32_t *)(w->bytes + capacity * MT_ASTC_BLOCK_BYTES);
    return !has_rival || mt_astc_open_rival(job->call, job->blocks, goal, &w->rival);
}

bool mt_astc_encode(mt_call *call, const multum_texture *plain, const multum_texture *blocks,
                    mt_block_goal goal, uint64_t *error) {
    const mt_format *format = mt_format_of(blocks->format);
    encoding job = {call, plain, blocks};
    for (uint32_t level = 0; level < blocks->level_count; level++)
        job.block_count += blocks_in(blocks, level);
    const int count = mt_min(mt_workers_for(call, ENCODE_COST * mt_texture_bytes(plain, 0) / 4),
                             (int)((job.block_count + FEWEST_BLOCKS - 1) / FEWEST_BLOCKS));
    const size_t most = goal.effort == MULTUM_EFFORT_BEST ? TILE_BLOCKS / 4 : TILE_BLOCKS;
    job.tile_count = (int)mt_round_up((job.block_count + most - 1) / most, (size_t)count);
    mt_astc_tables *tables = mt_allocate(call, sizeof *tables);
    job.workers = mt_allocate(call, (size_t)count * sizeof *job.workers);
    if (!tables || !job.workers)
        return false;
    memset(job.workers, 0, (size_t)count * sizeof *job.workers);
    mt_astc_make_tables(format->block_width, format->block_height, tables);
    bool done = mt_start_stage(call, "encode", job.block_count);
    for (int i = 0; i < count && done; i++)
        done = start_worker(&job, tables, goal, &job.workers[i]);
    done = done && mt_parallel_for(call, count, job.tile_count, encode_tile, &job);
    for (const worker *w = job.workers; w < job.workers + count; w++) {
        if (error)
            *error = (w > job.workers ? *error : 0) + w->error;
        mt_astc_close_rival(w->rival);
        mt_astc_end_search(call, &w->search);
        mt_release(call, w->bytes);
    }
    mt_release(call, job.workers), mt_release(call, tables);
    return done;
}
