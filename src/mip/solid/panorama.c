/* Projects an equirectangular panorama onto a cube. Each texel gets the mean over its own solid
 * angle, so that no light is made or lost at any size, where point sampling would miss a small sun
 * or count it twice. The integral is split into two passes of one dimension each.
 *
 * A quadrant, a quarter of the longitudes, covers one side face and a triangle of the top and of
 * the bottom face. From a pole to the equator its rows of cube texels are first the sides of square
 * rings around the pole, and then the rows of the side face. A line is such a row, or a thinner
 * strip of one. A wedge is one column of the panorama.
 *
 * 1. Each wedge is cut where it crosses from one line to the next, and summed within each.
 * 2. Each line is cut into cells, the texels of its row, and its wedges are summed within each.
 * 3. Each cell's sum is divided by its solid angle, and stored.
 *
 * The four quadrants have the same weights, and go through side by side. Threads take bands of
 * lines. */
#include "mip/solid/panorama.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/resize.h"
#include "mip/solid/panorama_kernels.h"
#include "texture/cube.h"
#include "texture/stack.h"

#include <string.h>

/* The second pass cuts along meridians, which slant across a ring's texels. Where those are larger
 * than the panorama's, a ring is made of several thinner lines. */
enum { MAX_LINES_PER_RING = 16 };

/* The face that each quadrant covers, from the panorama's left edge: -Z, -X, +Z, +X. */
static const int side_faces[4] = {5, 1, 4, 0};

typedef struct cube_projection {
    mt_call *call;
    const struct mt_panorama_kernels *kernels;
    const struct mt_texel_kernels *texels;
    mt_image panorama, faces[6];
    mt_recoding recoding;
    mt_wedges wedges;
    int side; /* of a face */
    int half; /* from a pole to the equator there are this many rings, and then as many rows */
    int band_rows;
    int bands; /* in the rings of one hemisphere, and again in its rows */
    int lines_per_ring;
    size_t wedge_stride, cell_stride, worker_floats;
    float *scratch;
    atomic_uint findings;
} cube_projection;

/* Taylor's series, for up to a right angle. The C library's sine may differ between systems. */
static double sine(double angle) {
    double sum = 1;
    for (int n = 25; n > 1; n -= 2)
        sum = 1 - sum * angle * angle / (n * (n - 1));
    return sum * angle;
}

static double cosine(double angle) {
    return sine(MT_PI / 2 - (angle < 0 ? -angle : angle));
}

/* The longitude of a wedge's left edge, from the middle of its quadrant. */
static double wedge_edge(const cube_projection *job, int i) {
    const int width = job->panorama.width;
    return mt_clamp(8 * i - 4 * job->wedges.count, -width, width) * MT_PI / 4 / width;
}

/* Fills in the tables of `job->wedges`. Returns their memory, or NULL. */
static float *plan_wedges(cube_projection *job) {
    const int count = job->wedges.count;
    const int height = job->panorama.height;
    const size_t stride = job->wedge_stride;
    float *cosines = mt_allocate(job->call, (3 * stride + (size_t)height + 1) * sizeof(float));
    if (!cosines)
        return NULL;
    float *edges = cosines + stride;
    float *density = edges + stride;
    float *drops = density + stride;
    edges[0] = -1;
    for (int i = 0; i < count; i++) {
        const double left = wedge_edge(job, i);
        const double right = wedge_edge(job, i + 1);
        cosines[i] = (float)cosine((left + right) / 2);
        edges[i + 1] = i + 1 < count ? (float)(sine(right) / cosine(right)) : 1;
        density[i] = (float)((right - left) / (edges[i + 1] - edges[i]));
    }
    for (size_t i = (size_t)count; i < stride; i++)
        cosines[i] = cosines[count - 1];
    for (int y = 0; y <= height; y++) {
        const double half_chord = sine(MT_PI / 2 * y / height);
        drops[y] = (float)(2 * half_chord * half_chord);
    }
    job->wedges = (mt_wedges){
        .count = count, .cosines = cosines, .edges = edges, .density = density, .drops = drops};
    return cosines;
}

/* The texels along one side of a ring. Rings count out from the pole. */
static int ring_texels(const cube_projection *job, int ring) {
    return job->side - 2 * (job->half - 1 - ring);
}

