/* Choosing a line's ends for fixed indices. The error is then a quadratic in the ends, so codes are
 * compared without looking at a texel. */
#ifndef MT_CODEC_BC_LINE_ENDS_H
#define MT_CODEC_BC_LINE_ENDS_H

#include "codec/bc/line.h"

/* By channel. With x and y the ends' distances from the ideal, the error grows by
 * first x^2 + cross xy + last y^2. */
typedef struct mt_ideal_ends {
    vfloat ends[2][4], first[4], cross[4], last[4];
} mt_ideal_ends;

/* What a code and its parity decode to. */
MT_INLINE vfloat mt_end_value(mt_fit_kind kind, const mt_line_format *format, int c, vint code,
                              vint parity) {
    if (kind.wide) { /* the middle of the code's step, but for the lowest code and the highest */
        const vfloat step = format->wide_step, start = v_to_float(code) * step;
        return v_select(start == 65536.0F - step, v_splat(65535),
                        v_keep(code > 0, start + v_floor(step * 0.5F)));
    }
    const int has_parity = format->parity != MT_NO_PARITY, width = format->bits[c] + has_parity;
    const vint high = (code << has_parity | parity) << (8 - width);
    return v_to_float(high | high >> width);
}

/* With parity, the nearest code that has parity `option`. Without, the one below or above. */
MT_INLINE vint mt_end_code(mt_fit_kind kind, const mt_line_format *format, int c, vfloat value,
                           int option) {
    if (kind.wide) {
        const vfloat scale = 1.0F / format->wide_step, code = value * scale + (float)(option - 1);
        return v_round(v_min(v_max(code, v_splat(0)), 65536.0F * scale - 1.0F));
    }
    const float top = (float)((1 << format->bits[c]) - 1);
    const float scale = format->parity ? (2 * top + 1) / 510 : top / 255,
                shift = format->parity ? -0.5F * (float)option : (float)option - 0.5F;
    return v_round(v_clamp(value * scale + shift, 0, top));
}

/* Picks the best of the codes around the ideal ends. */
MT_INLINE void mt_quantise_ends(const mt_points *points, mt_fit_kind kind,
                                const mt_line_format *format, const mt_ideal_ends *ideal,
                                mt_line *line) {
    const bool has_parity = !kind.wide && format->parity;
    vint codes[4][2][2];
    vfloat costs[4][4], totals[4] = {{0}};
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        vfloat misses[2][2];
        MT_UNROLL for (int k = 0; k < 4; k++) {
            const int e = k / 2, option = k % 2;
            codes[c][e][option] = mt_end_code(kind, format, c, ideal->ends[e][c], option);
            misses[e][option] = mt_end_value(kind, format, c, codes[c][e][option],
                                             v_splat_int(has_parity && option)) -
                                ideal->ends[e][c];
        }
        MT_UNROLL for (int k = 0; k < 4; k++) {
            const vfloat x = misses[0][k % 2], y = misses[1][k / 2];
            costs[c][k] = x * (x * ideal->first[c] + y * ideal->cross[c]) + y * y * ideal->last[c];
            totals[k] += costs[c][k];
        }
    }
    const vfloat barred = v_splat(0x1p60F);
    const vint alike = points->odd_only | points->even_only | -(format->parity == MT_SHARED_PARITY);
    totals[0] += v_keep(points->odd_only, barred), totals[3] += v_keep(points->even_only, barred);
    totals[1] += v_keep(alike, barred), totals[2] += v_keep(alike, barred);
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        const vfloat *cost = has_parity ? totals : costs[c];
        const vint second = v_min(cost[2], cost[3]) < v_min(cost[0], cost[1]);
        const vint chosen[2] = {v_select_int(second, cost[3] < cost[2], cost[1] < cost[0]), second};
        MT_UNROLL for (int e = 0; e < 2; e++) {
            line->codes[e][c] = v_select_int(chosen[e], codes[c][e][1], codes[c][e][0]);
            line->parities[e] = chosen[e] & (int)has_parity;
        }
    }
}

#endif
