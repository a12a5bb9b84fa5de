/* The steps that move a tile's heights. A kernel works on a copy of the tile, so that storing a
 * vector does not force its pointers to be read again. */
#include "mip/coverage/kernels.h"

#include "base/vector.h"

enum { BLENDS = MT_COVERAGE_BLENDS, BLUR_RADIUS = 3 };

/* The first guess uses this much of the room around the cutoff, and leaves the rest to the steps.
 */
#define CONTRAST 0.7F
#define LEAST_ROOM 0.05F

/* A thin wire loses coverage where it steps from one row to the next, so it starts a little wide.
 */
#define WIRE_LIFT 0.08F
#define TIE_NOISE 0.1F

/* Dense wires must break into beads to keep their area between levels. Where a tile covers less
 * than this, little area is at stake, and they stay whole. */
#define SPARSE_SHARE 0.02F
#define THIN_SHARE 0.3F

/* A faster local step keeps coverage more locally, but outlines wiggle and pixels flicker. */
#define LOCAL_RATE 0.3F
#define LEAST_GAIN 0.35F

#define LONGEST_LOCAL_STEP 0.1F
#define LONGEST_SLOPE_STEP 0.08F

typedef mt_coverage_tile tile;

/* A sum whose order does not depend on the vector's width. */
typedef struct total {
    float lanes[MT_MAX_LANES];
} total;

MT_INLINE void add_to(total *sum, int x, vfloat v) {
    float *lanes = sum->lanes + (unsigned)x % MT_MAX_LANES;
    v_store(lanes, v_load(lanes) + v);
}

static float value_of(const total *sum) {
    float value = 0;
    for (int i = 0; i < MT_MAX_LANES; i++)
        value += sum->lanes[i];
    return value;
}

MT_INLINE vint is_own(const tile *t, int x, int y) {
    return v_load(t->own + y * t->stride + x) > 0;
}

/* The target with a little even noise, so that equal texels do not all cross the cutoff at once.
 * Returns its mean. */
MT_INLINE float break_ties(const tile *t, float *plane) {
    total area = {0};
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            /* Roberts' R2 sequence, in turns of 2^32. */
            const vuint turns = (vuint)(v_lane_numbers() + place + t->x.start) * 0xC13FA9A9U +
                                (uint32_t)(y + t->y.start) * 0x91E10DA5U;
            const vfloat noise = v_to_float((vint)turns) * (TIE_NOISE * 0x1p-32F);
            const vfloat share = v_load(t->target + y * t->stride + place);
            v_store(plane + y * t->stride + place, share + share * (1.0F - share) * noise);
            add_to(&area, place, v_keep(is_own(t, place, y), share));
        }
    }
    mt_fill_margins(t, plane);
    return value_of(&area) / (float)t->zone->texels;
}

/* Whether the middle of 3x3 targets is the crest of a wire: above its neighbours `across`, of which
 * one is empty, and carried on at both ends `along`. Those two are steps in the array. */
MT_INLINE vint is_wire(const vfloat near[9], int across, int along) {
    const vfloat *middle = &near[4];
    vint wire = (v_max(middle[-across], middle[across]) < *middle) &
                (v_min(middle[-across], middle[across]) <= 0) & (*middle < THIN_SHARE);
    MT_UNROLL for (int end = -along; end <= along; end += 2 * along) wire &=
        middle[end - across] + middle[end] + middle[end + across] > *middle * 0.5F;
    return wire;
}

/* Within each texel's 3x3 neighbourhood, the cutoff goes as far below the highest target as the
 * middle of their range is above 0. That is right for a straight edge, a lone wire and a lone slit
 * alike. An empty or solid texel stays on its side, and one amid its like is 0 or 1. */
