/* Texels are moved as raw words, so colours are copied exactly, and alphas are compared as
 * integers, which orders floats rightly too. Only texels that keep their colour ever give it away,
 * so the order of the work does not matter. */
#include "mip/spread_kernels.h"

#include "base/vector.h"

typedef struct layout {
    int words;
    int alpha_shift; /* within the last word */
    bool is_signed;
    int32_t eighth, quarter; /* stored alphas */
} layout;

typedef struct texels {
    vfloat words[4];
    vint alpha;
} texels;

static void copy_wrapped(uint8_t *to, const uint8_t *row, int x, int width, multum_wrap wrap,
                         size_t size) {
    for (int lane = 0; lane < MT_LANES; lane++)
        memcpy(to + (size_t)lane * size, row + (size_t)mt_wrap_index(x + lane, width, wrap) * size,
               size);
}

MT_INLINE texels load(layout l, const uint8_t *row, int x, int width, multum_wrap wrap,
                      bool inside) {
    const size_t size = (size_t)l.words * 4;
    uint8_t wrapped[MT_LANES * 16];
    texels t;
    if (!inside)
        copy_wrapped(wrapped, row, x, width, wrap, size);
    v_load_records(inside ? row + (size_t)x * size : wrapped, l.words, t.words);
    const vint last = (vint)t.words[l.words - 1];
    t.alpha = l.is_signed ? last >> l.alpha_shift : (vint)((vuint)last >> l.alpha_shift);
    return t;
}

MT_INLINE void take(layout l, vint mask, const texels *from, texels *to) {
    MT_UNROLL for (int w = 0; w < l.words; w++) to->words[w] =
        v_select(mask, from->words[w], to->words[w]);
    to->alpha = v_select_int(mask, from->alpha, to->alpha);
}

/* The texels of the parent level above MT_LANES texels from an even x. */
MT_INLINE texels load_parents(layout l, const mt_image *parent, int x, int y) {
    const uint8_t *row = mt_row(parent, mt_min(y / 2, parent->height - 1));
    texels t =
        load(l, row, x / 2, parent->width, MULTUM_WRAP_CLAMP, x / 2 + MT_LANES <= parent->width);
    MT_UNROLL for (int w = 0; w < l.words; w++) t.words[w] = v_zip_low(t.words[w], t.words[w]);
    return t;
}

MT_INLINE void spread_vector(layout l, const mt_spread_level *level, uint8_t *const rows[3], int x,
                             int y, bool inside) {
    const int width = level->image.width;
    texels own = load(l, rows[1], x, width, level->wrap_u, x + MT_LANES <= width);
    const int32_t trusted = level->mend_faint ? l.eighth : 1;
    if (!v_any(own.alpha < trusted))
        return;

    /* Sides come before corners, and so win ties. */
    static const int neighbours[8][2] = {{-1, 1}, {1, 1}, {0, 0},  {0, 2},
                                         {-1, 0}, {1, 0}, {-1, 2}, {1, 2}};
    texels best = own;
    MT_UNROLL for (int n = 0; n < 8; n++) {
        const texels other =
            load(l, rows[neighbours[n][1]], x + neighbours[n][0], width, level->wrap_u, inside);
        take(l, other.alpha > best.alpha, &other, &best);
    }
    const vint hidden = own.alpha <= 0;
    vint from_neighbour = hidden & (best.alpha >= trusted);
    if (level->mend_faint)
        from_neighbour |= (own.alpha < trusted) & (best.alpha >= l.quarter);

    texels result = own;
    if (level->parent.data) {
        const texels parents = load_parents(l, &level->parent, x, y);
        take(l, hidden, &parents, &result);
    }
    take(l, from_neighbour, &best, &result);
    const int32_t color_bits = (int32_t)((1U << l.alpha_shift) - 1);
    const int last = l.words - 1;
    result.words[last] =
        (vfloat)(((vint)result.words[last] & color_bits) | ((vint)own.words[last] & ~color_bits));

    const size_t size = (size_t)l.words * 4;
    if (x + MT_LANES <= width) {
        v_store_records(rows[1] + (size_t)x * size, l.words, result.words);
    } else {
        uint8_t whole[MT_LANES * 16];
        v_store_records(whole, l.words, result.words);
        memcpy(rows[1] + (size_t)x * size, whole, (size_t)(width - x) * size);
    }
}

MT_INLINE void spread_row_of(layout l, const mt_spread_level *given, int y) {
    const mt_spread_level level = *given;
    uint8_t *rows[3];
    for (int r = 0; r < 3; r++)
        rows[r] = mt_row(&level.image, mt_wrap_index(y - 1 + r, level.image.height, level.wrap_v));
    for (int x = 0; x < level.image.width; x += MT_LANES) {
        if (x > 0 && x + MT_LANES < level.image.width)
            spread_vector(l, &level, rows, x, y, true);
        else
            spread_vector(l, &level, rows, x, y, false);
    }
}

static void spread_row(const mt_spread_level *level, int y) {
    switch (mt_format_of(level->image.format)->sample) {
    case MT_U8: spread_row_of((layout){1, 24, false, 32, 64}, level, y); break;
    case MT_U16: spread_row_of((layout){2, 16, false, 0x2000, 0x4000}, level, y); break;
    case MT_F16: spread_row_of((layout){2, 16, true, 0x3000, 0x3400}, level, y); break;
    case MT_F32: spread_row_of((layout){4, 0, true, 0x3E000000, 0x3E800000}, level, y); break;
    }
}

const struct mt_spread_kernels MT_PER_ISA(mt_spread_kernels) = {spread_row};
