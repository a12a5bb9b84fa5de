/* Nearest, bilinear, trilinear and anisotropic lookups in mip levels of any plain or packed format.
 *
 * Lookups go in runs of 64, and a run goes through one level at a time. For each level, and each
 * probe (a bilinear tap along an anisotropic footprint), the four corner texels of every lookup
 * are gathered into a row. That row is decoded by the kernels that decode any row, and then
 * weighted. A lookup that has no use for a level or a probe gives it no weight, so its result does
 * not depend on its neighbours. Footprints and addressing are the sampler's own. */
#include "audit/lookup_kernels.h"

#include "sample/taps.h"

enum { RUN = 64, VECTORS = RUN / MT_LANES, CORNERS = 4, STRIDE = CORNERS * RUN + MT_MAX_LANES };

typedef struct lookup_run {
    const mt_lookups *lookups;
    bool flipped;
    vfloat at[2][VECTORS]; /* u and v */
    vfloat lod[VECTORS];
    vfloat probes[VECTORS];       /* how many each lookup takes */
    vfloat long_axis[2][VECTORS]; /* of the footprint, in u and v */
    vfloat sums[4][VECTORS];
} lookup_run;

/* Each lookup's two texels along one axis. */
typedef struct texel_pairs {
    union {
        vint vectors[VECTORS];
        int32_t lanes[RUN];
    } texels[2];
    vfloat weights[2][VECTORS];
} texel_pairs;

/* Inlined for each common texel size, so that the copies become single moves. */
MT_INLINE void gather_sized(const mt_image *image, size_t size, const texel_pairs *x,
                            const texel_pairs *y, uint8_t *restrict row) {
    const uint8_t *data = image->data;
    const ptrdiff_t pitch = image->pitch;
    for (size_t i = 0; i < RUN; i++) {
        MT_UNROLL for (size_t k = 0; k < CORNERS; k++) memcpy(
            row + (k * RUN + i) * size,
            data + y->texels[k / 2].lanes[i] * pitch + (size_t)x->texels[k % 2].lanes[i] * size,
            size);
    }
}

static void gather(const mt_image *image, size_t size, const texel_pairs *x, const texel_pairs *y,
                   uint8_t *row) {
    switch (size) {
    case 1: gather_sized(image, 1, x, y, row); break;
    case 2: gather_sized(image, 2, x, y, row); break;
    case 4: gather_sized(image, 4, x, y, row); break;
    case 8: gather_sized(image, 8, x, y, row); break;
    case 16: gather_sized(image, 16, x, y, row); break;
    default: gather_sized(image, size, x, y, row);
    }
}

/* Asks only for the texels that have weight. */
static void gather_sparse(mt_sparse_level *level, const texel_pairs *x, const texel_pairs *y,
                          uint8_t *row) {
    const size_t size = level->texel_size;
    memset(row, 0, (size_t)CORNERS * RUN * size);
    for (size_t k = 0; k < CORNERS; k++) {
        for (size_t i = 0; i < VECTORS; i++) {
            unsigned lanes = v_mask_bits(x->weights[k % 2][i] * y->weights[k / 2][i] > 0);
            for (; lanes; lanes &= lanes - 1) {
                const size_t n = i * MT_LANES + (size_t)__builtin_ctz(lanes);
                memcpy(row + (k * RUN + n) * size,
                       mt_sparse_texel(level, x->texels[k % 2].lanes[n], y->texels[k / 2].lanes[n]),
                       size);
            }
        }
    }
}

/* Adds each lookup's four texels, times their weights, to its sum. */
static void add_corners(lookup_run *run, const mt_audited_level *level, const texel_pairs *x,
                        const texel_pairs *y) {
    const struct mt_texel_kernels *texels = &MT_PER_ISA(mt_texel_kernels);
    const mt_format *format = mt_format_of(level->image.format);
    _Alignas(64) uint8_t stored[STRIDE * MT_MAX_TEXEL_SIZE], unpacked[STRIDE * MT_MAX_TEXEL_SIZE];
    _Alignas(64) float planes[4][STRIDE];
    const size_t count = (size_t)CORNERS * RUN;
    if (level->sparse)
        gather_sparse(level->sparse, x, y, stored);
    else
        gather(&level->image, format->block_size, x, y, stored);
    if (format->family == MT_FAMILY_PACKED)
        texels->unpack(level->image.format, stored, count, unpacked);
    texels->load(&level->coding, format->family == MT_FAMILY_PACKED ? unpacked : stored, count, 0,
                 (mt_planes){planes[0], STRIDE});
    for (int c = 0; c < level->coding.planes; c++) {
        const float scale = c < 3 ? level->coding.color_scale : level->coding.alpha_scale;
        for (int i = 0; i < VECTORS; i++) {
            vfloat rows[2];
            MT_UNROLL for (int k = 0; k < 2; k++) {
                const float *left = planes[c] + 2 * k * RUN + i * MT_LANES;
                rows[k] = v_load(left) * x->weights[0][i] + v_load(left + RUN) * x->weights[1][i];
            }
            run->sums[c][i] += (rows[0] * y->weights[0][i] + rows[1] * y->weights[1][i]) * scale;
        }
    }
}

