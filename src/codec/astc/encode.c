/* Cuts all the blocks of a texture, through every level, into tiles for the workers to search. */
#include "codec/astc/encode.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "codec/astc/library.h"
#include "codec/astc/search.h"

/* Encoding a texel costs about as much as filtering 64. A small tile leaves vectors half empty. */
enum { ENCODE_COST = 64, MOST_BLOCKS = 4096, FEWEST_BLOCKS = 256 };

typedef struct worker {
    mt_astc_search search;
    uint32_t *decoded;    /* the tile's texels, as its blocks decode */
    uint8_t *bytes;       /* its blocks */
    mt_astc_rival *rival; /* or NULL */
} worker;

struct mt_astc_encoder {
    mt_call *call;
    mt_astc_tables tables;
    size_t capacity; /* of a tile */
    const multum_texture *plain, *blocks, *decoded;
    size_t block_count, tile_count;
    int worker_count;
    worker workers[];
};

/* Walks through the blocks of every image, in the order in which they are stored. */
typedef struct cursor {
    uint32_t level;
    int left, top;    /* in texels; */
    size_t image_top; /* and the rows of the level's earlier images */
    size_t number;    /* within the level */
} cursor;

static size_t blocks_in(const multum_texture *blocks, uint32_t level) {
    return blocks->levels[level].size / MT_ASTC_BLOCK_BYTES;
}

static size_t count_blocks(const multum_texture *blocks) {
    size_t count = 0;
    for (uint32_t level = 0; level < blocks->level_count; level++)
        count += blocks_in(blocks, level);
    return count;
}

static cursor seek(const mt_astc_encoder *e, size_t number) {
    uint32_t level = 0;
    while (number >= blocks_in(e->blocks, level))
        number -= blocks_in(e->blocks, level++);
    const multum_level *sides = &e->blocks->levels[level];
    const size_t columns = (size_t)mt_ceil_div((int)sides->width, e->tables.width),
                 rows = (size_t)mt_ceil_div((int)sides->height, e->tables.height);
    return (cursor){level, (int)(number % columns) * e->tables.width,
                    (int)(number / columns % rows) * e->tables.height,
                    number / columns / rows * sides->height, number};
}

static void advance(const mt_astc_encoder *e, cursor *at) {
    const multum_level *sides = &e->blocks->levels[at->level];
    if (++at->number == blocks_in(e->blocks, at->level))
        *at = (cursor){at->level + 1};
    else if ((at->left += e->tables.width) >= (int)sides->width)
        at->left = 0, at->top += e->tables.height;
    if (at->top >= (int)sides->height)
        at->top = 0, at->image_top += sides->height;
}

static uint8_t *texel_at(const multum_texture *plain, const cursor *at, int y) {
    const multum_level *level = &plain->levels[at->level];
    return (uint8_t *)level->data +
           4 * ((at->image_top + (size_t)(at->top + y)) * level->width + (size_t)at->left);
}

static void read_block(const mt_astc_encoder *e, const cursor *at, uint32_t *texels,
                       uint8_t extent[2]) {
    const int width = e->tables.width, height = e->tables.height;
    const int columns = mt_min(width, (int)e->plain->levels[at->level].width - at->left),
              rows = mt_min(height, (int)e->plain->levels[at->level].height - at->top);
    extent[0] = (uint8_t)columns, extent[1] = (uint8_t)rows;
    for (int y = 0; y < height; y++, texels += width) {
        const uint8_t *from = texel_at(e->plain, at, mt_min(y, rows - 1));
        /* Copies of a constant size, the last overlapping, are far faster than one call. */
        for (int x = 0; x < width && columns == width; x += 4)
            memcpy(texels + mt_min(x, width - 4), from + 4 * mt_min(x, width - 4), 16);
        for (int x = 0; x < width && columns < width; x++)
            memcpy(texels + x, from + 4 * mt_min(x, columns - 1), 4);
    }
}

static void write_block(const mt_astc_encoder *e, const worker *w, int n, const cursor *at) {
    const mt_astc_tile *tile = &w->search.tile;
    const bool solid = !w->search.channels[n];
    const uint32_t *texels = (solid ? tile->texels : w->decoded) + n * e->tables.texels;
    uint8_t *bytes =
        (uint8_t *)e->blocks->levels[at->level].data + at->number * MT_ASTC_BLOCK_BYTES;
    if (solid)
        mt_astc_pack_solid(*texels, bytes);
    else if (tile->best[n].candidate.partition_count)
        mt_astc_pack(&e->tables, &tile->best[n], bytes);
    else
        memcpy(bytes, w->bytes + n * MT_ASTC_BLOCK_BYTES, MT_ASTC_BLOCK_BYTES);
    for (int y = 0; e->decoded && y < tile->extents[n][1]; y++)
        memcpy(texel_at(e->decoded, at, y), texels + y * e->tables.width,
               (size_t)4 * tile->extents[n][0]);
}

