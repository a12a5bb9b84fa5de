/* The lines through colour space that a candidate calls for: one for each part, or for each plane.
 */
#ifndef MT_CODEC_ASTC_LINES_H
#define MT_CODEC_ASTC_LINES_H

#include "codec/astc/lanes.h"
#include "codec/axis.h"

/* The texels of one part. Products, and so all energies, are in units of the block's error. */
typedef struct mt_astc_part {
    const vfloat *shares[2]; /* importance of colour and alpha; 0 outside the part */
    vfloat counts[2], mean[4], scales[4], products[4][4];
} mt_astc_part;

typedef struct mt_astc_line {
    const mt_astc_part *part;
    int plane;
    vint active[4];         /* by channel */
    vfloat axis[4];         /* of unit length in scaled channels, from dark to light */
    vfloat energy, residue; /* along the line, and off it */
    vfloat low, high;
} mt_astc_line;

typedef struct mt_astc_lines {
    int part_count, count;
    mt_astc_part parts[MT_ASTC_PARTS];
    mt_astc_line lines[MT_ASTC_PARTS];
    mt_texel_plane along[2]; /* by plane: each texel's place on its line */
    mt_texel_plane shares[MT_ASTC_PARTS][2];
} mt_astc_lines;

static inline void mt_share_texels(const mt_astc_lanes *b, int parts, vint patterns,
                                   mt_astc_lines *l) {
    const int kinds = 1 + mt_has_alpha(b->channels);
    l->part_count = parts;
    for (int p = 0; p < parts; p++)
        for (int k = 0; k < 2; k++)
            l->parts[p].shares[k] = parts == 1 ? b->importance[k % kinds] : l->shares[p][k % kinds];
    for (int first = 0; parts > 1 && first < b->texel_count; first += 32) {
        vint members[MT_ASTC_PARTS];
        for (int lane = 0; lane < MT_LANES; lane++) {
            const mt_astc_pattern *pattern = &b->tables->patterns[parts - 2][patterns[lane]];
            members[1][lane] = (int32_t)pattern->masks[0][first / 32];
            members[2][lane] = (int32_t)pattern->masks[1][first / 32];
        }
        members[0] = ~(members[1] | members[2]);
        const int count = mt_min(32, b->texel_count - first);
        for (int p = 0; p < parts; p++)
            for (int k = 0; k < kinds; k++) {
                const vuint bits = (vuint)members[p];
                for (int i = 0; i < count; i++)
                    l->shares[p][k][first + i] =
                        v_keep((vint)(bits << (31 - i)) >> 31, b->importance[k][first + i]);
            }
    }
}

MT_INLINE void mt_measure_part(const mt_astc_lanes *b, mt_astc_part *part, int channels) {
    vfloat counts[2] = {{0}}, sums[4] = {{0}}, products[4][4] = {{{0}}};
    const vfloat *shares = part->shares[0], *alpha_shares = part->shares[1];
    for (int i = 0; i < b->texel_count; i++) {
        counts[0] += shares[i];
        if (mt_has_alpha(channels))
            counts[1] += alpha_shares[i];
        MT_UNROLL for (int c = 0; c < channels; c++) {
            const vfloat shared = shares[i] * b->texels[c][i];
            sums[c] += shared;
            MT_UNROLL for (int d = 0; d <= c; d++) products[c][d] += shared * b->texels[d][i];
        }
    }
    const vfloat inverse = 1.0F / counts[0];
    part->counts[0] = counts[0], part->counts[1] = counts[mt_has_alpha(channels)];
    MT_UNROLL for (int c = 0; c < channels; c++) {
        part->mean[c] = sums[c] * inverse;
        part->scales[c] = v_sqrt(mt_is_alpha(c, channels) ? b->emphasis[c] * counts[1] * inverse
                                                          : b->emphasis[c]);
        MT_UNROLL for (int d = 0; d <= c; d++) part->products[c][d] =
            (products[c][d] - sums[c] * part->mean[d]) * (part->scales[c] * part->scales[d]);
    }
}

