/* Coverage is drawn as areas, not samples: each cell is cut into 4x4 pieces, on which the blend of
 * two bilinear levels is nearly a plane. So it is smooth in the heights and has slopes, however
 * thin a wire is. Only cells near an outline are drawn, one in each lane. */
#include "mip/coverage/kernels.h"

#include "texture/texels.h"

enum { BLENDS = MT_COVERAGE_BLENDS, CUTS = 4 };

/* A piece that is flat to within an 8-bit step has no useful slope beyond this. */
#define MOST_SLOPE 200.0F

typedef mt_coverage_tile tile;

MT_INLINE void load_channel(mt_coding coding, const uint8_t *texels, int channel, size_t count,
                            ptrdiff_t ahead, float offset, float *to) {
    const size_t size = mt_texel_size(coding);
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        vfloat samples[4];
        v_prefetch_span(texels + x * size, ahead, MT_LANES * size);
        mt_load_samples(coding, texels + x * size, samples);
        vfloat value = samples[0];
        MT_UNROLL for (int c = 1; c < coding.channels; c++) value =
            c == channel ? samples[c] : value;
        v_store(to + x, v_clamp(value * (1 / mt_sample_one(coding.sample)), 0, 1) - offset);
    }
}

static void load(mt_channel from, int x, int y, int count, float offset, float *to) {
    mt_coding coding = mt_raw_coding(from.image->format);
    const uint8_t *texels = mt_texel(from.image, x, y);
    const ptrdiff_t ahead = MT_COVERAGE_ROWS_AHEAD * from.image->pitch;
    mt_short_row padded;
    if (count < MT_LANES) {
        texels = mt_pad_row(&padded, texels, (size_t)count * mt_texel_size(coding),
                            MT_LANES * mt_texel_size(coding));
        count = MT_LANES;
    }
    MT_SPECIALISE(coding,
                  load_channel(coding, texels, from.index, (size_t)count, ahead, offset, to));
}

static void list_cells(tile *t) {
    mt_coverage_cell *next = t->cells;
    for (int y = 0; y <= t->y.size; y++) {
        MT_EACH_VECTOR(at, t) {
            const float *top = t->target + y * t->stride + at, *bottom = top + t->stride;
            const vfloat sum = v_load(top) + v_load(top + 1) + v_load(bottom) + v_load(bottom + 1);
            const vint mixed = (sum > 0) & (sum < 4) & (v_lane_numbers() + at <= t->x.size);
            for (unsigned lanes = v_mask_bits(mixed); lanes; lanes &= lanes - 1)
                *next++ = (mt_coverage_cell){(uint16_t)(at + __builtin_ctz(lanes)), (uint16_t)y};
        }
    }
    t->cell_count = (int)(next - t->cells);
    memset(next, 0, MT_LANES * sizeof *next);
}

/* Values at a cell's corners, by row and column. */
typedef struct corners {
    vfloat at[2][2];
} corners;

/* Heights at the corners of its pieces. */
typedef struct grid {
    vfloat at[CUTS + 1][CUTS + 1];
} grid;

/* Each lane's four floats from `index` on. */
MT_INLINE void gather(const float *plane, vint index, vfloat values[4]) {
    const uint64_t start = (uintptr_t)plane;
    const vaddress addresses = v_offset_addresses(
        v_make_addresses(v_splat_int((int32_t)start), v_splat_int((int32_t)(start >> 32))), index,
        sizeof *plane);
    vfloat quarters[4];
    MT_UNROLL for (int i = 0; i < 4; i++) quarters[i] = v_load_quarters(&addresses, NULL, i, 0);
    v_transpose_quarters(quarters, values);
}

MT_INLINE corners gather_corners(const tile *t, const float *plane, vint index) {
    vfloat top[4], bottom[4];
    gather(plane, index, top), gather(plane + t->stride, index, bottom);
    return (corners){{{top[0], top[1]}, {bottom[0], bottom[1]}}};
}

