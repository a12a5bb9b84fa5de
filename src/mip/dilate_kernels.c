/* Dilates one row, a vector of texels at a time.
 *
 * The most opaque of a texel's 3x3 neighbourhood is found in two steps: within each column of
 * three, and then among three columns. Texels are moved as raw 32-bit words, so colours are copied
 * exactly, and alphas are compared as integers, which orders floats rightly too. Only texels that
 * keep their colour ever give it away, so the order of the work does not matter. */
#include "mip/dilate_kernels.h"

#include "base/vector.h"

/* How texels are stored and judged. It is a constant wherever it is inlined. */
typedef struct texel_format {
    int words;
    int alpha_shift; /* within the last word */
    bool is_signed;
    int32_t very_faint, faint, strong; /* the stored alphas 1/32, 1/8 and 1/4 */
    bool replaces_faint;
} texel_format;

/* One texel in each lane. */
typedef struct texel_vector {
    vfloat words[4];
} texel_vector;

enum { WORD_SIZE = 4, MAX_TEXEL_SIZE = 4 * WORD_SIZE };

MT_INLINE size_t texel_size(texel_format format) {
    return (size_t)format.words * WORD_SIZE;
}

MT_INLINE vint alpha_of(texel_format format, texel_vector texels) {
    const vint last = (vint)texels.words[format.words - 1];
    return format.is_signed ? last >> format.alpha_shift
                            : (vint)((vuint)last >> format.alpha_shift);
}

MT_INLINE texel_vector with_alpha_of(texel_format format, texel_vector color, texel_vector alpha) {
    const int32_t color_bits = (int32_t)((1U << format.alpha_shift) - 1);
    const int last = format.words - 1;
    color.words[last] =
        (vfloat)(((vint)color.words[last] & color_bits) | ((vint)alpha.words[last] & ~color_bits));
    return color;
}

MT_INLINE texel_vector select_texels(texel_format format, vint mask, texel_vector yes,
                                     texel_vector no) {
    MT_UNROLL for (int i = 0; i < format.words; i++) {
        no.words[i] = v_select(mask, yes.words[i], no.words[i]);
    }
    return no;
}

MT_INLINE texel_vector more_opaque(texel_format format, texel_vector first, texel_vector second) {
    if (format.words == 1) /* alpha is the top byte */
        return (texel_vector){{(vfloat)v_max_uint((vuint)first.words[0], (vuint)second.words[0])}};
    return select_texels(format, alpha_of(format, second) > alpha_of(format, first), second, first);
}

MT_INLINE texel_vector splat_texel(texel_format format, const uint8_t *row, int x) {
    texel_vector texels = {0};
    MT_UNROLL for (int i = 0; i < format.words; i++) {
        int32_t word;
        memcpy(&word, row + (size_t)(x * format.words + i) * sizeof word, sizeof word);
        texels.words[i] = (vfloat)v_splat_int(word);
    }
    return texels;
}

/* Lanes outside the row get the texel that wrapping puts just past its end. */
MT_INLINE texel_vector load_texels(texel_format format, const uint8_t *row, int x, int width,
                                   multum_wrap wrap) {
    const size_t size = texel_size(format);
    texel_vector texels = {0};
    if (__builtin_expect(x >= 0 && x + MT_LANES <= width, 1)) {
        v_load_records(row + (size_t)x * size, format.words, texels.words);
        return texels;
    }
    const texel_vector outside =
        splat_texel(format, row, mt_wrap_index(x < 0 ? -1 : width, width, wrap));
    if (x < 0 || x >= width)
        return outside;
    uint8_t padded[MT_LANES * MAX_TEXEL_SIZE];
    v_store_records(padded, format.words, outside.words);
    memcpy(padded, row + (size_t)x * size, (size_t)(width - x) * size);
    v_load_records(padded, format.words, texels.words);
    return texels;
}

MT_INLINE void store_texels(texel_format format, texel_vector texels, uint8_t *row, int x,
                            int width) {
    const size_t size = texel_size(format);
    uint8_t padded[MT_LANES * MAX_TEXEL_SIZE];
    if (x + MT_LANES <= width) {
        v_store_records(row + (size_t)x * size, format.words, texels.words);
    } else {
        v_store_records(padded, format.words, texels.words);
        memcpy(row + (size_t)x * size, padded, (size_t)(width - x) * size);
    }
}

/* In each lane, a column of three texels: one of the row, and those above and below it. */
typedef struct texel_columns {
    texel_vector middle, most_opaque;
    vint any_hidden;
} texel_columns;

typedef struct row_job {
    uint8_t *rows[3]; /* above, the row itself, and below */
    const uint8_t *parent_row;
    int width, parent_width;
    multum_wrap wrap;
    texel_columns before, here; /* the previous vector and the one to dilate next */
} row_job;

MT_INLINE texel_columns load_columns(texel_format format, const row_job *job, int x) {
    const texel_vector middle = load_texels(format, job->rows[1], x, job->width, job->wrap);
    const texel_vector above = load_texels(format, job->rows[0], x, job->width, job->wrap);
    const texel_vector below = load_texels(format, job->rows[2], x, job->width, job->wrap);
    return (texel_columns){
        .middle = middle,
        .most_opaque = more_opaque(format, middle, more_opaque(format, above, below)),
        .any_hidden = (alpha_of(format, middle) <= 0) | (alpha_of(format, above) <= 0) |
                      (alpha_of(format, below) <= 0),
    };
}