static void guess(const tile *given) {
    const tile copy = *given, *t = &copy;
    const float bottom = -t->cutoff.value, top = 1 - t->cutoff.value;
    const float room = top < -bottom ? top : -bottom;
    const float contrast = CONTRAST * (room > LEAST_ROOM ? room : LEAST_ROOM);
    const bool sparse = break_ties(t, t->spare) < SPARSE_SHARE;
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const ptrdiff_t at = y * t->stride + place;
            const vfloat share = v_load(t->spare + at);
            vfloat near[9], least = share, most = share;
            MT_UNROLL for (int i = 0; i < 9; i++) {
                near[i] = v_load(t->spare + at + (i / 3 - 1) * t->stride + i % 3 - 1);
                least = v_min(least, near[i]), most = v_max(most, near[i]);
            }
            const vfloat rank = (share - least) / (most - least + 0x1p-30F);
            const vfloat fullness = (least + most) * 0.5F - 0.5F;
            const vfloat height =
                (rank - 0.5F + fullness * (1 - WIRE_LIFT)) * contrast / (0.5F + v_abs(fullness));
            vfloat lowest = v_select(share >= 1, v_splat(t->cutoff.least_passing), v_splat(bottom)),
                   highest = v_select(share <= 0, v_splat(t->cutoff.most_failing), v_splat(top));
            if (sparse)
                lowest = v_select(is_wire(near, 1, 3) | is_wire(near, 3, 1),
                                  v_splat(t->cutoff.least_passing), lowest);
            lowest = v_select(least >= 1, v_splat(top), lowest);
            highest = v_select(most <= 0, v_splat(bottom), highest);
            v_store(t->lowest + at, lowest), v_store(t->highest + at, highest);
            v_store(t->heights + at, v_min(v_max(height, lowest), highest));
        }
    }
}

static void round_heights(const tile *given) {
    const tile copy = *given, *t = &copy;
    const mt_cutoff cutoff = t->cutoff;
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const vfloat height = v_load(t->heights + y * t->stride + place);
            const vfloat rounded =
                v_to_float(v_round((height + cutoff.value) * 255.0F)) * (1 / 255.0F) - cutoff.value;
            v_store(t->rounded + y * t->stride + place,
                    v_select(height > 0, v_max(rounded, v_splat(cutoff.least_passing)),
                             v_min(rounded, v_splat(cutoff.most_failing))));
        }
    }
    mt_fill_margins(t, t->rounded);
}

MT_INLINE vfloat tent(const float *const taps[2 * BLUR_RADIUS + 1], ptrdiff_t at) {
    const float unit = 1.0F / ((BLUR_RADIUS + 1) * (BLUR_RADIUS + 1));
    vfloat sum = v_load(taps[BLUR_RADIUS] + at) * ((BLUR_RADIUS + 1) * unit);
    MT_UNROLL for (int i = 0; i < BLUR_RADIUS; i++) sum +=
        (v_load(taps[i] + at) + v_load(taps[2 * BLUR_RADIUS - i] + at)) * ((float)(i + 1) * unit);
    return sum;
}

MT_INLINE void blur(const tile *t, float *plane) {
    const float *taps[2 * BLUR_RADIUS + 1];
    for (int y = 1; y <= t->y.size; y++) {
        MT_UNROLL for (int i = 0; i <= 2 * BLUR_RADIUS; i++) taps[i] =
            plane + mt_wrapped_place(&t->y, y + i - BLUR_RADIUS) * t->stride;
        MT_EACH_VECTOR(place, t) {
            v_store(t->spare + y * t->stride + place, tent(taps, place));
        }
    }
    mt_fill_side_margins(t, t->spare, BLUR_RADIUS);
    MT_UNROLL for (int i = 0; i <= 2 * BLUR_RADIUS; i++) taps[i] = t->spare + i - BLUR_RADIUS;
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            v_store(plane + y * t->stride + place, tent(taps, y * t->stride + place));
        }
    }
}

MT_INLINE vfloat mean_of(const tile *t, const vfloat blends[BLENDS]) {
    return (blends[0] + blends[1] + blends[2] + blends[3]) * (1 / (float)t->blends);
}