/* How far out, from 0 to 1, a ring is after `lines` of its lines. */
static float ring_radius(const cube_projection *job, int ring, double lines) {
    const int outer = ring_texels(job, ring);
    const int inner = mt_max(outer - 2, 0);
    return (float)((inner + (outer - inner) * lines / job->lines_per_ring) / job->side);
}

/* Two quadrants share each corner of a ring, and all four a texel on the pole. */
static void join_corners(mt_line cells, int planes, int count) {
    const size_t last = (size_t)count - 1;
    for (size_t c = 0; c < (size_t)planes; c++) {
        float *first_cell = cells.sums + c * cells.stride * 4;
        float *last_cell = first_cell + last * 4;
        const float all = first_cell[0] + first_cell[1] + first_cell[2] + first_cell[3];
        for (int q = 0; q < 4; q++) {
            const float joined = last ? last_cell[q] + first_cell[(q + 1) % 4] : all;
            last_cell[q] = joined;
            first_cell[(q + 1) % 4] = joined;
        }
    }
    cells.measures[0] = cells.measures[last] =
        last ? cells.measures[0] + cells.measures[last] : 4 * cells.measures[0];
}

typedef struct row_place {
    bool is_ring, is_south;
    int index;
} row_place;

/* A worker's scratch holds the first pass's sums, then the planes of one row, and then the lines.
 * The row's planes are its cells' measures and sums, their means, and room for texels of 16 bytes.
 */
enum {
    BLOCK_FLOATS = MT_BAND_LINES * MT_CELL_SUMS * MT_BLOCK_WEDGES,
    MEANS_PLANE = 1 + MT_CELL_SUMS,
    TEXELS_PLANE = MEANS_PLANE + MT_CELL_SUMS,
    ROW_PLANES = TEXELS_PLANE + 4
};

/* Makes one row of texels in each quadrant from its lines, and stores them. */
static void make_row(const cube_projection *job, row_place row, const mt_line *lines,
                     float *scratch) {
    const int planes = job->recoding.load.planes;
    const int side = job->side;
    const int count = row.is_ring ? ring_texels(job, row.index) : side;
    const size_t stride = mt_round_up((size_t)count, MT_MAX_LANES) + MT_MAX_LANES;
    const mt_line cells = {.sums = scratch + stride, .measures = scratch, .stride = stride};
    float *means = scratch + MEANS_PLANE * stride;
    uint8_t *texels = (uint8_t *)(scratch + TEXELS_PLANE * stride);
    memset(scratch, 0, (size_t)(1 + 4 * planes) * stride * sizeof(float));
    for (int j = 0; j < (row.is_ring ? job->lines_per_ring : 1); j++) {
        const float radius = row.is_ring ? ring_radius(job, row.index, j + 0.5) : 1;
        job->kernels->cut_line(&job->wedges, lines[j], planes, count, 2 / ((float)side * radius),
                               cells);
    }
    if (row.is_ring)
        join_corners(cells, planes, count);
    job->kernels->divide(cells, planes, count, (mt_planes){means, stride});
    /* On the side face's unfolded plane, the rings lie beyond its top and bottom edges. */
    const int y = row.is_ring ? row.index - job->half : row.index;
    const int size = mt_format_of(job->panorama.format)->block_size;
    for (int q = 0; q < 4; q++, means += 4 * stride) {
        const mt_unfolded to = mt_unfold((mt_unfolding){.faces = job->faces, .face = side_faces[q]},
                                         (side - count) / 2, row.is_south ? side - 1 - y : y);
        job->texels->store(
            &job->recoding.store,
            (const float *[]){means, means + stride, means + 2 * stride, means + 3 * stride},
            (size_t)count, 0, to.right == size ? to.texel : texels);
        if (to.right != size)
            mt_copy_texels(texels, size, to.texel, to.right, count, size);
    }
}

static size_t line_floats(const cube_projection *job) {
    return (size_t)(1 + 4 * job->recoding.load.planes) * job->wedge_stride;
}

