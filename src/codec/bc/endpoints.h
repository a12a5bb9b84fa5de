/* Quantising a line's endpoints, and choosing their p-bits, for indices that stay as they are. The
 * error is then a quadratic in the two endpoints, so codes are compared without looking at a texel.
 * Each endpoint has two options in each channel, and the best of the four pairs is taken. */
#ifndef MT_CODEC_BC_ENDPOINTS_H
#define MT_CODEC_BC_ENDPOINTS_H

#include "codec/bc/line.h"

/* The least-squares endpoints before they are quantised. If in one channel the first is moved by x
 * and the second by y, the error grows by xx x^2 + xy x y + yy y^2. */
typedef struct mt_ideal_endpoints {
    vfloat values[2][4]; /* by endpoint and channel */
    vfloat xx[4], xy[4], yy[4];
} mt_ideal_endpoints;

/* What a code and its p-bit decode to. */
MT_INLINE vfloat mt_unquantise_endpoint(mt_fit_kind kind, const mt_line_format *format, int channel,
                                        vint code, vint pbit) {
    if (kind.wide) {
        /* BC6H takes the middle of the code's step, except for the lowest code and the highest. */
        const vfloat step = format->wide_step;
        const vfloat start = v_to_float(code) * step;
        return v_select(start == 65536.0F - step, v_splat(65535),
                        v_keep(code > 0, start + v_floor(step * 0.5F)));
    }
    /* The others widen to 8 bits by repeating the top ones. */
    const int has_pbit = format->pbits != MT_NO_PBITS;
    const int width = format->bits[channel] + has_pbit;
    const vint high = (code << has_pbit | pbit) << (8 - width);
    return v_to_float(high | high >> width);
}

/* With p-bits, the nearest code if the p-bit is `option`. Without, the code below the value for
 * option 0, and the one above it for 1. */
MT_INLINE vint mt_endpoint_code(mt_fit_kind kind, const mt_line_format *format, int channel,
                                vfloat value, int option) {
    if (kind.wide) {
        const vfloat scale = 1.0F / format->wide_step;
        const vfloat code = value * scale + (float)(option - 1);
        return v_round(v_min(v_max(code, v_splat(0)), 65536.0F * scale - 1.0F));
    }
    const float top = (float)((1 << format->bits[channel]) - 1);
    const float scale = format->pbits ? (2 * top + 1) / (2 * 255) : top / 255;
    const float shift = format->pbits ? -0.5F * (float)option : (float)option - 0.5F;
    return v_round(v_clamp(value * scale + shift, 0, top));
}

/* Sets the line's codes and p-bits. A pair of options is numbered first + 2 * second. */
MT_INLINE void mt_quantise_endpoints(const mt_subset *subset, mt_fit_kind kind,
                                     const mt_line_format *format, const mt_ideal_endpoints *ideal,
                                     mt_line *line) {
    const bool has_pbits = !kind.wide && format->pbits;
    vint codes[4][2][2];      /* by channel, endpoint and option */
    vfloat costs[4][4];       /* by channel and pair */
    vfloat totals[4] = {{0}}; /* by pair */
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        vfloat moves[2][2];
        MT_UNROLL for (int k = 0; k < 4; k++) {
            const int endpoint = k / 2;
            const int option = k % 2;
            const vfloat value = ideal->values[endpoint][c];
            const vint code = mt_endpoint_code(kind, format, c, value, option);
            const vint pbit = v_splat_int(has_pbits && option);
            codes[c][endpoint][option] = code;
            moves[endpoint][option] = mt_unquantise_endpoint(kind, format, c, code, pbit) - value;
        }
        MT_UNROLL for (int pair = 0; pair < 4; pair++) {
            const vfloat x = moves[0][pair % 2];
            const vfloat y = moves[1][pair / 2];
            costs[c][pair] = x * (x * ideal->xx[c] + y * ideal->xy[c]) + y * y * ideal->yy[c];
            totals[pair] += costs[c][pair];
        }
    }
    const vfloat forbidden = v_splat(0x1p60F);
    const vint needs_equal_pbits = subset->needs_set_pbits | subset->needs_clear_pbits |
                                   -(format->pbits == MT_PBIT_PER_SUBSET);
    totals[0] += v_keep(subset->needs_set_pbits, forbidden);
    totals[3] += v_keep(subset->needs_clear_pbits, forbidden);
    totals[1] += v_keep(needs_equal_pbits, forbidden);
    totals[2] += v_keep(needs_equal_pbits, forbidden);
    MT_UNROLL for (int c = 0; c < kind.channels; c++) {
        /* P-bits bind all the channels to one pair. Without them each channel has its own. */
        const vfloat *cost = has_pbits ? totals : costs[c];
        const vint second = v_min(cost[2], cost[3]) < v_min(cost[0], cost[1]);
        const vint options[2] = {v_select_int(second, cost[3] < cost[2], cost[1] < cost[0]),
                                 second};
        MT_UNROLL for (int e = 0; e < 2; e++) {
            line->codes[e][c] = v_select_int(options[e], codes[c][e][1], codes[c][e][0]);
            line->pbits[e] = options[e] & (int)has_pbits;
        }
    }
}

#endif
