/* Texels are moved as raw words, so colours are copied exactly, and alphas are compared as
 * integers, which orders floats rightly too. Only texels that keep their colour ever give it away,
 * so the order of the work does not matter. */
#include "mip/dilate_kernels.h"

#include "base/vector.h"

typedef struct layout {
    int words;
    int alpha_shift; /* within the last word */
    bool is_signed;
    int32_t ghost, faint, solid; /* the stored alphas 1/32, 1/8 and 1/4 */
    bool mends_faint;
} layout;

typedef struct texels {
    vfloat words[4];
} texels;

MT_INLINE vint alpha_of(layout l, texels t) {
    const vint last = (vint)t.words[l.words - 1];
    return l.is_signed ? last >> l.alpha_shift : (vint)((vuint)last >> l.alpha_shift);
}

MT_INLINE texels choose(layout l, vint mask, texels yes, texels no) {
    MT_UNROLL for (int w = 0; w < l.words; w++) no.words[w] =
        v_select(mask, yes.words[w], no.words[w]);
    return no;
}

MT_INLINE texels more_opaque(layout l, texels first, texels second) {
    if (l.words == 1) /* alpha is the top byte */
        return (texels){{(vfloat)v_max_uint((vuint)first.words[0], (vuint)second.words[0])}};
    return choose(l, alpha_of(l, second) > alpha_of(l, first), second, first);
}

MT_INLINE texels repeat_texel(layout l, const uint8_t *row, int x) {
    texels t = {0};
    MT_UNROLL for (int w = 0; w < l.words; w++) {
        int32_t word;
        memcpy(&word, row + (size_t)(x * l.words + w) * sizeof word, sizeof word);
        t.words[w] = (vfloat)v_splat_int(word);
    }
    return t;
}

/* Lanes outside the row get the texel just past its end. */
MT_INLINE texels load(layout l, const uint8_t *row, int x, int width, multum_wrap wrap) {
    const size_t size = (size_t)l.words * 4;
    texels t = {0};
    if (__builtin_expect(x >= 0 && x + MT_LANES <= width, 1)) {
        v_load_records(row + (size_t)x * size, l.words, t.words);
        return t;
    }
    if (x < 0 || x >= width)
        return repeat_texel(l, row, mt_wrap_index(x < 0 ? -1 : width, width, wrap));
    uint8_t padded[MT_LANES * 16];
    v_store_records(padded, l.words, repeat_texel(l, row, mt_wrap_index(width, width, wrap)).words);
    memcpy(padded, row + (size_t)x * size, (size_t)(width - x) * size);
    v_load_records(padded, l.words, t.words);
    return t;
}

MT_INLINE void store(layout l, texels t, uint8_t *row, int x, int width) {
    const size_t size = (size_t)l.words * 4;
    uint8_t padded[MT_LANES * 16];
    if (x + MT_LANES <= width) {
        v_store_records(row + (size_t)x * size, l.words, t.words);
    } else {
        v_store_records(padded, l.words, t.words);
        memcpy(row + (size_t)x * size, padded, (size_t)(width - x) * size);
    }
}

/* A vector of a row, and the most opaque of each texel and the two above and below it. */
typedef struct columns {
    texels own, best;
    vint any_hidden;
} columns;

MT_INLINE columns load_columns(layout l, uint8_t *const rows[3], int x, int width,
                               multum_wrap wrap) {
    const texels own = load(l, rows[1], x, width, wrap);
    const texels above = load(l, rows[0], x, width, wrap), below = load(l, rows[2], x, width, wrap);
    return (columns){own, more_opaque(l, own, more_opaque(l, above, below)),
                     (alpha_of(l, own) <= 0) | (alpha_of(l, above) <= 0) |
                         (alpha_of(l, below) <= 0)};
}

MT_INLINE vint any_around(vint before, vint here, vint after) {
    return here | (vint)v_left_neighbours((vfloat)before, (vfloat)here) |
           (vint)v_right_neighbours((vfloat)here, (vfloat)after);
}

MT_INLINE texels best_around(layout l, texels before, texels here, texels after) {
    MT_UNROLL for (int w = 0; w < l.words; w++) {
        before.words[w] = v_left_neighbours(before.words[w], here.words[w]);
        after.words[w] = v_right_neighbours(here.words[w], after.words[w]);
    }
    return more_opaque(l, here, more_opaque(l, before, after));
}