/* Adds the blends' values to the texels at the cells' corners, one cell after another. */
static void scatter(const tile *t, const corners blends[BLENDS], const vint *index, int count,
                    float *plane) {
    const ptrdiff_t stride = t->stride;
    vfloat quarters[4][BLENDS];
    MT_UNROLL for (int corner = 0; corner < 4; corner++) {
        vfloat values[BLENDS];
        MT_UNROLL for (int i = 0; i < BLENDS; i++) values[i] = blends[i].at[corner / 2][corner % 2];
        v_transpose_quarters(values, quarters[corner]);
    }
    MT_UNROLL for (int lane = 0; lane < MT_LANES; lane++) {
        if (lane == count)
            break;
        float *first = plane + (ptrdiff_t)(*index)[lane] * BLENDS;
        MT_UNROLL for (int corner = 0; corner < 4; corner++) {
            float *texel = first + (corner / 2 * stride + corner % 2) * BLENDS;
            vquad sum, part;
            memcpy(&sum, texel, sizeof sum);
            memcpy(&part, (const vquad *)&quarters[corner][lane % 4] + lane / 4, sizeof part);
            sum += part;
            memcpy(texel, &sum, sizeof sum);
        }
    }
}

/* Along one axis, a cell is cut at its middle and at the finer level's two texel centres, where a
 * blend has its creases. After an even side those are at 1/4 and 3/4. */
typedef struct cuts {
    vint first;          /* the place of the four finer texels that the cell touches */
    vfloat past[3];      /* how far its start, middle and end are past the first three of those */
    vfloat at[CUTS + 1]; /* 0 to 1 */
    vfloat widths[CUTS]; /* of the pieces; 1 on average */
} cuts;

MT_INLINE void plan_cuts(const mt_coverage_span *span, vint place, bool even, cuts *plan) {
    const float slip = even ? 0 : span->slip, finer_step = 1 / (2 + slip);
    const vfloat half = v_splat(0.5F),
                 start = even ? half : half + (v_to_float(place + span->start) - half) * slip;
    const vint late = start >= 1;
    const vfloat past = start - v_keep(late, v_splat(1));
    plan->first = place * 2 - late;
    MT_UNROLL for (int i = 0; i < 3; i++) {
        plan->past[i] = even ? half : v_min(past + slip * 0.5F * (float)i, v_splat(1));
        plan->at[2 * i] = half * (float)i;
    }
    plan->at[1] = even ? v_splat(0.25F) : (1.0F - past) * finer_step;
    plan->at[3] = even ? v_splat(0.75F) : v_max((2.0F - past) * finer_step, half);
    MT_UNROLL for (int i = 0; i < CUTS; i++) plan->widths[i] =
        (plan->at[i + 1] - plan->at[i]) * (float)CUTS;
}

/* A vector of cells, as every blend needs them. */
typedef struct cells {
    cuts across, down;
    corners target;
    grid finer, own;
} cells;

MT_INLINE vfloat finer_at_cut(const cuts *plan, const vfloat texels[4], int cut) {
    const vfloat before = texels[cut / 2], after = texels[cut / 2 + 1];
    return cut % 2 ? after : before + (after - before) * plan->past[cut / 2];
}

MT_INLINE void cut_finer(const tile *t, cells *c) {
    const vint index = c->down.first * (int)(2 * t->stride) + c->across.first;
    vfloat columns[CUTS + 1][4];
    MT_UNROLL for (int row = 0; row < 4; row++) {
        vfloat texels[4];
        gather(t->finer + 2 * t->stride * row, index, texels);
        MT_UNROLL for (int i = 0; i <= CUTS; i++) columns[i][row] =
            finer_at_cut(&c->across, texels, i);
    }
    MT_UNROLL for (int i = 0; i <= CUTS; i++) {
        MT_UNROLL for (int row = 0; row <= CUTS; row++) c->finer.at[row][i] =
            finer_at_cut(&c->down, columns[i], row);
    }
}

MT_INLINE vfloat own_at_cut(const cuts *plan, vfloat first, vfloat last, int cut) {
    return cut == 0 ? first : cut == CUTS ? last : first + (last - first) * plan->at[cut];
}

