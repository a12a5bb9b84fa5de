/* Two area-weighted passes of one dimension each, so that no light is made or lost at any size.
 *
 * A quarter of the longitudes covers one side face, and a triangle of the top and of the bottom.
 * From a pole to the equator its rows of cube texels are first the sides of square rings, then the
 * side face's rows. The first pass cuts each column of the panorama, a thin wedge, where it crosses
 * those rows. The second cuts each row into its texels. The four quadrants have the same weights,
 * and go through side by side. */
#include "mip/solid/panorama.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/resize.h"
#include "mip/solid/panorama_kernels.h"
#include "texture/cube.h"
#include "texture/stack.h"

#include <string.h>

#define PI 3.14159265358979323846

/* The second pass cuts along meridians, which slant across a ring's texels. Where those are larger
 * than the panorama's, a ring is made of several thinner lines. */
enum { MAX_LINES_PER_RING = 16 };

static const int side_faces[4] = {5, 1, 4, 0};

typedef struct projection {
    mt_call *call;
    const struct mt_panorama_kernels *kernels;
    const struct mt_texel_kernels *texels;
    mt_image panorama, faces[6];
    mt_recoding recoding;
    mt_wedges wedges;
    int side, half; /* `half` rings, then as many rows */
    int band_rows, bands, lines_per_ring;
    size_t wedge_stride, cell_stride, worker_floats;
    float *scratch;
    atomic_uint findings;
} projection;

/* For up to a right angle. The C library's may differ between systems. */
static double sine(double angle) {
    double sum = 1;
    for (int n = 25; n > 1; n -= 2)
        sum = 1 - sum * angle * angle / (n * (n - 1));
    return sum * angle;
}

static double cosine(double angle) {
    return sine(PI / 2 - (angle < 0 ? -angle : angle));
}

static double wedge_edge(const projection *p, int i) {
    const int width = p->panorama.width;
    return mt_clamp(8 * i - 4 * p->wedges.count, -width, width) * PI / 4 / width;
}

static float *plan_wedges(projection *p) {
    const int count = p->wedges.count, height = p->panorama.height;
    const size_t stride = p->wedge_stride;
    float *cosines = mt_allocate(p->call, (3 * stride + (size_t)height + 1) * sizeof(float));
    if (!cosines)
        return NULL;
    float *edges = cosines + stride, *density = edges + stride, *drops = density + stride;
    edges[0] = -1;
    for (int i = 0; i < count; i++) {
        const double left = wedge_edge(p, i), right = wedge_edge(p, i + 1);
        cosines[i] = (float)cosine((left + right) / 2);
        edges[i + 1] = i + 1 < count ? (float)(sine(right) / cosine(right)) : 1;
        density[i] = (float)((right - left) / (edges[i + 1] - edges[i]));
    }
    for (size_t i = (size_t)count; i < stride; i++)
        cosines[i] = cosines[count - 1];
    for (int y = 0; y <= height; y++) {
        const double half_chord = sine(PI / 2 * y / height);
        drops[y] = (float)(2 * half_chord * half_chord);
    }
    p->wedges = (mt_wedges){count, cosines, edges, density, drops};
    return cosines;
}

/* Rings count out from the pole. */
static int ring_texels(const projection *p, int ring) {
    return p->side - 2 * (p->half - 1 - ring);
}

/* How far out, from 0 to 1, a ring is after `lines` of its lines. */
static float ring_radius(const projection *p, int ring, double lines) {
    const int outer = ring_texels(p, ring), inner = mt_max(outer - 2, 0);
    return (float)((inner + (outer - inner) * lines / p->lines_per_ring) / p->side);
}

/* Two quadrants share each corner of a ring, and all four a texel on the pole. */
static void join_corners(mt_line cells, int planes, int count) {
    const size_t last = (size_t)count - 1;
    for (size_t c = 0; c < (size_t)planes; c++) {
        float *starts = cells.sums + c * cells.stride * 4, *ends = starts + last * 4;
        const float all = starts[0] + starts[1] + starts[2] + starts[3];
        for (int q = 0; q < 4; q++)
            starts[(q + 1) % 4] = ends[q] = last ? ends[q] + starts[(q + 1) % 4] : all;
    }
    cells.measures[0] = cells.measures[last] =
        last ? cells.measures[0] + cells.measures[last] : 4 * cells.measures[0];
}

typedef struct row_place {
    bool is_ring, is_south;
    int index;
} row_place;

static void make_row(const projection *p, row_place row, const mt_line *lines, float *scratch) {
    const int planes = p->recoding.load.planes, side = p->side;
    const int count = row.is_ring ? ring_texels(p, row.index) : side;
    const size_t stride = mt_round_up((size_t)count, MT_MAX_LANES) + MT_MAX_LANES;
    const mt_line cells = {scratch + stride, scratch, stride};
    float *means = scratch + 17 * stride;
    uint8_t *texels = (uint8_t *)(means + 16 * stride);
    memset(scratch, 0, (size_t)(1 + 4 * planes) * stride * sizeof(float));
    for (int j = 0; j < (row.is_ring ? p->lines_per_ring : 1); j++) {
        const float radius = row.is_ring ? ring_radius(p, row.index, j + 0.5) : 1;
        p->kernels->cut_line(&p->wedges, lines[j], planes, count, 2 / ((float)side * radius),
                             cells);
    }
    if (row.is_ring)
        join_corners(cells, planes, count);
    p->kernels->divide(cells, planes, count, (mt_planes){means, stride});
    const int y = row.is_ring ? row.index - p->half : row.index;
    const int size = mt_format_of(p->panorama.format)->block_size;
    for (int q = 0; q < 4; q++, means += 4 * stride) {
        const mt_unfolded to = mt_unfold((mt_unfolding){.faces = p->faces, .face = side_faces[q]},
                                         (side - count) / 2, row.is_south ? side - 1 - y : y);
        p->texels->store(
            &p->recoding.store,
            (const float *[]){means, means + stride, means + 2 * stride, means + 3 * stride},
            (size_t)count, 0, to.right == size ? to.texel : texels);
        if (to.right != size)
            mt_copy_texels(texels, size, to.texel, to.right, count, size);
    }
}