/* For a level that is not stored: replaces texel `which` of each pair by the texels that it is the
 * box-filtered mean of, in the level above, whose length is `side`. On an odd side 2n + 1, texel i
 * takes three, with the weights n - i, n and i + 1, and the third needs a second pair. Returns how
 * many pairs it fills. */
static int expand_to_box(const texel_pairs *halved, int which, int side, texel_pairs expanded[2]) {
    const bool odd = side % 2 && side > 1;
    const int halved_side = side / 2;
    for (int i = 0; i < VECTORS; i++) {
        const vint texel = halved->texels[which].vectors[i];
        const vfloat share = halved->weights[which][i] / (odd ? (float)side : 2.0F);
        const vfloat first = odd ? v_to_float(halved_side - texel) : v_splat(1);
        expanded[0].texels[0].vectors[i] = 2 * texel;
        expanded[0].texels[1].vectors[i] = 2 * texel + (side > 1);
        expanded[0].weights[0][i] = share * first;
        expanded[0].weights[1][i] = share * (odd ? (float)halved_side : 1.0F);
        expanded[1].texels[0].vectors[i] = 2 * texel + 2;
        expanded[1].texels[1].vectors[i] = 2 * texel + 2;
        expanded[1].weights[0][i] = share * v_to_float(texel + 1);
        expanded[1].weights[1][i] = v_splat(0);
    }
    return 1 + odd;
}

/* Finds each lookup's texels and weights on one axis, for a probe at `offset` along its long axis.
 */
static void locate(const lookup_run *run, int axis, int side, const vfloat *offset,
                   texel_pairs *out) {
    const multum_wrap wrap = run->lookups->wrap[axis];
    for (int i = 0; i < VECTORS; i++) {
        const vfloat u = mt_fold(run->at[axis][i] + offset[i] * run->long_axis[axis][i], wrap);
        const mt_texel_pair pair = mt_address(u, v_splat((float)side * MT_ONE), wrap,
                                              run->lookups->kind == MT_TEXELS, v_splat_int(-1));
        /* The index counts the border texel that the sampler's layout has around a level. There is
         * none here, so what lies beyond an edge is found at the other. */
        out->texels[0].vectors[i] = pair.index - 1 + (side & (pair.index < 1));
        out->texels[1].vectors[i] = pair.index & (pair.index < side);
        for (int k = 0; k < 2 && axis && run->flipped; k++)
            out->texels[k].vectors[i] = side - 1 - out->texels[k].vectors[i];
        out->weights[1][i] = v_to_float(pair.fraction) * (1.0F / MT_ONE);
        out->weights[0][i] = 1.0F - out->weights[1][i];
    }
}

static void add_bilinear(lookup_run *run, const mt_audited_level *level, const vfloat *offset,
                         const vfloat *weight) {
    const int sides[2] = {level->image.width, level->image.height};
    texel_pairs located[2], expanded[2][4];
    for (int axis = 0; axis < 2; axis++)
        locate(run, axis, mt_max(sides[axis] >> level->halves, 1), offset, &located[axis]);
    for (int i = 0; i < VECTORS; i++) {
        located[1].weights[0][i] *= weight[i];
        located[1].weights[1][i] *= weight[i];
    }
    if (!level->halves) {
        add_corners(run, level, &located[0], &located[1]);
        return;
    }
    int counts[2] = {0};
    for (int axis = 0; axis < 2; axis++)
        for (int which = 0; which < (run->lookups->kind == MT_TEXELS ? 1 : 2); which++)
            counts[axis] +=
                expand_to_box(&located[axis], which, sides[axis], &expanded[axis][counts[axis]]);
    for (int y = 0; y < counts[1]; y++)
        for (int x = 0; x < counts[0]; x++)
            add_corners(run, level, &expanded[0][x], &expanded[1][y]);
}

