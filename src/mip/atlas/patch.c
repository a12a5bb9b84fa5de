#include "mip/atlas/patch.h"

#include "base/memory.h"
#include "texture/texel_kernels.h"

enum { AXIS_X, AXIS_Y };

/* What is being resampled, in the order of the two halves of cell_weights. */
typedef enum quantity { VALUES, AREAS } quantity;

static int side_of(const mt_patch_plan *plan, int axis) {
    return axis == AXIS_X ? plan->finer->width : plan->finer->height;
}

static bool axis_wraps(const mt_patch_plan *plan, int axis) {
    return axis == AXIS_X ? plan->wraps.x : plan->wraps.y;
}

static bool has_odd_side(const mt_patch_plan *plan) {
    return plan->cell_weights[AXIS_X] || plan->cell_weights[AXIS_Y];
}

/* Writes four weights for each cell. They are scaled by the cell's width, to add up to 1. */
static void weigh_cells(int cells, bool cubic, float *weights) {
    for (int cell = 0; cell < cells; cell++) {
        double shares[MT_CELL_TAPS];
        mt_cell_shares(cell, cells, cubic, shares);
        for (int tap = 0; tap < MT_CELL_TAPS; tap++)
            *weights++ = (float)(shares[tap] * cells / (cells + 1));
    }
}

bool mt_make_cell_weights(mt_call *call, mt_patch_plan *plan, bool cubic) {
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (!mt_halves_unevenly(side_of(plan, axis)))
            continue;
        const int cells = side_of(plan, axis) - 1;
        float *weights = mt_allocate(call, (size_t)cells * sizeof(float[2][MT_CELL_TAPS]));
        if (!weights)
            return false;
        weigh_cells(cells, cubic, weights);
        weigh_cells(cells, false, weights + cells * MT_CELL_TAPS);
        plan->cell_weights[axis] = weights;
    }
    return true;
}

void mt_release_cell_weights(mt_call *call, const mt_patch_plan *plan) {
    mt_release(call, plan->cell_weights[AXIS_Y]);
    mt_release(call, plan->cell_weights[AXIS_X]);
}

/* The first of the four texels that a cell is made from. A repeating odd side has one texel more
 * than it has cells, so each seam that is crossed skips a texel. */
static int first_tap(const mt_patch_plan *plan, int axis, int cell) {
    if (plan->cell_weights[axis] && axis_wraps(plan, axis))
        return cell - 1 + mt_floor_div(cell, side_of(plan, axis) - 1);
    return cell - 1;
}

/* The box of texels that a box of cells is made from. */
static mt_box texels_under_cells(const mt_patch_plan *plan, mt_box cells) {
    return (mt_box){.left = first_tap(plan, AXIS_X, cells.left),
                    .top = first_tap(plan, AXIS_Y, cells.top),
                    .right = first_tap(plan, AXIS_X, cells.right - 1) + MT_CELL_TAPS,
                    .bottom = first_tap(plan, AXIS_Y, cells.bottom - 1) + MT_CELL_TAPS};
}

/* Lists the taps of the cells from `start` to `end`, counted from the first cell's first texel. */
static void list_taps(const mt_patch_plan *plan, int axis, int start, int end, quantity what,
                      mt_cell_taps *taps) {
    static const float identity[MT_CELL_TAPS] = {0, 1, 0, 0}; /* for a side that is even */
    const float *weights = plan->cell_weights[axis];
    const int cells = side_of(plan, axis) - 1;
    const int skipped = what == AREAS ? cells : 0;
    const int origin = first_tap(plan, axis, start);
    const multum_wrap wrap = axis_wraps(plan, axis) ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP;
    taps->count = end - start;
    for (int cell = start; cell < end; cell++) {
        taps->first[cell - start] = first_tap(plan, axis, cell) - origin;
        taps->weights[cell - start] =
            weights ? weights + MT_CELL_TAPS * (skipped + mt_wrap_index(cell, cells, wrap))
                    : identity;
    }
}

/* `from` holds the floats of texels_under_cells(). */
static void resample_to_cells(const mt_patch_plan *plan, mt_box cells, quantity what, mt_rows from,
                              mt_rows to) {
    mt_cell_taps x;
    mt_cell_taps y;
    list_taps(plan, AXIS_X, cells.left, cells.right, what, &x);
    list_taps(plan, AXIS_Y, cells.top, cells.bottom, what, &y);
    MT_KERNELS(mt_patch_kernels, plan->cpu)->resample(from, &x, &y, to);
}