/* The line's part and active channels are given. */
MT_INLINE void mt_aim_line(mt_astc_line *line, int channels) {
    vfloat products[4][4], pulled[4], energy = {0}, lightening = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) MT_UNROLL for (int d = 0; d <= c; d++)
        products[c][d] = v_keep(line->active[c] & line->active[d], line->part->products[c][d]);
    const vfloat trace = mt_principal_axis(products, channels, line->axis);
    mt_apply_products(products, channels, line->axis, pulled);
    MT_UNROLL for (int c = 0; c < channels; c++) {
        energy += pulled[c] * line->axis[c];
        if (!mt_is_alpha(c, channels))
            lightening += line->axis[c] / line->part->scales[c];
    }
    MT_UNROLL for (int c = 0; c < channels; c++) line->axis[c] =
        v_keep(line->active[c], v_select(lightening < 0, -line->axis[c], line->axis[c]));
    line->energy = v_max(energy, v_splat(0)), line->residue = v_max(trace - energy, v_splat(0));
}

/* `second` is the channel of the second plane, or -1. */
static inline void mt_aim_lines(const mt_astc_lanes *b, bool dual, vint second, mt_astc_lines *l) {
    l->count = l->part_count + dual;
    for (int k = 0; k < l->count; k++) {
        mt_astc_line *line = &l->lines[k];
        line->part = &l->parts[dual ? 0 : k], line->plane = dual ? k : 0;
        for (int c = 0; c < b->channels; c++)
            line->active[c] = line->plane ? second == c : second != c;
        MT_BY_CHANNELS(b->channels, mt_aim_line, line);
    }
}

static inline void mt_measure_parts(const mt_astc_lanes *b, int parts, vint patterns,
                                    mt_astc_lines *l) {
    mt_share_texels(b, parts, patterns, l);
    for (int p = 0; p < parts; p++)
        MT_BY_CHANNELS(b->channels, mt_measure_part, b, &l->parts[p]);
}

MT_INLINE void mt_project(const mt_astc_lanes *b, mt_astc_line *line, bool first, vfloat *places,
                          int channels) {
    const mt_astc_part *part = line->part;
    const vfloat *shares = part->shares[0];
    vfloat toward[4], origin = {0}, low = {0}, high = {0};
    MT_UNROLL for (int c = 0; c < channels; c++) toward[c] = line->axis[c] * part->scales[c],
                                                 origin -= toward[c] * part->mean[c];
    for (int i = 0; i < b->texel_count; i++) {
        vfloat along = origin;
        MT_UNROLL for (int c = 0; c < channels; c++) along += toward[c] * b->texels[c][i];
        along = v_keep(shares[i] > 0, along);
        low = v_min(low, along), high = v_max(high, along);
        places[i] = first ? along : places[i] + along;
    }
    line->low = low, line->high = high;
}

static inline void mt_project_texels(const mt_astc_lanes *b, mt_astc_lines *l) {
    for (int k = 0; k < l->count; k++) {
        mt_astc_line *line = &l->lines[k];
        MT_BY_CHANNELS(b->channels, mt_project, b, line, k == line->plane, l->along[line->plane]);
    }
}

/* By plane: each texel's weight if its line ran from its lowest texel to its highest, from 0 to 64,
 * and the error of a weight that is off by all 64. */
static inline void mt_find_ideal_weights(const mt_astc_lanes *b, const mt_astc_lines *l,
                                         mt_texel_plane weights[2], mt_texel_plane stiffness[2]) {
    for (int k = 0; k < l->count; k++) {
        const mt_astc_line *line = &l->lines[k];
        const vfloat span = v_max(line->high - line->low, v_splat(0x1p-4F)), scale = 64.0F / span;
        const vfloat *shares = line->part->shares[0], *along = l->along[line->plane],
                     low = line->low;
        vfloat *ideal = weights[line->plane], *stiff = stiffness[line->plane];
        const bool first = k == line->plane;
        for (int i = 0; i < b->texel_count; i++) {
            const vfloat own = (along[i] - low) * scale, own_stiffness = shares[i] * (span * span);
            ideal[i] = first ? own : v_select(shares[i] > 0, own, ideal[i]);
            stiff[i] = first ? own_stiffness : stiff[i] + own_stiffness;
        }
    }
}

static inline vint mt_patterns_of(const mt_astc_lanes *b) {
    vint patterns;
    for (int lane = 0; lane < MT_LANES; lane++)
        patterns[lane] = b->candidates[lane]->pattern;
    return patterns;
}

#endif
