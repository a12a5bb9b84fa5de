/* The first guess at a tile's alpha, and the bounds within which the iteration may move it.
 *
 * A texel's guess comes from the 3x3 targets around it. With m the mean of the least and the
 * greatest of them, the cutoff is put at the share 1 - m of the way from the least to the greatest.
 * That is right for a straight edge (cut half-way), a lone faint wire (cut just under its crest)
 * and a lone narrow slit (cut just over its floor) alike.
 *
 * The bounds keep solid parts free of holes and empty parts free of specks: an empty or solid texel
 * stays on its side of the cutoff, and one amid eight of its like is fixed at 0 or 1. */
#include "mip/coverage/kernels.h"

#include "mip/coverage/own_sum.h"

/* The headroom is the distance from the cutoff to the nearer of 0 and 1. The guess uses this share
 * of it, and leaves the rest to the iteration. */
static const float CONTRAST = 0.7F;
static const float MIN_HEADROOM = 0.05F;

/* A thin wire loses coverage where it steps from one row to the next, so it starts a little wide.
 */
static const float WIRE_WIDENING = 0.08F;

/* The amplitude of the noise that breaks ties between equal targets. */
static const float TIE_NOISE = 0.1F;

/* Dense wires must break into beads to keep their area between levels. In a tile with less coverage
 * than this, little area is at stake, and the bounds keep wires whole. */
static const float SPARSE_COVERAGE = 0.02F;

/* A texel with a larger target is not part of a thin wire. */
static const float MAX_WIRE_TARGET = 0.3F;

/* Steps between the texels of a 3x3 neighbourhood, which is stored row by row. */
enum { NEXT_COLUMN = 1, NEXT_ROW = 3, CENTRE = 4 };

/* The steps of Martin Roberts' R2 low-discrepancy sequence, in units of 2^-32. */
static const uint32_t R2_STEP_X = 0xC13FA9A9U;
static const uint32_t R2_STEP_Y = 0x91E10DA5U;

/* Writes the targets with a little noise to `noisy`, so that equal texels do not all cross the
 * cutoff in the same iteration. Empty and solid texels get none. Returns the mean own target. */
MT_INLINE float break_ties(const mt_coverage_tile *tile, float *noisy) {
    mt_own_sum area = {0};
    for (int y = 1; y <= tile->y.size; y++) {
        MT_EACH_VECTOR(x, tile) {
            const vuint phase = (vuint)(v_lane_numbers() + x + tile->x.start) * R2_STEP_X +
                                (uint32_t)(y + tile->y.start) * R2_STEP_Y;
            const vfloat noise = v_to_float((vint)phase) * (TIE_NOISE * 0x1p-32F);
            const vfloat target = v_load(tile->target + y * tile->stride + x);
            v_store(noisy + y * tile->stride + x, target + target * (1.0F - target) * noise);
            mt_add_to_sum(&area, x, mt_keep_own(tile, x, y, target));
        }
    }
    mt_fill_tile_border(tile, noisy);
    return mt_sum_total(&area) / (float)tile->zone->texels;
}

typedef struct neighbourhood {
    vfloat targets[9];
    vfloat least, greatest;
} neighbourhood;

MT_INLINE void load_neighbourhood(const float *centre, ptrdiff_t stride, neighbourhood *around) {
    around->least = around->greatest = v_load(centre);
    MT_UNROLL for (int i = 0; i < 9; i++) {
        around->targets[i] = v_load(centre + (i / 3 - 1) * stride + i % 3 - 1);
        around->least = v_min(around->least, around->targets[i]);
        around->greatest = v_max(around->greatest, around->targets[i]);
    }
}

/* Whether the centre is the crest of a thin wire: above its two neighbours `across`, of which one
 * is empty, and continued at both ends `along`. Each of the two is NEXT_COLUMN or NEXT_ROW. */
MT_INLINE vint is_wire(const neighbourhood *around, int across, int along) {
    const vfloat *centre = &around->targets[CENTRE];
    vint wire = (v_max(centre[-across], centre[across]) < *centre) &
                (v_min(centre[-across], centre[across]) <= 0) & (*centre < MAX_WIRE_TARGET);
    MT_UNROLL for (int end = -along; end <= along; end += 2 * along) {
        wire &= centre[end - across] + centre[end] + centre[end + across] > *centre * 0.5F;
    }
    return wire;
}

/* The signed alpha of the centre, from about -amplitude to amplitude. */
MT_INLINE vfloat guess_alpha(const neighbourhood *around, float amplitude) {
    const vfloat range = around->greatest - around->least + 0x1p-30F;
    const vfloat stretched = (around->targets[CENTRE] - around->least) / range;
    /* Near -1/2 around a wire, 0 at a straight edge, and near 1/2 around a slit. */
    const vfloat bias = (around->least + around->greatest) * 0.5F - 0.5F;
    return (stretched - 0.5F + bias * (1 - WIRE_WIDENING)) * amplitude / (0.5F + v_abs(bias));
}

static void guess(const mt_coverage_tile *original) {
    /* With a copy, the compiler knows that storing a vector leaves the tile's pointers alone. */
    const mt_coverage_tile tile = *original;
    const float transparent = -tile.cutoff.value;
    const float opaque = 1 - tile.cutoff.value;
    const float headroom = mt_min_float(opaque, -transparent);
    const float amplitude = CONTRAST * mt_max_float(headroom, MIN_HEADROOM);
    const bool keeps_wires = break_ties(&tile, tile.scratch) < SPARSE_COVERAGE;
    for (int y = 1; y <= tile.y.size; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const ptrdiff_t index = y * tile.stride + x;
            neighbourhood around;
            load_neighbourhood(tile.scratch + index, tile.stride, &around);

            vint must_pass = around.targets[CENTRE] >= 1;
            const vint must_fail = around.targets[CENTRE] <= 0;
            if (keeps_wires)
                must_pass |= is_wire(&around, NEXT_COLUMN, NEXT_ROW) |
                             is_wire(&around, NEXT_ROW, NEXT_COLUMN);
            vfloat lower =
                v_select(must_pass, v_splat(tile.cutoff.least_passing), v_splat(transparent));
            vfloat upper = v_select(must_fail, v_splat(tile.cutoff.most_failing), v_splat(opaque));
            lower = v_select(around.least >= 1, v_splat(opaque), lower);
            upper = v_select(around.greatest <= 0, v_splat(transparent), upper);

            v_store(tile.lower_bound + index, lower);
            v_store(tile.upper_bound + index, upper);
            v_store(tile.alpha + index,
                    v_min(v_max(guess_alpha(&around, amplitude), lower), upper));
        }
    }
}

const struct mt_coverage_guess_kernels MT_PER_ISA(mt_coverage_guess_kernels) = {.guess = guess};