static void measure(const tile *given, mt_coverage_sums *sums) {
    const tile copy = *given, *t = &copy;
    total lacking[BLENDS] = {0}, squares = {0};
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const ptrdiff_t at = y * t->stride + place;
            vfloat lacks[BLENDS], slopes[BLENDS];
            v_load_records(t->lacks + at * BLENDS, BLENDS, lacks);
            v_load_records(t->slopes + at * BLENDS, BLENDS, slopes);
            v_store(t->error + at, mean_of(t, lacks)), v_store(t->gain + at, mean_of(t, slopes));
            MT_UNROLL for (int i = 0; i < BLENDS; i++)
                add_to(&lacking[i], place, v_keep(is_own(t, place, y), lacks[i]));
        }
    }
    blur(t, t->error), blur(t, t->gain);
    for (int y = t->y.own_start; y < t->y.own_end; y++) {
        MT_EACH_VECTOR(place, t) {
            const vfloat error =
                v_keep(is_own(t, place, y), v_load(t->error + y * t->stride + place));
            add_to(&squares, place, error * error);
        }
    }
    for (int i = 0; i < BLENDS; i++)
        sums->lacks[i] = value_of(&lacking[i]);
    sums->squared_error = value_of(&squares);
}

/* Returns how far the heights could move. */
MT_INLINE vfloat move(const tile *t, ptrdiff_t at, vfloat step) {
    const vfloat before = v_load(t->heights + at);
    const vfloat after =
        v_min(v_max(before + step, v_load(t->lowest + at)), v_load(t->highest + at));
    v_store(t->heights + at, after);
    return after - before;
}

/* A smooth shift keeps the contrast between texels, and so the shapes. */
MT_INLINE vfloat shift(const tile *t, ptrdiff_t at, float pace) {
    const vfloat wanted = v_load(t->error + at) * LOCAL_RATE / (v_load(t->gain + at) + LEAST_GAIN);
    return move(t, at, v_clamp(wanted, -LONGEST_LOCAL_STEP, LONGEST_LOCAL_STEP) * pace);
}

/* Leaves in `spare` how freely each texel follows its slopes: steep ones hold for short steps only.
 */
MT_INLINE void step_locally_with(const tile *given, int blends, float pace,
                                 mt_coverage_sums *sums) {
    const tile copy = *given, *t = &copy;
    total gained[BLENDS] = {0}, response[BLENDS][BLENDS] = {0};
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const ptrdiff_t at = y * t->stride + place;
            const vfloat moved = shift(t, at, pace);
            vfloat slopes[BLENDS];
            v_load_records(t->slopes + at * BLENDS, BLENDS, slopes);
            const vfloat freedom = v_keep(v_load(t->lowest + at) < v_load(t->highest + at),
                                          2.0F / (2.0F + mean_of(t, slopes)));
            v_store(t->spare + at, freedom);
            MT_UNROLL for (int i = 0; i < blends; i++) {
                const vfloat own = v_keep(is_own(t, place, y), slopes[i]);
                add_to(&gained[i], place, own * moved);
                MT_UNROLL for (int j = 0; j <= i; j++)
                    add_to(&response[i][j], place, own * freedom * slopes[j]);
            }
        }
    }
    for (int i = 0; i < blends; i++) {
        sums->lacks[i] -= value_of(&gained[i]);
        for (int j = 0; j <= i; j++)
            sums->response[i][j] = sums->response[j][i] = value_of(&response[i][j]);
    }
}

static void step_locally(const tile *t, float pace, mt_coverage_sums *sums) {
    if (t->blends == BLENDS)
        step_locally_with(t, BLENDS, pace, sums);
    else
        step_locally_with(t, 2, pace, sums);
}

static void step_along_slopes(const tile *given, float pace, const float amounts[BLENDS]) {
    const tile copy = *given, *t = &copy;
    const float limit = LONGEST_SLOPE_STEP * pace;
    for (int y = 1; y <= t->y.size; y++) {
        MT_EACH_VECTOR(place, t) {
            const ptrdiff_t at = y * t->stride + place;
            vfloat slopes[BLENDS], step = v_splat(0);
            v_load_records(t->slopes + at * BLENDS, BLENDS, slopes);
            MT_UNROLL for (int i = 0; i < BLENDS; i++) step += slopes[i] * amounts[i];
            move(t, at, v_clamp(step * v_load(t->spare + at), -limit, limit));
        }
    }
}

const struct mt_coverage_step_kernels MT_PER_ISA(mt_coverage_step_kernels) = {
    guess, round_heights, measure, step_locally, step_along_slopes};
