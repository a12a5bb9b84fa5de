#include "codec/astc/column.h"

#include "base/maths.h"

#include <string.h>

/* No row of a block is shorter: four texels of RGBA8. */
enum { CHUNK_SIZE = 16 };

static int texel_size_of(multum_format format) {
    return mt_format_of(mt_decoded_format(format))->block_size;
}

size_t mt_column_size(multum_format format, int block_count) {
    const mt_format *block = mt_format_of(format);
    return (size_t)block_count * block->block_width * block->block_height * texel_size_of(format);
}

/* Copies of a constant size, the last one overlapping, are far faster than a call to memcpy. */
static inline void copy_whole_row(uint8_t *to, const uint8_t *from, int size) {
    for (int at = 0; at < size - CHUNK_SIZE; at += CHUNK_SIZE)
        memcpy(to + at, from + at, CHUNK_SIZE);
    memcpy(to + size - CHUNK_SIZE, from + size - CHUNK_SIZE, CHUNK_SIZE);
}

static void read_partial_row(uint8_t *to, const uint8_t *from, int inside, int width,
                             int texel_size) {
    memcpy(to, from, (size_t)inside * texel_size);
    for (int x = inside; x < width; x++)
        memcpy(to + x * texel_size, from + (inside - 1) * texel_size, (size_t)texel_size);
}

void mt_read_column(multum_format format, const mt_batch *batch, void *column,
                    uint8_t (*extents)[2]) {
    const int width = mt_format_of(format)->block_width;
    const int height = mt_format_of(format)->block_height;
    const int texel_size = texel_size_of(format);
    const int row_size = width * texel_size;
    uint8_t *to = column;
    for (int i = 0; i < batch->span_count; i++) {
        const mt_span span = batch->spans[i];
        for (int n = 0; n < span.block_count; n++) {
            const int inside = mt_min(width, span.width - n * width);
            for (int y = 0; y < height; y++, to += row_size) {
                const uint8_t *from =
                    span.texels + mt_min(y, span.height - 1) * span.pitch + n * row_size;
                if (inside == width)
                    copy_whole_row(to, from, row_size);
                else
                    read_partial_row(to, from, inside, width, texel_size);
            }
            if (extents) {
                (*extents)[0] = (uint8_t)inside;
                (*extents)[1] = (uint8_t)span.height;
                extents++;
            }
        }
    }
}

void mt_write_column(multum_format format, const mt_batch *batch, mt_direction direction,
                     const void *column) {
    const int width = mt_format_of(format)->block_width;
    const int height = mt_format_of(format)->block_height;
    const int texel_size = texel_size_of(format);
    const int row_size = width * texel_size;
    const uint8_t *from = column;
    for (int i = 0; i < batch->span_count; i++) {
        const mt_span span = batch->spans[i];
        uint8_t *texels = direction == MT_DECODE ? span.texels : span.decoded;
        for (int n = 0; n < span.block_count; n++, from += height * row_size) {
            const int inside = mt_min(width, span.width - n * width);
            for (int y = 0; y < span.height; y++) {
                uint8_t *to = texels + y * span.pitch + n * row_size;
                if (inside == width)
                    copy_whole_row(to, from + y * row_size, row_size);
                else
                    memcpy(to, from + y * row_size, (size_t)inside * texel_size);
            }
        }
    }
}

void mt_read_column_blocks(const mt_batch *batch, uint8_t *blocks) {
    for (int i = 0; i < batch->span_count; i++) {
        const size_t size = (size_t)batch->spans[i].block_count * MT_ASTC_BLOCK_BYTES;
        memcpy(blocks, batch->spans[i].blocks, size);
        blocks += size;
    }
}

void mt_write_column_blocks(const mt_batch *batch, const uint8_t *blocks) {
    for (int i = 0; i < batch->span_count; i++) {
        const size_t size = (size_t)batch->spans[i].block_count * MT_ASTC_BLOCK_BYTES;
        memcpy(batch->spans[i].blocks, blocks, size);
        blocks += size;
    }
}
