/* Feeds a batch to the ASTC search (search.c), and packs the blocks that it finds.
 *
 * The tables of everything that a block of this size can be are built once, for the encoder. At the
 * best effort libastcenc encodes the batch first, where the build has it, and the search keeps each
 * of those "rival" blocks that it cannot beat. */
#include "codec/astc/encode.h"

#include "base/maths.h"
#include "base/memory.h"
#include "codec/astc/column.h"
#include "codec/astc/library.h"
#include "codec/astc/search.h"

#include <string.h>

/* Progress is reported between batches, so the slow best effort takes smaller ones. Decoding gains
 * nothing from large ones, and is faster if they stay in the cache. */
enum { BEST_BATCH_BLOCKS = 1024, DECODE_BATCH_BLOCKS = 128 };

/* One thread's state is an mt_astcenc_state, so that libastcenc's functions serve for decoding and
 * stopping. Its column also holds the search's results. The search and its memory follow. */
static size_t search_header_size(void) {
    return mt_round_up(sizeof(mt_astc_search), MT_CACHE_LINE);
}

static mt_astc_search *search_in(const multum_encoder *encoder, void *state) {
    return (mt_astc_search *)((uint8_t *)state + mt_astcenc_state_size(encoder));
}

static bool has_rivals(const multum_encoder *encoder) {
    return encoder->codes[MT_ENCODE] && encoder->goal.effort == MULTUM_EFFORT_BEST &&
           mt_astcenc_is_linked();
}

bool mt_astc_prepare(mt_call *call, multum_encoder *encoder) {
    encoder->codes[MT_DECODE] &= mt_astcenc_is_linked();
    if (!encoder->codes[MT_ENCODE]) {
        encoder->batch_blocks = mt_min(encoder->batch_blocks, DECODE_BATCH_BLOCKS);
        encoder->state_size = mt_astcenc_state_size(encoder);
        return true;
    }
    if (encoder->goal.effort == MULTUM_EFFORT_BEST)
        encoder->batch_blocks = mt_min(encoder->batch_blocks, BEST_BATCH_BLOCKS);
    mt_astc_tables *tables = mt_allocate(call, sizeof *tables);
    if (!tables)
        return false;
    const mt_format *format = mt_format_of(encoder->format);
    mt_astc_make_tables(encoder->cpu, format->block_width, format->block_height, tables);
    encoder->tables = tables;
    encoder->state_size = mt_astcenc_state_size(encoder) + search_header_size() +
                          mt_astc_search_size(tables, (size_t)encoder->batch_blocks);
    return true;
}

bool mt_astc_start(mt_call *call, const multum_encoder *encoder, void *state) {
    if (encoder->codes[MT_ENCODE]) {
        mt_astc_search *search = search_in(encoder, state);
        mt_astc_place_search(encoder->cpu, encoder->tables, encoder->goal,
                             (size_t)encoder->batch_blocks,
                             (uint8_t *)search + search_header_size(), search);
    }
    return mt_astcenc_open_state(call, encoder, has_rivals(encoder), state);
}

/* Moves each normal's x from red to red, green and blue, and its y from green to alpha. */
static void store_normals_as_grey_and_alpha(uint32_t *texels, int count) {
    for (int i = 0; i < count; i++)
        texels[i] = (texels[i] & 0xFF) * 0x010101 | (texels[i] & 0xFF00) << 16;
}

/* Puts the search's blocks in the column's `blocks`, over any rivals that they beat. The search has
 * put what they decode to in `decoded`, if that is not NULL, except for the solid ones. */
static void pack_blocks(const mt_astc_search *search, int count, uint8_t *blocks,
                        uint32_t *decoded) {
    const mt_astc_tile *tile = &search->tile;
    const int block_texels = tile->tables->texels;
    for (int n = 0; n < count; n++) {
        const uint32_t *texels = tile->texels + n * block_texels;
        const bool is_solid = search->channels[n] == 0;
        if (is_solid)
            mt_astc_pack_solid(texels[0], blocks + n * MT_ASTC_BLOCK_BYTES);
        else if (tile->best[n].candidate.partition_count)
            mt_astc_pack(tile->tables, &tile->best[n], blocks + n * MT_ASTC_BLOCK_BYTES);
        if (is_solid && decoded)
            memcpy(decoded + n * block_texels, texels, (size_t)block_texels * sizeof *texels);
    }
}

bool mt_astc_encode(mt_call *call, const multum_encoder *encoder, void *state,
                    const mt_batch *batch) {
    mt_astcenc_state *column = state;
    mt_astc_search *search = search_in(encoder, state);
    mt_astc_tile *tile = &search->tile;
    const int count = batch->block_count;
    const bool rivals = has_rivals(encoder);
    const bool wants_decoded = mt_wants_decoded(batch);
    mt_read_column(encoder->format, batch, tile->texels, tile->extents);
    if (encoder->goal.rebuilds_z)
        store_normals_as_grey_and_alpha(tile->texels, count * tile->tables->texels);
    if (rivals && !mt_astcenc_encode_column(call, encoder, column, tile->texels, count, true))
        return false;
    tile->decoded = rivals || wants_decoded ? column->texels : NULL;
    mt_astc_search_tile(search, count, rivals);
    pack_blocks(search, count, column->blocks, wants_decoded ? column->texels : NULL);
    mt_write_column_blocks(batch, column->blocks);
    if (wants_decoded)
        mt_write_column(encoder->format, batch, MT_ENCODE, column->texels);
    return true;
}