static void make_band(void *argument, int index, int worker) {
    cube_projection *job = argument;
    row_place row = {.is_ring = index / job->bands % 2,
                     .is_south = index / job->bands / 2,
                     .index = index % job->bands * job->band_rows};
    /* The north makes a row that lies on the equator. */
    const int end = mt_min(row.index + job->band_rows,
                           row.is_south && !row.is_ring ? job->side / 2 : job->half);
    const int per_row = row.is_ring ? job->lines_per_ring : 1;
    mt_panorama_band band = {.wedges = &job->wedges,
                             .texels = job->texels,
                             .panorama = row.is_south ? mt_flipped(job->panorama) : job->panorama,
                             .load = job->recoding.load,
                             .line_count = (end - row.index) * per_row,
                             .scratch = job->scratch + (size_t)worker * job->worker_floats};
    float *row_scratch = band.scratch + BLOCK_FLOATS;
    float *next = row_scratch + ROW_PLANES * job->cell_stride;
    for (int j = 0; j <= band.line_count; j++) {
        const int at = row.index + j / per_row;
        band.boundaries[j] = row.is_ring
                                 ? (mt_boundary){ring_radius(job, at, j % per_row), 1}
                                 : (mt_boundary){1, (float)(job->side - 2 * at) / (float)job->side};
    }
    for (int j = 0; j < band.line_count; j++, next += line_floats(job))
        band.lines[j] = (mt_line){
            .sums = next + job->wedge_stride, .measures = next, .stride = job->wedge_stride};
    if (band.line_count)
        job->findings |= job->kernels->cut_wedges(&band);
    for (const mt_line *lines = band.lines; row.index < end; row.index++, lines += per_row)
        make_row(job, row, lines, row_scratch);
    mt_advance(job->call, 1);
}

static bool project(cube_projection *job) {
    mt_call *call = job->call;
    const int quarter = job->panorama.width / 4;
    const int shrinking = mt_max(quarter / job->side, 1);
    job->wedges.count = quarter + quarter % 2;
    job->half = (job->side + 1) / 2;
    job->lines_per_ring = mt_min(shrinking, MAX_LINES_PER_RING);
    job->band_rows = mt_clamp(MT_BAND_LINES / shrinking, 1, job->half);
    job->bands = mt_ceil_div(job->half, job->band_rows);
    job->wedge_stride = mt_round_up((size_t)job->wedges.count, MT_BLOCK_WEDGES) + MT_MAX_LANES;
    job->cell_stride = mt_round_up((size_t)job->side, MT_MAX_LANES) + MT_MAX_LANES;
    job->worker_floats = BLOCK_FLOATS + ROW_PLANES * job->cell_stride +
                         (size_t)(job->band_rows * job->lines_per_ring) * line_floats(job);
    const int workers =
        mt_min(mt_workers_for(call, (uint64_t)job->panorama.width * (uint64_t)job->panorama.height),
               4 * job->bands);
    float *tables = plan_wedges(job);
    job->scratch = mt_allocate(call, (size_t)workers * job->worker_floats * sizeof(float));
    if (mt_start_stage(call, "filter", (size_t)4 * (size_t)job->bands))
        mt_parallel_for(call, workers, 4 * job->bands, make_band, job);
    mt_release(call, job->scratch);
    mt_release(call, tables);
    return mt_ok(call);
}

bool mt_project_panorama(mt_call *call, mt_image panorama, const mt_recoding *recoding,
                         mt_image faces, unsigned *findings) {
    cube_projection job = {.call = call,
                           .kernels = MT_KERNELS(mt_panorama_kernels, call->cpu),
                           .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
                           .panorama = panorama,
                           .recoding = *recoding,
                           .side = faces.width};
    for (int face = 0; face < 6; face++)
        job.faces[face] = mt_stacked(faces, face);
    /* The panorama is enlarged first if the faces are finer than it, and would show its texels as
     * blocks; or if its wedges are too wide, or do not fall alike in each quadrant. */
    enum { FEWEST_COLUMNS = 32 };
    int factor = mt_max((4 * job.side + panorama.width / 2) / panorama.width,
                        mt_ceil_div(FEWEST_COLUMNS, panorama.width));
    while (panorama.width * factor % 4)
        factor++;
    *findings = 0;
    if (factor > 1) {
        job.panorama.width *= factor;
        job.panorama.height *= factor;
        if (!mt_allocate_image(call, &job.panorama))
            return false;
        const mt_resizing enlarging = {.from = panorama,
                                       .to = job.panorama,
                                       .recoding = *recoding,
                                       .wrap_u = MULTUM_WRAP_REPEAT};
        if (!mt_enlarge(call, &enlarging, false, findings))
            return false;
    }
    if (!project(&job))
        return false;
    if (factor > 1)
        mt_release(call, job.panorama.data);
    *findings |= job.findings;
    return true;
}