/* Returns false if no lookup has a use for the probe. */
static bool add_probe(lookup_run *run, const mt_audited_chain *chain, int level, int probe) {
    vfloat offset[VECTORS], weight[VECTORS];
    vint used = v_splat_int(0);
    for (int i = 0; i < VECTORS; i++) {
        const vfloat share = 1.0F - v_abs(run->lod[i] - (float)level);
        const vfloat step = 1.0F / run->probes[i];
        const vint wanted = (share > 0) & (run->probes[i] > (float)probe);
        offset[i] = ((float)probe + 0.5F) * step - 0.5F;
        weight[i] = v_keep(wanted, share * step);
        used |= wanted;
    }
    if (v_any(used))
        add_bilinear(run, &chain->levels[level], offset, weight);
    return v_any(used);
}

/* Takes the LOD and the probes of vector `i`, whose first lookup is `first`, from the derivatives.
 */
static void plan_pixels(lookup_run *run, const mt_image *level_0, int first, int i) {
    const float sides[2] = {(float)level_0->width, (float)level_0->height};
    mt_gradients gradients = {0};
    for (int axis = 0; axis < 2; axis++) {
        gradients.x[axis] = v_load(run->lookups->ddx[axis] + first) * sides[axis];
        gradients.y[axis] = v_load(run->lookups->ddy[axis] + first) * sides[axis];
    }
    run->lod[i] = mt_isotropic_lod(&gradients, MT_FLAT);
    if (run->lookups->kind != MT_ANISOTROPIC_PIXELS)
        return;
    const mt_ellipse ellipse = mt_ellipse_of(&gradients);
    const mt_probes probes = mt_probes_of(&ellipse, MT_MAX_PROBES);
    run->lod[i] = probes.lod;
    run->probes[i] = probes.count;
    for (int axis = 0; axis < 2; axis++)
        run->long_axis[axis][i] =
            (gradients.x[axis] * ellipse.screen[0] + gradients.y[axis] * ellipse.screen[1]) /
            sides[axis];
}

static void look_up_run(lookup_run *run, const mt_audited_chain *chain, int start) {
    const mt_lookups *lookups = run->lookups;
    const bool are_pixels = lookups->kind >= MT_TRILINEAR_PIXELS;
    for (int i = 0; i < VECTORS; i++) {
        const int first = start + i * MT_LANES;
        for (int axis = 0; axis < 2; axis++) {
            run->at[axis][i] = v_load(lookups->at[axis] + first);
            run->long_axis[axis][i] = v_splat(0);
        }
        for (int c = 0; c < 4; c++)
            run->sums[c][i] = v_splat(0);
        run->lod[i] = v_splat(lookups->lod);
        run->probes[i] = v_splat(1);
        if (are_pixels)
            plan_pixels(run, &chain->levels[0].image, first, i);
        /* Lanes past the count want no level. */
        run->lod[i] = v_select(v_lane_numbers() < lookups->count - first,
                               v_clamp(run->lod[i], 0, (float)(chain->count - 1)), v_splat(-1));
    }
    const int lowest = are_pixels ? 0 : (int)run->lod[0][0];
    const int highest = are_pixels ? chain->count - 1 : (int)ceilf(run->lod[0][0]);
    const int probes = lookups->kind == MT_ANISOTROPIC_PIXELS ? MT_MAX_PROBES : 1;
    for (int level = lowest; level <= highest; level++)
        for (int probe = 0; probe < probes && add_probe(run, chain, level, probe);)
            probe++;
}

static void look_up(const mt_audited_chain *chain, const mt_lookups *lookups, mt_values *values) {
    _Static_assert(MT_POINTS % RUN == 0, "a last run reads and writes past the count");
    lookup_run run = {.lookups = lookups, .flipped = chain->reading.flipped};
    for (int start = 0; start < lookups->count; start += RUN) {
        look_up_run(&run, chain, start);
        for (int c = 0; c < 4; c++) {
            const int from = chain->swizzle.from[c];
            for (int i = 0; i < VECTORS; i++)
                v_store(values->c[c] + start + i * MT_LANES,
                        from < 4 ? run.sums[from][i] : v_splat(from == MT_SWIZZLE_ONE ? 1 : 0));
        }
    }
}

const struct mt_lookup_kernels MT_PER_ISA(mt_lookup_kernels) = {.look_up = look_up};
