/* One bit per texel. The lowest bit of a word is its leftmost texel. */
#ifndef MT_MIP_ATLAS_BITMAP_H
#define MT_MIP_ATLAS_BITMAP_H

#include "base/call.h"
#include "base/maths.h"

typedef struct mt_bitmap {
    uint64_t *words;
    size_t stride; /* words per row, with one to spare */
    int width, height;
} mt_bitmap;

/* Without words. */
static inline mt_bitmap mt_bitmap_shape(int width, int height) {
    return (mt_bitmap){NULL, (size_t)mt_ceil_div(width, 64) + 1, width, height};
}

static inline size_t mt_bitmap_words(const mt_bitmap *bitmap) {
    return bitmap->stride * (size_t)bitmap->height;
}

/* Cleared. */
bool mt_allocate_bitmap(mt_call *call, int width, int height, mt_bitmap *bitmap);

void mt_clear_bitmap(const mt_bitmap *bitmap);

/* Top to bottom. */
void mt_flip_bitmap(const mt_bitmap *bitmap);

void mt_set_run(const mt_bitmap *bitmap, int left, int right, int y);

/* The first x from `left` on whose bit is `value`, or else `right`. */
int mt_find_bit(const mt_bitmap *bitmap, int left, int right, int y, bool value);

static inline uint64_t *mt_word_at(const mt_bitmap *bitmap, int x, int y) {
    return bitmap->words + (size_t)y * bitmap->stride + (unsigned)x / 64;
}

/* The 64 bits from x on. */
static inline uint64_t mt_bits_at(const mt_bitmap *bitmap, int x, int y) {
    const uint64_t *word = mt_word_at(bitmap, x, y);
    return word[0] >> (x & 63) | word[1] << 1 << (63 - (x & 63));
}

static inline void mt_set_bits(const mt_bitmap *bitmap, int x, int y, uint64_t bits) {
    uint64_t *word = mt_word_at(bitmap, x, y);
    word[0] |= bits << (x & 63);
    word[1] |= bits >> 1 >> (63 - (x & 63));
}

/* From 1 to 64 of them. */
static inline uint64_t mt_low_bits(int count) {
    return UINT64_MAX >> ((64 - count) & 63);
}

/* Removes the first run of set bits, of which there must be one. Returns its length. */
static inline int mt_take_run(uint64_t *bits, int *start) {
    *start = __builtin_ctzll(*bits);
    const uint64_t past = *bits + (*bits & -*bits);
    *bits &= past;
    return (past ? __builtin_ctzll(past) : 64) - *start;
}

#endif
