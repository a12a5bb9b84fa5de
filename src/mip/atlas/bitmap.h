/* Masks of one bit per texel, which are read and written 64 texels at a time. The lowest bit of a
 * word is its leftmost texel. A run is a sequence of set bits in one row. */
#ifndef MT_MIP_ATLAS_BITMAP_H
#define MT_MIP_ATLAS_BITMAP_H

#include "base/call.h"
#include "base/maths.h"

typedef struct mt_bitmap {
    uint64_t *words; /* NULL for a bitmap that is absent */
    size_t stride;   /* words per row; the last is spare, so that 64 bits can be read at any x */
    int width, height;
} mt_bitmap;

/* The layout of a bitmap of this size, with no memory yet. */
static inline mt_bitmap mt_bitmap_shape(int width, int height) {
    return (mt_bitmap){
        .stride = (size_t)mt_ceil_div(width, 64) + 1, .width = width, .height = height};
}

static inline size_t mt_bitmap_words(const mt_bitmap *bitmap) {
    return bitmap->stride * (size_t)bitmap->height;
}

/* Every bit of the new bitmap is clear. */
bool mt_allocate_bitmap(mt_call *call, int width, int height, mt_bitmap *bitmap);

void mt_clear_bitmap(const mt_bitmap *bitmap);

/* Reverses the order of the rows. */
void mt_flip_bitmap(const mt_bitmap *bitmap);

/* Sets the bits of row y from `left` up to, but not including, `right`. */
void mt_set_run(const mt_bitmap *bitmap, int left, int right, int y);

/* Returns the first x from `left` on whose bit is `value`, or `right` if none before it is. */
int mt_find_bit(const mt_bitmap *bitmap, int left, int right, int y, bool value);

/* The word that holds texel (x, y). */
static inline uint64_t *mt_word_at(const mt_bitmap *bitmap, int x, int y) {
    return bitmap->words + (size_t)y * bitmap->stride + (unsigned)x / 64;
}

/* The 64 bits from (x, y) rightwards. The shift is split because one of 64 is undefined. */
static inline uint64_t mt_bits_at(const mt_bitmap *bitmap, int x, int y) {
    const uint64_t *word = mt_word_at(bitmap, x, y);
    return word[0] >> (x & 63) | word[1] << 1 << (63 - (x & 63));
}

/* ORs `bits` into the 64 bits from (x, y) rightwards. */
static inline void mt_set_bits(const mt_bitmap *bitmap, int x, int y, uint64_t bits) {
    uint64_t *word = mt_word_at(bitmap, x, y);
    word[0] |= bits << (x & 63);
    word[1] |= bits >> 1 >> (63 - (x & 63));
}

/* A word whose lowest `count` bits are set. `count` is from 1 to 64. */
static inline uint64_t mt_low_bits(int count) {
    return UINT64_MAX >> ((64 - count) & 63);
}

/* Clears the lowest run of `bits`, which must have one, and returns its length. */
static inline int mt_take_run(uint64_t *bits, int *start) {
    *start = __builtin_ctzll(*bits);
    /* Adding the lowest set bit carries through the run, and sets the bit just past it. */
    const uint64_t carried = *bits + (*bits & -*bits);
    *bits &= carried;
    return (carried ? __builtin_ctzll(carried) : 64) - *start;
}

#endif