static void encode_tile(void *argument, int index, int worker_number) {
    mt_astc_encoder *e = argument;
    worker *w = &e->workers[worker_number];
    mt_astc_tile *tile = &w->search.tile;
    const size_t first = e->block_count * (size_t)index / e->tile_count;
    const int count = (int)(e->block_count * ((size_t)index + 1) / e->tile_count - first);
    uint32_t *texels = tile->texels;
    cursor at = seek(e, first);
    for (int n = 0; n < count; n++, advance(e, &at))
        read_block(e, &at, texels + n * e->tables.texels, tile->extents[n]);
    for (int i = 0, end = tile->goal.rebuilds_z ? count * e->tables.texels : 0; i < end; i++)
        texels[i] = (texels[i] & 0xFF) * 0x010101 | (texels[i] & 0xFF00) << 16;
    if (w->rival && !mt_astc_run_rival(e->call, w->rival, texels, count, w->bytes, w->decoded))
        return;
    tile->decoded = w->rival || e->decoded ? w->decoded : NULL;
    mt_astc_search_tile(&w->search, count, w->rival);
    at = seek(e, first);
    for (int n = 0; n < count; n++, advance(e, &at))
        write_block(e, w, n, &at);
    mt_advance(e->call, (size_t)count);
}

static int workers_for(mt_call *call, const multum_texture *blocks) {
    const mt_format *format = mt_format_of(blocks->format);
    const size_t count = count_blocks(blocks);
    return (int)mt_min_size((size_t)mt_workers_for(call, count * ENCODE_COST * format->block_width *
                                                             format->block_height),
                            (count + FEWEST_BLOCKS - 1) / FEWEST_BLOCKS);
}

static bool start_worker(mt_astc_encoder *e, const multum_texture *largest, mt_block_goal goal,
                         worker *w) {
    const size_t texels = e->capacity * (size_t)e->tables.texels;
    if (!mt_astc_start_search(e->call, &e->tables, goal, e->capacity, &w->search) ||
        !(w->decoded = mt_allocate(e->call, 4 * texels + e->capacity * MT_ASTC_BLOCK_BYTES)))
        return false;
    w->bytes = (uint8_t *)(w->decoded + texels);
    return goal.effort != MULTUM_EFFORT_BEST ||
           mt_astc_open_rival(e->call, largest, goal, &w->rival);
}

mt_astc_encoder *mt_astc_open_encoder(mt_call *call, const multum_texture *largest,
                                      mt_block_goal goal) {
    const mt_format *format = mt_format_of(largest->format);
    const size_t count = (size_t)workers_for(call, largest);
    mt_astc_encoder *e = mt_allocate(call, sizeof *e + count * sizeof(worker));
    if (!e)
        return NULL;
    e->call = call, e->worker_count = (int)count;
    /* Progress is reported between tiles, and the best effort is slow. */
    e->capacity = mt_min_size((count_blocks(largest) + count - 1) / count,
                              goal.effort == MULTUM_EFFORT_BEST ? MOST_BLOCKS / 4 : MOST_BLOCKS);
    memset(e->workers, 0, count * sizeof(worker));
    mt_astc_make_tables(call->cpu, format->block_width, format->block_height, &e->tables);
    for (size_t i = 0; i < count; i++) {
        if (!start_worker(e, largest, goal, &e->workers[i])) {
            mt_astc_close_encoder(e);
            return NULL;
        }
    }
    return e;
}

void mt_astc_close_encoder(mt_astc_encoder *e) {
    for (int i = 0; e && i < e->worker_count; i++) {
        mt_astc_close_rival(e->workers[i].rival);
        mt_astc_end_search(e->call, &e->workers[i].search);
        mt_release(e->call, e->workers[i].decoded);
    }
    if (e)
        mt_release(e->call, e);
}

bool mt_astc_encode(mt_astc_encoder *e, const multum_texture *plain, const multum_texture *blocks,
                    const multum_texture *decoded) {
    const int workers = mt_clamp(workers_for(e->call, blocks), 1, mt_max(e->worker_count, 1));
    e->plain = plain, e->blocks = blocks, e->decoded = decoded,
    e->block_count = count_blocks(blocks);
    e->tile_count = mt_round_up((e->block_count + e->capacity - 1) / e->capacity, (size_t)workers);
    return mt_start_stage(e->call, "encode", e->block_count) &&
           mt_parallel_for(e->call, workers, (int)e->tile_count, encode_tile, e);
}