/* Turns a window of level 0's texels into floats, and returns their MT_SAW_ bits. */
static unsigned convert_to_floats(multum_cpu cpu, const mt_coding *load,
                                  const mt_region_window *window, mt_rows from, mt_rows to) {
    enum { STRIDE = MT_WINDOW_SIDE + MT_MAX_LANES };
    const struct mt_texel_kernels *kernels = MT_KERNELS(mt_texel_kernels, cpu);
    mt_coding floats = mt_raw_coding(mt_planes_format(*load));
    floats.planes = load->planes;
    _Alignas(64) float planes[4][STRIDE] = {{0}};
    unsigned findings = 0;
    for (int y = 0; y < window->height; y++) {
        findings |= kernels->load(load, mt_rows_texel(from, 0, y), (size_t)window->width, 0,
                                  (mt_planes){planes[0], STRIDE});
        kernels->store(&floats, (const float *[]){planes[0], planes[1], planes[2], planes[3]},
                       (size_t)window->width, 0, mt_rows_texel(to, 0, y));
    }
    return findings;
}

/* Makes the patch of a level that has an odd side. Returns MT_SAW_ bits, as mt_make_patch does. */
static unsigned read_cells(const mt_patch_plan *plan, const mt_patch_source *source,
                           uint32_t region, mt_box cells, mt_patch_scratch *scratch,
                           mt_rows patch) {
    const mt_box box = texels_under_cells(plan, cells);
    const mt_rows floats = {
        .data = (uint8_t *)scratch->values, .pitch = sizeof scratch->values[0], .size = patch.size};
    /* A cell reads two texels beyond its own, and one more for each seam in the way. */
    const int extra_x = mt_box_width(box) - mt_box_width(cells);
    const int extra_y = mt_box_height(box) - mt_box_height(cells);
    mt_padding padding = plan->padding;
    padding.reach += mt_max(extra_x, extra_y) - 1;

    mt_region_window window;
    mt_open_window(plan->finer, region, box, plan->wraps, &window);
    unsigned findings = 0;
    if (source->load) {
        const size_t size = source->texels.values.size;
        const mt_rows texels = {
            .data = scratch->texels, .pitch = MT_WINDOW_SIDE * (ptrdiff_t)size, .size = size};
        mt_read_window(&window, source->texels.values, padding, texels);
        findings = convert_to_floats(plan->cpu, source->load, &window, texels, floats);
    } else {
        mt_read_window(&window, source->texels.values, padding, floats);
    }
    resample_to_cells(plan, cells, VALUES, floats, patch);
    return findings;
}

/* Writes an area of 1 for each of the region's texels in a slice of level 0. */
static void write_unit_areas(const mt_piece_slice *slice, const float *ones, mt_rows to) {
    const int width = mt_box_width(slice->box);
    for (int y = 0; y < mt_box_height(slice->box); y++) {
        uint64_t bits = mt_low_bits(width);
        if (slice->piece->mask)
            bits &= slice->piece->mask[slice->piece_y + y] >> slice->piece_x;
        while (bits) {
            int x;
            const int count = mt_take_run(&bits, &x);
            memcpy(mt_rows_texel(to, x, y), ones, (size_t)count * sizeof *ones);
        }
    }
}

/* Reads the areas of a window's texels from the level's, which are absent on level 0. They are 0
 * outside the region. */
static void read_areas(const mt_region_window *window, mt_rows level, mt_rows to) {
    float ones[MT_WINDOW_SIDE];
    for (int x = 0; x < window->width; x++)
        ones[x] = 1;
    const bool is_filled =
        window->is_box && mt_box_area(window->bounds) == (size_t)window->width * window->height;
    if (!is_filled)
        for (int y = 0; y < window->height; y++)
            memset(mt_rows_texel(to, 0, y), 0, (size_t)window->width * sizeof(float));
    for (int i = 0; i < window->slice_count; i++) {
        const mt_piece_slice *slice = &window->slices[i];
        const mt_rows corner = mt_rows_from(to, slice->box.left, slice->box.top);
        if (level.data) {
            const mt_rows piece = mt_piece_rows(level, slice->piece);
            mt_copy_rows(mt_rows_from(piece, slice->piece_x, slice->piece_y), corner,
                         mt_box_width(slice->box), mt_box_height(slice->box));
        } else {
            write_unit_areas(slice, ones, corner);
        }
    }
}

