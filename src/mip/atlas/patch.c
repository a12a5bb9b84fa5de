#include "mip/atlas/patch.h"

#include "base/memory.h"
#include "texture/texel_kernels.h"

#include <string.h>

static int side_of(const mt_patching *job, int axis) {
    return axis ? job->from->height : job->from->width;
}

bool mt_start_patching(mt_call *call, mt_patching *job, bool cubic) {
    for (int axis = 0; axis < 2; axis++) {
        const int cells = side_of(job, axis) - 1;
        if (!mt_halves_unevenly(cells + 1))
            continue;
        float *next = job->shares[axis] = mt_allocate(call, (size_t)cells * sizeof(float[2][4]));
        if (!next)
            return false;
        for (int i = 0; i < 2 * cells; i++) {
            double shares[4];
            mt_cell_shares(i % cells, cells, cubic && i < cells, shares);
            for (int k = 0; k < 4; k++)
                *next++ = (float)(shares[k] * cells / (cells + 1));
        }
    }
    return true;
}

void mt_end_patching(mt_call *call, const mt_patching *job) {
    mt_release(call, job->shares[1]);
    mt_release(call, job->shares[0]);
}

/* The first of a cell's four texels. */
static int first_texel(const mt_patching *job, int axis, int cell) {
    const bool skips = job->shares[axis] && (axis ? job->wraps.y : job->wraps.x);
    return cell - 1 + (skips ? mt_floor_div(cell, side_of(job, axis) - 1) : 0);
}

/* The cells from `start` to `end`, in a window that begins at texel `origin`. */
static void plan_cells(const mt_patching *job, int axis, int start, int end, int origin,
                       bool of_weights, mt_cells *cells) {
    static const float whole[4] = {0, 1, 0, 0};
    const int count = side_of(job, axis) - 1;
    const multum_wrap wrap =
        (axis ? job->wraps.y : job->wraps.x) ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP;
    cells->count = end - start;
    for (int cell = start; cell < end; cell++) {
        cells->first[cell - start] = first_texel(job, axis, cell) - origin;
        cells->shares[cell - start] =
            job->shares[axis]
                ? job->shares[axis] + 4 * (of_weights * count + mt_wrap_index(cell, count, wrap))
                : whole;
    }
}

static void cut_into_cells(const mt_patching *job, mt_box cells, mt_box window, bool of_weights,
                           mt_rows from, mt_rows to) {
    mt_cells x, y;
    plan_cells(job, 0, cells.left, cells.right, window.left, of_weights, &x);
    plan_cells(job, 1, cells.top, cells.bottom, window.top, of_weights, &y);
    MT_KERNELS(mt_patch_kernels, job->cpu)->cut_into_cells(from, &x, &y, to);
}

static unsigned load_window(multum_cpu cpu, const mt_coding *load, const mt_region_window *window,
                            mt_rows from, mt_rows to) {
    enum { STRIDE = MT_WINDOW_SIDE + MT_MAX_LANES };
    const struct mt_texel_kernels *kernels = MT_KERNELS(mt_texel_kernels, cpu);
    mt_coding floats = mt_raw_coding(mt_planes_format(*load));
    floats.planes = load->planes;
    _Alignas(64) float planes[4][STRIDE] = {{0}};
    unsigned findings = 0;
    for (int y = 0; y < window->height; y++) {
        findings |= kernels->load(load, mt_rows_from(from, 0, y).data, (size_t)window->width, 0,
                                  (mt_planes){planes[0], STRIDE});
        kernels->store(&floats, (const float *[]){planes[0], planes[1], planes[2], planes[3]},
                       (size_t)window->width, 0, mt_rows_from(to, 0, y).data);
    }
    return findings;
}

static void read_weights(const mt_region_window *window, mt_rows packed, mt_rows to) {
    float ones[MT_WINDOW_SIDE];
    for (int x = 0; x < window->width; x++)
        ones[x] = 1;
    if (!window->is_box || mt_box_area(window->bounds) < (size_t)window->width * window->height)
        for (int y = 0; y < window->height; y++)
            memset(mt_rows_from(to, 0, y).data, 0, (size_t)window->width * sizeof(float));
    for (const mt_sighting *s = window->sightings; s < window->sightings + window->count; s++) {
        const mt_rows corner = mt_rows_from(to, s->box.left, s->box.top);
        const int width = mt_box_width(s->box), height = mt_box_height(s->box);
        const mt_rows from = packed.data ? mt_rows_from(mt_piece_rows(packed, s->piece), s->x, s->y)
                                         : (mt_rows){(uint8_t *)ones, 0, sizeof(float)};
        if (packed.data || !s->piece->rows) {
            mt_copy_rows(from, corner, width, height);
            continue;
        }
        for (int y = 0; y < height; y++) {
            uint64_t bits = s->piece->rows[s->y + y] >> s->x & mt_low_bits(width);
            for (int x; bits;) {
                const int count = mt_take_run(&bits, &x);
                memcpy(mt_rows_from(corner, x, y).data, ones, (size_t)count * sizeof *ones);
            }
        }
    }
}