MT_INLINE void cut_own(corners heights, cells *c) {
    MT_UNROLL for (int row = 0; row <= CUTS; row++) {
        const vfloat left = own_at_cut(&c->down, heights.at[0][0], heights.at[1][0], row),
                     right = own_at_cut(&c->down, heights.at[0][1], heights.at[1][1], row);
        MT_UNROLL for (int i = 0; i <= CUTS; i++) c->own.at[row][i] =
            own_at_cut(&c->across, left, right, i);
    }
}

/* The share of a piece that passes, less a half, from two corners at `top` and two at `bottom`. Its
 * heights are taken to spread evenly over the length of their gradient, which gives them the right
 * variance. `slope` is how the share grows as one of them rises. */
MT_INLINE vfloat draw_piece(const vfloat *top, const vfloat *bottom, vfloat *slope) {
    const vfloat sum = (top[0] + top[1]) + (bottom[0] + bottom[1]);
    const vfloat falling = v_abs(top[0] - bottom[1]), rising = v_abs(top[1] - bottom[0]);
    /* That length is about 0.69 of the steeper diagonal and 0.31 of the other. */
    const vfloat density = (0.25F / 0.69F) / (v_max(falling, rising) +
                                              v_min(falling, rising) * (0.31F / 0.69F) + 0x1p-30F);
    const vfloat share = sum * density, clamped = v_clamp(share, -0.5F, 0.5F);
    *slope = v_keep(share == clamped, v_min(density, v_splat(MOST_SLOPE / 4)));
    return clamped;
}

/* Gives a row of pieces' slopes to the cell's corners, as bilinear filtering weights them. */
MT_INLINE void share_slopes(const vfloat slopes[CUTS], int row, corners *sums) {
    const vfloat both = slopes[0] + slopes[1] + slopes[2] + slopes[3],
                 lean = (slopes[3] - slopes[0]) * 0.75F + (slopes[2] - slopes[1]) * 0.25F;
    const float down = ((float)row + 0.5F) / CUTS, piece = 2.0F / (CUTS * CUTS);
    MT_UNROLL for (int i = 0; i < 2; i++) {
        const vfloat side = i ? both + lean : both - lean;
        MT_UNROLL for (int k = 0; k < 2; k++) {
            const vfloat share = side * ((k ? down : 1 - down) * piece);
            sums->at[k][i] = row ? sums->at[k][i] + share : share;
        }
    }
}

typedef enum mixture { FINER_ALONE, BOTH, OWN_ALONE } mixture;

/* Only a height's sign counts, so a blend is this level plus `ratio` times the finer one. Each
 * corner gets what its quarter of the cell lacks. */
MT_INLINE void draw_blend(const cells *c, mixture mix, float ratio, corners *lacks,
                          corners *slopes) {
    vfloat lines[2][CUTS + 1];
    corners areas = {0}, slope_sums = {0};
    MT_UNROLL for (int line = 0; line <= CUTS; line++) {
        const vfloat *own = c->own.at[line], *finer = c->finer.at[line];
        MT_UNROLL for (int i = 0; i <= CUTS; i++) lines[line % 2][i] =
            mix == BOTH ? own[i] + finer[i] * ratio : (mix == OWN_ALONE ? own : finer)[i];
        if (line == 0)
            continue;
        const int row = line - 1;
        vfloat piece_slopes[CUTS];
        MT_UNROLL for (int i = 0; i < CUTS; i++) {
            const vfloat size = c->across.widths[i] * c->down.widths[row];
            const vfloat area =
                draw_piece(&lines[row % 2][i], &lines[line % 2][i], &piece_slopes[i]) * size;
            vfloat *quarter = &areas.at[row / 2][i / 2];
            *quarter = row % 2 || i % 2 ? *quarter + area : area;
            piece_slopes[i] *= size;
        }
        share_slopes(piece_slopes, row, &slope_sums);
    }
    MT_UNROLL for (int i = 0; i < 4; i++) lacks->at[i / 2][i % 2] =
        (c->target.at[i / 2][i % 2] - 0.5F) * 0.25F -
        areas.at[i / 2][i % 2] * (1.0F / (CUTS * CUTS));
    if (mix != FINER_ALONE)
        *slopes = slope_sums;
}

