#include "mip/atlas/bitmap.h"

#include "base/memory.h"

#include <string.h>

bool mt_allocate_bitmap(mt_call *call, int width, int height, mt_bitmap *bitmap) {
    *bitmap = mt_bitmap_shape(width, height);
    bitmap->words = mt_allocate_zeroed(call, mt_bitmap_words(bitmap) * sizeof(uint64_t));
    return bitmap->words;
}

void mt_clear_bitmap(const mt_bitmap *bitmap) {
    memset(bitmap->words, 0, mt_bitmap_words(bitmap) * sizeof(uint64_t));
}

void mt_set_run(const mt_bitmap *bitmap, int left, int right, int y) {
    for (int x = left; x < right; x += 64)
        mt_set_bits(bitmap, x, y, mt_low_bits(mt_min(right - x, 64)));
}

int mt_find_bit(const mt_bitmap *bitmap, int left, int right, int y, bool value) {
    for (int x = left; x < right; x += 64) {
        const uint64_t bits = mt_bits_at(bitmap, x, y) ^ (value ? 0 : UINT64_MAX);
        if (bits)
            return mt_min(x + __builtin_ctzll(bits), right);
    }
    return right;
}

void mt_flip_bitmap(const mt_bitmap *bitmap) {
    for (int y = 0; y < bitmap->height / 2; y++) {
        uint64_t *top = mt_word_at(bitmap, 0, y);
        uint64_t *bottom = mt_word_at(bitmap, 0, bitmap->height - 1 - y);
        for (size_t i = 0; i < bitmap->stride; i++) {
            const uint64_t word = top[i];
            top[i] = bottom[i];
            bottom[i] = word;
        }
    }
}