/* The texels that a box of cells is made from. */
static mt_box texels_of(const mt_patching *job, mt_box cells) {
    return (mt_box){first_texel(job, 0, cells.left), first_texel(job, 1, cells.top),
                    first_texel(job, 0, cells.right - 1) + 4,
                    first_texel(job, 1, cells.bottom - 1) + 4};
}

static unsigned read_cells(const mt_patching *job, const mt_patch_source *source, uint32_t region,
                           mt_box cells, mt_patch_scratch *scratch, mt_rows patch) {
    const mt_box box = texels_of(job, cells);
    const size_t size = source->texels.values.size;
    const mt_rows texels = {scratch->texels, MT_WINDOW_SIDE * (ptrdiff_t)size, size},
                  values = {(uint8_t *)scratch->values, sizeof scratch->values[0], patch.size};
    /* A cell reads two texels beyond its own, and one more for each seam in the way. */
    mt_border border = job->border;
    border.reach +=
        mt_max(mt_box_width(box) - mt_box_width(cells), mt_box_height(box) - mt_box_height(cells)) -
        1;
    mt_region_window window;
    mt_open_window(job->from, region, box, job->wraps, &window);
    mt_read_window(&window, source->texels.values, border, source->load ? texels : values);
    const unsigned findings =
        source->load ? load_window(job->cpu, source->load, &window, texels, values) : 0;
    cut_into_cells(job, cells, box, false, values, patch);
    return findings;
}

/* How much of each of a range of cells lies between two of level 0's borders. */
static void overlap_cells(int first, int end, int side, int base_side, int from, int to,
                          float *shares) {
    const int cells = side - mt_halves_unevenly(side);
    for (int cell = first; cell < end; cell++) {
        const int overlap =
            mt_min((cell + 1) * base_side, to * cells) - mt_max(cell * base_side, from * cells);
        *shares++ = (float)mt_max(overlap, 0) / (float)base_side;
    }
}

static void weigh_box(const mt_patching *job, mt_box exact, mt_box cells, mt_rows to) {
    float across[MT_WINDOW_SIDE] = {0}, down[MT_WINDOW_SIDE] = {0};
    overlap_cells(cells.left, cells.right, job->from->width, job->base->width, exact.left,
                  exact.right, across);
    overlap_cells(cells.top, cells.bottom, job->from->height, job->base->height, exact.top,
                  exact.bottom, down);
    for (int y = 0; y < mt_box_height(cells); y++) {
        float *row = (float *)mt_rows_from(to, 0, y).data;
        for (int x = 0; x < mt_box_width(cells); x++)
            row[x] = across[x] * down[y];
    }
}

/* `texels` are the floats of the patch's `core`, or have no data. */
static void weigh(const mt_patching *job, mt_rows source, uint32_t region, mt_box core,
                  mt_patch_scratch *scratch, mt_rows texels, float *weights) {
    const bool has_cells = mt_patches_have_cells(job);
    const mt_box box = has_cells ? texels_of(job, core) : core;
    const mt_rows of_cells = {(uint8_t *)scratch->weights[0], sizeof scratch->weights[0][0],
                              sizeof(float)},
                  of_texels = {(uint8_t *)scratch->weights[has_cells], of_cells.pitch,
                               sizeof(float)};
    if (job->base->regions[region].is_box) {
        weigh_box(job, job->base->regions[region].bounds, core, of_cells);
    } else {
        mt_region_window window;
        mt_open_window(job->from, region, box, (mt_wraps){0}, &window);
        read_weights(&window, source, of_texels);
        if (has_cells)
            cut_into_cells(job, core, box, true, of_texels, of_cells);
    }
    /* A side of 1 has no second texel to cover. */
    const int scale = (job->from->width > 1 ? 1 : 2) * (job->from->height > 1 ? 1 : 2);
    MT_KERNELS(mt_patch_kernels, job->cpu)
        ->halve_weights(of_cells, (float)scale, texels, mt_box_width(core) / 2,
                        mt_box_height(core) / 2, weights);
}

unsigned mt_make_patch(const mt_patching *job, const mt_patch_source *source, const mt_piece *piece,
                       mt_patch_scratch *scratch, mt_rows patch, float *weights) {
    const int margin = mt_patch_margin(job);
    const mt_box own = piece->box,
                 core = {2 * own.left, 2 * own.top, 2 * own.right, 2 * own.bottom},
                 cells = mt_box_grown(core, margin);
    mt_rows floats = mt_rows_from(patch, margin, margin);
    unsigned findings = 0;
    if (mt_patches_have_cells(job)) {
        findings = read_cells(job, source, piece->region, cells, scratch, patch);
    } else {
        mt_region_window window;
        mt_open_window(job->from, piece->region, cells, job->wraps, &window);
        mt_read_window(&window, source->texels.values, job->border, patch);
        /* On level 0 the extension has already filled each block from its own texels. */
        floats.data = source->load ? NULL : floats.data;
    }
    if (!piece->is_whole)
        weigh(job, source->texels.weights, piece->region, core, scratch, floats, weights);
    return findings;
}