/* For the cells from `first` to `end` of a side, writes the fraction of each that lies between
 * `low` and `high`, which are coordinates on level 0. */
static void find_overlaps(int first, int end, int side, int base_side, int low, int high,
                          float *fractions) {
    const int cells = side - mt_halves_unevenly(side);
    for (int cell = first; cell < end; cell++) {
        const int overlap =
            mt_min((cell + 1) * base_side, high * cells) - mt_max(cell * base_side, low * cells);
        *fractions++ = (float)mt_max(overlap, 0) / (float)base_side;
    }
}

/* A rectangle's areas follow directly from `exact`, its bounds on level 0. */
static void compute_box_areas(const mt_patch_plan *plan, mt_box exact, mt_box cells, mt_rows to) {
    float across[MT_WINDOW_SIDE] = {0};
    float down[MT_WINDOW_SIDE] = {0};
    find_overlaps(cells.left, cells.right, plan->finer->width, plan->base->width, exact.left,
                  exact.right, across);
    find_overlaps(cells.top, cells.bottom, plan->finer->height, plan->base->height, exact.top,
                  exact.bottom, down);
    for (int y = 0; y < mt_box_height(cells); y++) {
        float *row = mt_rows_floats(to, 0, y);
        for (int x = 0; x < mt_box_width(cells); x++)
            row[x] = across[x] * down[y];
    }
}

/* Returns the areas of a patch's core, which it writes in the scratch. */
static mt_rows find_core_areas(const mt_patch_plan *plan, mt_rows level_areas, uint32_t region,
                               mt_box core, mt_patch_scratch *scratch) {
    const mt_rows core_areas = {.data = (uint8_t *)scratch->core_areas,
                                .pitch = sizeof scratch->core_areas[0],
                                .size = sizeof(float)};
    mt_region_window window;
    if (plan->base->regions[region].is_box) {
        compute_box_areas(plan, plan->base->regions[region].bounds, core, core_areas);
    } else if (has_odd_side(plan)) {
        const mt_rows areas = {.data = (uint8_t *)scratch->areas,
                               .pitch = sizeof scratch->areas[0],
                               .size = sizeof(float)};
        mt_open_window(plan->finer, region, texels_under_cells(plan, core), (mt_wraps){0}, &window);
        read_areas(&window, level_areas, areas);
        resample_to_cells(plan, core, AREAS, areas, core_areas);
    } else {
        mt_open_window(plan->finer, region, core, (mt_wraps){0}, &window);
        read_areas(&window, level_areas, core_areas);
    }
    return core_areas;
}

unsigned mt_make_patch(const mt_patch_plan *plan, const mt_patch_source *source,
                       const mt_piece *piece, mt_patch_scratch *scratch, mt_rows patch,
                       float *piece_areas) {
    const int margin = mt_patch_margin(plan);
    const mt_box box = piece->box;
    const mt_box core = {2 * box.left, 2 * box.top, 2 * box.right, 2 * box.bottom};
    const mt_box whole = mt_box_grown(core, margin);
    mt_rows core_values = mt_rows_from(patch, margin, margin);
    unsigned findings = 0;
    if (has_odd_side(plan)) {
        findings = read_cells(plan, source, piece->region, whole, scratch, patch);
    } else {
        mt_region_window window;
        mt_open_window(plan->finer, piece->region, whole, plan->wraps, &window);
        mt_read_window(&window, source->texels.values, plan->padding, patch);
        /* Level 0's values are not floats, and are not adjusted: its areas are all 0 or 1, and the
         * padding has filled the rest of each block from the region's texels. */
        if (source->load)
            core_values.data = NULL;
    }
    if (piece->is_fully_covered)
        return findings;

    const mt_rows areas = find_core_areas(plan, source->texels.areas, piece->region, core, scratch);
    /* Along a side of 1 a block has one texel, whose area counts twice. */
    const int scale = (plan->finer->width > 1 ? 1 : 2) * (plan->finer->height > 1 ? 1 : 2);
    MT_KERNELS(mt_patch_kernels, plan->cpu)
        ->halve_areas(areas, (float)scale, core_values, mt_box_width(box), mt_box_height(box),
                      piece_areas);
    return findings;
}