/* These two combine each lane of `here` with its left and right neighbours. */

MT_INLINE vint any_of_three(vint before, vint here, vint after) {
    return here | (vint)v_left_neighbours((vfloat)before, (vfloat)here) |
           (vint)v_right_neighbours((vfloat)here, (vfloat)after);
}

MT_INLINE texel_vector most_opaque_of_three(texel_format format, texel_vector before,
                                            texel_vector here, texel_vector after) {
    MT_UNROLL for (int i = 0; i < format.words; i++) {
        before.words[i] = v_left_neighbours(before.words[i], here.words[i]);
        after.words[i] = v_right_neighbours(here.words[i], after.words[i]);
    }
    return more_opaque(format, here, more_opaque(format, before, after));
}

/* The texel of the next level that lies over each of those from x on. */
MT_INLINE texel_vector load_parents(texel_format format, const row_job *job, int x) {
    texel_vector parents =
        load_texels(format, job->parent_row, x / 2, job->parent_width, MULTUM_WRAP_CLAMP);
    MT_UNROLL for (int i = 0; i < format.words; i++) {
        parents.words[i] = v_zip_low(parents.words[i], parents.words[i]);
    }
    return parents;
}

MT_INLINE void dilate_vector(texel_format format, row_job *job, int x) {
    const texel_columns here = job->here;
    const texel_columns after = load_columns(format, job, x + MT_LANES);
    const vint alpha = alpha_of(format, here.middle);
    /* A texel with this much alpha keeps its colour, and may give it to others. */
    const int32_t donor_alpha = format.replaces_faint ? format.faint : 1;
    if (v_any(alpha < donor_alpha)) {
        const texel_vector neighbour = most_opaque_of_three(format, job->before.most_opaque,
                                                            here.most_opaque, after.most_opaque);
        const texel_vector fallback = job->parent_row ? load_parents(format, job, x) : here.middle;
        vint replaced = alpha <= 0;
        if (format.replaces_faint) {
            const vint beside_strong = alpha_of(format, neighbour) >= format.strong;
            const vint beside_hidden =
                any_of_three(job->before.any_hidden, here.any_hidden, after.any_hidden);
            replaced |= ((alpha < format.faint) & beside_strong) |
                        ((alpha < format.very_faint) & beside_hidden);
        }
        const texel_vector donor =
            select_texels(format, alpha_of(format, neighbour) >= donor_alpha, neighbour, fallback);
        const texel_vector color = select_texels(format, replaced, donor, here.middle);
        store_texels(format, with_alpha_of(format, color, here.middle), job->rows[1], x,
                     job->width);
    }
    job->before = here;
    job->here = after;
}

MT_INLINE void dilate_vectors(texel_format format, const mt_dilation *level, int y) {
    const mt_image image = level->image;
    const mt_image parent = level->parent;
    row_job job = {
        .parent_row = parent.data ? mt_row(&parent, mt_min(y / 2, parent.height - 1)) : NULL,
        .width = image.width,
        .parent_width = parent.width,
        .wrap = level->wrap_u,
    };
    MT_UNROLL for (int i = 0; i < 3; i++) {
        job.rows[i] = mt_row(&image, mt_wrap_index(y - 1 + i, image.height, level->wrap_v));
    }
    job.before = load_columns(format, &job, -1);
    job.here = load_columns(format, &job, 0);
    /* The first loop's bound lets the compiler drop the tests for the row's end from it. */
    int x = 0;
    for (; x + 2 * MT_LANES <= job.width; x += MT_LANES) {
        v_prefetch_span(job.rows[2] + (size_t)x * texel_size(format), image.pitch,
                        MT_LANES * texel_size(format));
        dilate_vector(format, &job, x);
    }
    for (; x < job.width; x += MT_LANES)
        dilate_vector(format, &job, x);
}

/* Each branch inlines a copy of the loop in which `replaces_faint` is a constant. */
MT_INLINE void dilate_row_of(texel_format format, const mt_dilation *level, int y) {
    if (level->replace_faint) {
        format.replaces_faint = true;
        dilate_vectors(format, level, y);
    } else {
        dilate_vectors(format, level, y);
    }
}

static void dilate_row(const mt_dilation *level, int y) {
    /* clang-format off */
    /*                            words, shift, signed, 1/32,       1/8,        1/4 */
    const texel_format rgba8   = {1,     24,    false,  8,          32,         64};
    const texel_format rgba16  = {2,     16,    false,  0x800,      0x2000,     0x4000};
    const texel_format rgba16f = {2,     16,    true,   0x2800,     0x3000,     0x3400};
    const texel_format rgba32f = {4,     0,     true,   0x3D000000, 0x3E000000, 0x3E800000};
    /* clang-format on */
    switch (mt_format_of(level->image.format)->sample) {
    case MT_U8: dilate_row_of(rgba8, level, y); break;
    case MT_U16: dilate_row_of(rgba16, level, y); break;
    case MT_F16: dilate_row_of(rgba16f, level, y); break;
    case MT_F32: dilate_row_of(rgba32f, level, y); break;
    }
}

const struct mt_dilate_kernels MT_PER_ISA(mt_dilate_kernels) = {.dilate_row = dilate_row};
