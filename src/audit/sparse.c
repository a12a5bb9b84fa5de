#include "audit/sparse.h"

#include "base/memory.h"
#include "codec/decode.h"

#include <limits.h>

/* The slot of a block that a lookup has missed. */
static const unsigned ASKED_FOR = UINT_MAX;

mt_sparse_level *mt_make_sparse(mt_call *call, const mt_image *blocks, bool srgb) {
    const mt_format *format = mt_format_of(blocks->format);
    const int columns = mt_ceil_div(blocks->width, format->block_width);
    const int rows = mt_ceil_div(blocks->height, format->block_height);
    const size_t size = (size_t)columns * (size_t)rows * sizeof(atomic_uint);
    mt_sparse_level *level = mt_allocate(call, sizeof *level);
    atomic_uint *slots = level ? mt_allocate(call, size) : NULL;
    if (!slots)
        return NULL;
    *level = (mt_sparse_level){
        .blocks = *blocks,
        .srgb = srgb,
        .block_width = format->block_width,
        .block_height = format->block_height,
        .columns = columns,
        .rows = rows,
        .texel_size = mt_format_of(mt_decoded_format(blocks->format))->block_size,
        .slots = memset(slots, 0, size),
    };
    return level;
}

const uint8_t *mt_sparse_texel(mt_sparse_level *level, int x, int y) {
    static const uint8_t black[sizeof(float[4])];
    const int width = level->block_width;
    const int height = level->block_height;
    atomic_uint *at = &level->slots[y / height * level->columns + x / width];
    const unsigned slot = atomic_load_explicit(at, memory_order_relaxed);
    if (slot && slot != ASKED_FOR)
        return mt_row(&level->decoded, (int)(slot - 1) * height + y % height) +
               (size_t)(x % width) * level->texel_size;
    atomic_store_explicit(at, ASKED_FOR, memory_order_relaxed);
    atomic_store_explicit(&level->lacks_blocks, true, memory_order_relaxed);
    return black;
}

bool mt_decode_wanted(mt_call *call, mt_sparse_level *level) {
    const size_t all = (size_t)level->columns * (size_t)level->rows;
    const size_t size = mt_format_of(level->blocks.format)->block_size;
    unsigned count = 0;
    for (size_t i = 0; i < all; i++)
        count += atomic_load_explicit(&level->slots[i], memory_order_relaxed) != 0;
    mt_image wanted = {.width = level->block_width,
                       .height = (int)count * level->block_height,
                       .format = level->blocks.format};
    if (!mt_allocate_image(call, &wanted))
        return false;
    count = 0;
    for (size_t i = 0; i < all; i++) {
        if (!atomic_load_explicit(&level->slots[i], memory_order_relaxed))
            continue;
        memcpy(wanted.data + count * size, level->blocks.data + i * size, size);
        atomic_store_explicit(&level->slots[i], ++count, memory_order_relaxed);
    }
    level->lacks_blocks = false;
    mt_release(call, level->decoded.data);
    const bool done = mt_decode_blocks(call, &wanted, level->srgb, &level->decoded);
    mt_release(call, wanted.data);
    return done;
}