/* With no blends, draws the finer level alone. */
MT_INLINE void draw_cells(const tile *t, int blends, bool even) {
    static const float ratios[BLENDS - 1] = {4, 1, 0.25F}; /* 0.2, 0.5 and 0.8 of a level on */
    corners lacks[BLENDS] = {0}, slopes[BLENDS] = {0};
    for (int first = 0; first < t->cell_count; first += MT_LANES) {
        const vint places = (vint)v_load(t->cells + first), x = places & 0xFFFF, y = places >> 16;
        const vint index = y * (int)t->stride + x;
        const int count = t->cell_count - first;
        cells c;
        plan_cuts(&t->x, x, even, &c.across), plan_cuts(&t->y, y, even, &c.down);
        c.target = gather_corners(t, t->target, index);
        cut_finer(t, &c);
        if (blends) {
            cut_own(gather_corners(t, t->rounded, index), &c);
            for (int i = 1; i < blends; i++)
                draw_blend(&c, BOTH, blends == 2 ? 1 : ratios[i - 1], &lacks[i - 1],
                           &slopes[i - 1]);
            draw_blend(&c, OWN_ALONE, 0, &lacks[blends - 1], &slopes[blends - 1]);
            scatter(t, slopes, &index, count, t->slopes);
        } else {
            draw_blend(&c, FINER_ALONE, 0, &lacks[0], NULL);
        }
        scatter(t, lacks, &index, count, t->lacks);
    }
}

static bool is_even(const tile *t) {
    return t->x.slip == 0 && t->y.slip == 0;
}

static void draw_blends(const tile *t, int blends) {
    const size_t size = (size_t)((t->y.size + 2) * t->stride) * BLENDS * sizeof(float);
    memset(t->lacks, 0, size);
    if (blends)
        memset(t->slopes, 0, size);
    if (is_even(t))
        draw_cells(t, blends, true);
    else
        draw_cells(t, blends, false);
}

static void draw(const tile *t) {
    draw_blends(t, t->blends);
}

/* A rough target: 0 or 1 where the finer texels that a texel touches agree, and otherwise 1/2. */
MT_INLINE void sketch_target(const tile *given, int touched) {
    const tile copy = *given, *t = &copy;
    for (int y = 0; y <= t->y.size + 1; y++) {
        MT_EACH_VECTOR(at, t) {
            const float *finer = t->finer + 4 * t->stride * y + 2 * at;
            vfloat least = v_splat(1), most = v_splat(-1);
            MT_UNROLL for (int i = 0; i < touched * (touched - 1); i++) {
                vfloat pair[2];
                v_load_records(finer + i % touched * 2 * t->stride + i / touched, 2, pair);
                least = v_min(least, v_min(pair[0], pair[1]));
                most = v_max(most, v_max(pair[0], pair[1]));
            }
            v_store(t->target + y * t->stride + at,
                    v_keep(least > 0, v_splat(0.5F)) + v_keep(most > 0, v_splat(0.5F)));
        }
    }
}

static void draw_target(tile *t) {
    if (is_even(t))
        sketch_target(t, 2);
    else
        sketch_target(t, 3);
    list_cells(t);
    if (!t->cell_count)
        return;
    draw_blends(t, 0);
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const ptrdiff_t at = y * t->stride + place;
            vfloat lacks[BLENDS];
            v_load_records(t->lacks + at * BLENDS, BLENDS, lacks);
            /* Uneven pieces leave a rounding error, and empty and solid must be exact. */
            const vfloat target = v_clamp(v_load(t->target + at) - lacks[0], 0, 1);
            v_store(t->target + at, v_to_float(v_round(target * 0x1p16F)) * 0x1p-16F);
        }
    }
}

const struct mt_coverage_draw_kernels MT_PER_ISA(mt_coverage_draw_kernels) = {load, draw_target,
                                                                              list_cells, draw};