MT_INLINE texels with_alpha_of(layout l, texels color, texels alpha) {
    const int32_t color_bits = (int32_t)((1U << l.alpha_shift) - 1);
    const int last = l.words - 1;
    color.words[last] =
        (vfloat)(((vint)color.words[last] & color_bits) | ((vint)alpha.words[last] & ~color_bits));
    return color;
}

typedef struct row_job {
    uint8_t *rows[3];
    const uint8_t *parents;
    int width, parent_width;
    multum_wrap wrap;
    columns before, here;
} row_job;

MT_INLINE void spread_vector(layout l, row_job *job, int x) {
    const columns here = job->here,
                  after = load_columns(l, job->rows, x + MT_LANES, job->width, job->wrap);
    const vint alpha = alpha_of(l, here.own);
    const int32_t trusted = l.mends_faint ? l.faint : 1;
    if (v_any(alpha < trusted)) {
        const texels best = best_around(l, job->before.best, here.best, after.best);
        texels fill = here.own;
        if (job->parents) {
            fill = load(l, job->parents, x / 2, job->parent_width, MULTUM_WRAP_CLAMP);
            MT_UNROLL for (int w = 0; w < l.words; w++) fill.words[w] =
                v_zip_low(fill.words[w], fill.words[w]);
        }
        vint replaced = alpha <= 0;
        if (l.mends_faint)
            replaced |= ((alpha < l.faint) & (alpha_of(l, best) >= l.solid)) |
                        ((alpha < l.ghost) &
                         any_around(job->before.any_hidden, here.any_hidden, after.any_hidden));
        const texels result =
            choose(l, replaced, choose(l, alpha_of(l, best) >= trusted, best, fill), here.own);
        store(l, with_alpha_of(l, result, here.own), job->rows[1], x, job->width);
    }
    job->before = here, job->here = after;
}

MT_INLINE void spread_row_of(layout l, const mt_dilation *level, int y) {
    const mt_image image = level->image, parent = level->parent;
    row_job job = {.parents =
                       parent.data ? mt_row(&parent, mt_min(y / 2, parent.height - 1)) : NULL,
                   .width = image.width,
                   .parent_width = parent.width,
                   .wrap = level->wrap_u};
    MT_UNROLL for (int r = 0; r < 3; r++) job.rows[r] =
        mt_row(&image, mt_wrap_index(y - 1 + r, image.height, level->wrap_v));
    job.before = load_columns(l, job.rows, -1, job.width, job.wrap);
    job.here = load_columns(l, job.rows, 0, job.width, job.wrap);
    /* The first loop's bound lets the compiler drop the row's end from it. */
    int x = 0;
    for (; x + 2 * MT_LANES <= job.width; x += MT_LANES) {
        v_prefetch_span(job.rows[2] + (size_t)x * l.words * 4, image.pitch,
                        (size_t)MT_LANES * l.words * 4);
        spread_vector(l, &job, x);
    }
    for (; x < job.width; x += MT_LANES)
        spread_vector(l, &job, x);
}

MT_INLINE void spread_either_way(layout l, const mt_dilation *level, int y) {
    layout mending = l;
    mending.mends_faint = true;
    if (level->replace_faint)
        spread_row_of(mending, level, y);
    else
        spread_row_of(l, level, y);
}

static void dilate_row(const mt_dilation *level, int y) {
    switch (mt_format_of(level->image.format)->sample) {
    case MT_U8: spread_either_way((layout){1, 24, false, 8, 32, 64}, level, y); break;
    case MT_U16: spread_either_way((layout){2, 16, false, 0x800, 0x2000, 0x4000}, level, y); break;
    case MT_F16: spread_either_way((layout){2, 16, true, 0x2800, 0x3000, 0x3400}, level, y); break;
    case MT_F32:
        spread_either_way((layout){4, 0, true, 0x3D000000, 0x3E000000, 0x3E800000}, level, y);
        break;
    }
}

const struct mt_dilate_kernels MT_PER_ISA(mt_dilate_kernels) = {dilate_row};