/* A worker's scratch: the first pass's sums, a row's cells, means and texels, and the lines. */
enum { BLOCK_FLOATS = MT_BAND_LINES * 16 * MT_BLOCK_WEDGES, ROW_PLANES = 17 + 16 + 4 };

static size_t line_floats(const projection *p) {
    return (size_t)(1 + 4 * p->recoding.load.planes) * p->wedge_stride;
}

static void make_band(void *argument, int index, int worker) {
    projection *p = argument;
    row_place row = {index / p->bands % 2, index / p->bands / 2, index % p->bands * p->band_rows};
    /* The north makes a row that lies on the equator. */
    const int end =
        mt_min(row.index + p->band_rows, row.is_south && !row.is_ring ? p->side / 2 : p->half);
    const int per_row = row.is_ring ? p->lines_per_ring : 1;
    mt_panorama_band band = {&p->wedges,
                             p->texels,
                             row.is_south ? mt_flipped(p->panorama) : p->panorama,
                             p->recoding.load,
                             (end - row.index) * per_row,
                             .scratch = p->scratch + (size_t)worker * p->worker_floats};
    float *row_scratch = band.scratch + BLOCK_FLOATS,
          *next = row_scratch + ROW_PLANES * p->cell_stride;
    for (int j = 0; j <= band.line_count; j++) {
        const int at = row.index + j / per_row;
        band.boundaries[j] = row.is_ring
                                 ? (mt_boundary){ring_radius(p, at, j % per_row), 1}
                                 : (mt_boundary){1, (float)(p->side - 2 * at) / (float)p->side};
    }
    for (int j = 0; j < band.line_count; j++, next += line_floats(p))
        band.lines[j] = (mt_line){next + p->wedge_stride, next, p->wedge_stride};
    if (band.line_count)
        p->findings |= p->kernels->cut_wedges(&band);
    for (const mt_line *lines = band.lines; row.index < end; row.index++, lines += per_row)
        make_row(p, row, lines, row_scratch);
    mt_advance(p->call, 1);
}

static bool project(projection *p) {
    mt_call *call = p->call;
    const int quarter = p->panorama.width / 4, shrinking = mt_max(quarter / p->side, 1);
    p->wedges.count = quarter + quarter % 2;
    p->half = (p->side + 1) / 2;
    p->lines_per_ring = mt_min(shrinking, MAX_LINES_PER_RING);
    p->band_rows = mt_clamp(MT_BAND_LINES / shrinking, 1, p->half);
    p->bands = mt_ceil_div(p->half, p->band_rows);
    p->wedge_stride = mt_round_up((size_t)p->wedges.count, MT_BLOCK_WEDGES) + MT_MAX_LANES;
    p->cell_stride = mt_round_up((size_t)p->side, MT_MAX_LANES) + MT_MAX_LANES;
    p->worker_floats = BLOCK_FLOATS + ROW_PLANES * p->cell_stride +
                       (size_t)(p->band_rows * p->lines_per_ring) * line_floats(p);
    const int workers =
        mt_min(mt_workers_for(call, (uint64_t)p->panorama.width * (uint64_t)p->panorama.height),
               4 * p->bands);
    float *tables = plan_wedges(p);
    p->scratch = mt_allocate(call, (size_t)workers * p->worker_floats * sizeof(float));
    if (mt_start_stage(call, "filter", (size_t)4 * (size_t)p->bands))
        mt_parallel_for(call, workers, 4 * p->bands, make_band, p);
    mt_release(call, p->scratch);
    mt_release(call, tables);
    return mt_ok(call);
}

bool mt_project_panorama(mt_call *call, mt_image panorama, const mt_recoding *recoding,
                         mt_image faces, unsigned *findings) {
    projection p = {call,
                    MT_KERNELS(mt_panorama_kernels, call->cpu),
                    MT_KERNELS(mt_texel_kernels, call->cpu),
                    panorama,
                    .recoding = *recoding,
                    .side = faces.width};
    for (int face = 0; face < 6; face++)
        p.faces[face] = mt_stacked(faces, face);
    /* Faces finer than the panorama would show its texels as blocks. Wedges must also be thin, and
     * fall alike in each quadrant. */
    enum { FEWEST_COLUMNS = 32 };
    int factor = mt_max((4 * p.side + panorama.width / 2) / panorama.width,
                        mt_ceil_div(FEWEST_COLUMNS, panorama.width));
    while (panorama.width * factor % 4)
        factor++;
    *findings = 0;
    if (factor > 1) {
        p.panorama.width *= factor, p.panorama.height *= factor;
        if (!mt_allocate_image(call, &p.panorama) ||
            !mt_enlarge(
                call, &(mt_resizing){panorama, p.panorama, *recoding, .wrap_u = MULTUM_WRAP_REPEAT},
                false, findings))
            return false;
    }
    if (!project(&p))
        return false;
    if (factor > 1)
        mt_release(call, p.panorama.data);
    *findings |= p.findings;
    return true;
}
