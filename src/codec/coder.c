/* The blocks of all the images, through every level, are numbered in the order in which they are
 * stored, and cut into equal tiles for the workers. A tile may therefore hold the end of one image
 * and all of several others, so the small levels of a mip chain fill vectors as a large one does.
 * A block's bytes do not depend on which tile it falls in. */
#include "codec/coder.h"

#include "base/memory.h"
#include "base/scheduler.h"

/* A tile is at least as much work as filtering this many texels, and at least one batch. */
enum { TILE_COST = 1 << 17 };

/* Images of one size, each directly after the one before. */
typedef struct image_run {
    mt_rectangle first;
    size_t count;
} image_run;

typedef struct job {
    const mt_coder *coder;
    image_run levels[MULTUM_MAX_LEVELS];
    uint32_t level_count;
    size_t block_count, tile_count;
} job;

static uint64_t block_cost(multum_format format, mt_direction direction) {
    const mt_format *row = mt_format_of(format);
    return (uint64_t)mt_codec_of(format)->costs[direction] * row->block_width * row->block_height;
}

static size_t ceil_div(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static int workers_for(mt_call *call, multum_format format, mt_direction direction,
                       size_t block_count) {
    const int deserved = mt_workers_for(call, block_count * block_cost(format, direction));
    const size_t kept_busy = ceil_div(block_count, (size_t)mt_codec_of(format)->worker_blocks);
    return mt_max((int)mt_min_size((size_t)deserved, kept_busy), 1);
}

/* The call's memory is aligned, so a scratch stands at the very start of its share. */
static multum_scratch *scratch_of(const mt_coder *coder, int worker) {
    return (multum_scratch *)(coder->scratches + (size_t)worker * coder->scratch_size);
}

static bool open_coder(mt_call *call, multum_encoder_options options, size_t block_count,
                       mt_coder *coder) {
    *coder = (mt_coder){.call = call, .direction = options.decode_only ? MT_DECODE : MT_ENCODE};
    const int workers = workers_for(call, options.format, coder->direction, block_count);
    /* A small job gets small scratches. */
    options.batch_blocks =
        (uint32_t)mt_min_size(ceil_div(block_count, (size_t)workers), UINT32_MAX);
    if (!mt_set_up_encoder(call, &options, &coder->encoder))
        return false;
    coder->scratch_size = mt_round_up(multum_scratch_size(&coder->encoder), MT_CACHE_LINE);
    coder->scratches = mt_allocate(call, (uint64_t)workers * coder->scratch_size);
    if (!coder->scratches)
        return false;
    coder->worker_count = workers;
    for (int worker = 0; worker < workers; worker++)
        mt_place_scratch(&coder->encoder, scratch_of(coder, worker));
    return true;
}

bool mt_open_coder(mt_call *call, const multum_texture *largest,
                   const multum_encoder_options *options, mt_coder *coder) {
    const multum_encoder_options complete = {.format = largest->format,
                                             .effort = options->effort,
                                             .goal = options->goal,
                                             .srgb = largest->srgb,
                                             .encode_only = true};
    const uint64_t block_count =
        mt_texture_bytes(largest, 0) / mt_format_of(largest->format)->block_size;
    return open_coder(call, complete, (size_t)block_count, coder);
}

void mt_close_coder(mt_coder *coder) {
    for (int worker = 0; worker < coder->worker_count; worker++)
        mt_stop_scratch(scratch_of(coder, worker));
    mt_release(coder->call, coder->scratches);
    mt_release(coder->call, coder->encoder.tables);
}

/* Queues a level's blocks from `first` up to `end`, counted through all its images. */
static bool queue_level(const mt_coder *coder, multum_scratch *scratch, const image_run *level,
                        size_t first, size_t end) {
    const multum_format format = coder->encoder.format;
    const size_t per_image = mt_count_blocks(format, &level->first);
    const int block_rows = mt_ceil_div(level->first.height, mt_format_of(format)->block_height);
    for (size_t n = first / per_image; n * per_image < end; n++) {
        mt_rectangle image = level->first;
        image.texels += (ptrdiff_t)n * image.height * image.texel_pitch;
        image.blocks += (ptrdiff_t)n * block_rows * image.block_pitch;
        const size_t start = n * per_image;
        if (!mt_queue_blocks(coder->call, scratch, coder->direction, &image,
                             first > start ? first - start : 0,
                             mt_min_size(end - start, per_image)))
            return false;
    }
    return true;
}

static size_t blocks_in(const mt_coder *coder, const image_run *level) {
    return level->count * mt_count_blocks(coder->encoder.format, &level->first);
}

static void code_tile(void *argument, int tile, int worker) {
    const job *work = argument;
    const mt_coder *coder = work->coder;
    multum_scratch *scratch = scratch_of(coder, worker);
    if (!scratch->started && !mt_start_scratch(coder->call, scratch))
        return;
    const size_t first = (size_t)((uint64_t)work->block_count * (size_t)tile / work->tile_count);
    const size_t end =
        (size_t)((uint64_t)work->block_count * ((size_t)tile + 1) / work->tile_count);
    size_t level_start = 0;
    for (uint32_t i = 0; i < work->level_count && level_start < end; i++) {
        const size_t count = blocks_in(coder, &work->levels[i]);
        if (first < level_start + count &&
            !queue_level(coder, scratch, &work->levels[i],
                         first > level_start ? first - level_start : 0,
                         mt_min_size(end - level_start, count)))
            return;
        level_start += count;
    }
    if (mt_flush_blocks(coder->call, scratch, coder->direction))
        mt_advance(coder->call, end - first);
}

static bool run(job *work) {
    const mt_coder *coder = work->coder;
    const multum_format format = coder->encoder.format;
    for (uint32_t i = 0; i < work->level_count; i++)
        work->block_count += blocks_in(coder, &work->levels[i]);
    const int workers = mt_min(
        workers_for(coder->call, format, coder->direction, work->block_count), coder->worker_count);
    const int tile_blocks = mt_max(coder->encoder.batch_blocks,
                                   (int)(TILE_COST / block_cost(format, coder->direction)));
    work->tile_count =
        mt_round_up(ceil_div(work->block_count, (size_t)tile_blocks), (size_t)workers);
    const char *stage = coder->direction == MT_ENCODE ? "encode" : "read";
    return mt_start_stage(coder->call, stage, work->block_count) &&
           mt_parallel_for(coder->call, workers, (int)work->tile_count, code_tile, work);
}

static image_run run_of(const mt_image *plain, const mt_image *blocks, size_t count) {
    return (image_run){.first = {.width = plain->width,
                                 .height = plain->height,
                                 .texels = plain->data,
                                 .texel_pitch = plain->pitch,
                                 .blocks = blocks->data,
                                 .block_pitch = blocks->pitch},
                       .count = count};
}

bool mt_encode_texture(const mt_coder *coder, const multum_texture *plain,
                       const multum_texture *blocks) {
    job work = {.coder = coder, .level_count = blocks->level_count};
    for (uint32_t i = 0; i < work.level_count; i++) {
        const mt_image from = mt_level_image(plain, i);
        const mt_image to = mt_level_image(blocks, i);
        work.levels[i] = run_of(&from, &to, mt_image_count(plain, i));
    }
    return run(&work);
}

bool mt_try_encoding(const mt_coder *coder, const mt_image *plain, const mt_image *blocks,
                     const mt_image *decoded) {
    job work = {.coder = coder, .levels = {run_of(plain, blocks, 1)}, .level_count = 1};
    work.levels[0].first.decoded = decoded->data;
    return run(&work);
}

bool mt_decode_image(mt_call *call, const mt_image *blocks, bool srgb, const mt_image *plain) {
    const multum_encoder_options options = {
        .format = blocks->format, .srgb = srgb, .decode_only = true};
    mt_coder coder;
    job work = {.coder = &coder, .levels = {run_of(plain, blocks, 1)}, .level_count = 1};
    const size_t block_count = mt_count_blocks(blocks->format, &work.levels[0].first);
    const bool done = open_coder(call, options, block_count, &coder) && run(&work);
    mt_close_coder(&coder);
    return done;
}
