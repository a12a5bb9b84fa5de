/* The inner loops of panorama.c. The first pass gives each lane a wedge, and goes down the rows of
 * the panorama, adding each to the lines that it overlaps. The second goes along a line, with the
 * four quadrants in four lanes. */
#include "mip/solid/panorama_kernels.h"

#include "base/vector.h"

enum { VECTORS = MT_BLOCK_WEDGES / MT_LANES };

typedef struct wedge_block {
    _Alignas(64) float row[4][4][MT_BLOCK_STRIDE]; /* by quadrant and plane */
    vfloat drops[MT_BAND_LINES + 1][VECTORS];      /* where each boundary crosses each wedge */
    const mt_panorama_band *band;
    int first, count;        /* wedges */
    int first_line[VECTORS]; /* that the next row can still reach */
} wedge_block;

/* 1 - up / length, in a form that does not cancel near the pole. */
static void find_drops(wedge_block *block) {
    const mt_panorama_band *band = block->band;
    for (int j = 0; j <= band->line_count; j++) {
        const float out = band->boundaries[j].out;
        for (int v = 0; v < VECTORS; v++) {
            const vfloat up = v_load(band->wedges->cosines + block->first + v * MT_LANES) *
                              band->boundaries[j].up;
            const vfloat length = v_sqrt(up * up + out * out);
            block->drops[j][v] = out * out / (length * (length + up));
        }
    }
}

/* The row of the panorama that holds the least or greatest drop of a boundary. */
static int row_at(const wedge_block *block, int boundary, bool greatest) {
    const float *drops = (const float *)block->drops[boundary];
    float drop = drops[0];
    for (int i = 1; i < block->count; i++)
        drop = (drops[i] > drop) == greatest ? drops[i] : drop;
    int row = 0;
    for (int step = MULTUM_MAX_SIDE * 2; step; step /= 2)
        if (row + step < block->band->panorama.height &&
            block->band->wedges->drops[row + step] <= drop)
            row += step;
    return row;
}

static unsigned load_row(wedge_block *block, int y) {
    const mt_panorama_band *band = block->band;
    const mt_image *panorama = &band->panorama;
    const ptrdiff_t size = (ptrdiff_t)mt_sample_size(band->load.sample) * band->load.channels;
    unsigned findings = 0;
    for (int q = 0; q < 4; q++) {
        const int left = q * (panorama->width / 4) - band->wedges->count / 2 + block->first;
        for (int done = 0, count; done < block->count; done += count) {
            const int x = left + done < 0 ? left + done + panorama->width : left + done;
            count = mt_min(block->count - done, panorama->width - x);
            findings |= band->texels->load(&band->load, mt_row(panorama, y) + x * size,
                                           (size_t)count, 2 * panorama->pitch,
                                           (mt_planes){block->row[q][0] + done, MT_BLOCK_STRIDE});
        }
    }
    return findings;
}

/* The sums of one vector of wedges on one line, by plane and quadrant. */
MT_INLINE vfloat *sums_of(const wedge_block *block, int planes, int vector, int line) {
    return (vfloat *)block->band->scratch + (vector * block->band->line_count + line) * planes * 4;
}

/* Adds row `y` of the panorama to each line, weighted by the drop that they share. */
MT_INLINE void add_row(wedge_block *block, int planes, int y) {
    const int lines = block->band->line_count;
    const vfloat top = v_splat(block->band->wedges->drops[y]);
    const vfloat bottom = v_splat(block->band->wedges->drops[y + 1]);
    for (int v = 0; v * MT_LANES < block->count; v++) {
        int j = block->first_line[v];
        while (j < lines && v_all(block->drops[j + 1][v] <= top))
            j++;
        block->first_line[v] = j;
        vfloat values[MT_CELL_SUMS];
        MT_UNROLL for (int i = 0; i < 4 * planes; i++) {
            values[i] = v_load(block->row[i % 4][i / 4] + v * MT_LANES);
        }
        for (; j < lines && v_any(block->drops[j][v] < bottom); j++) {
            const vfloat overlap = v_max(
                v_min(block->drops[j + 1][v], bottom) - v_max(block->drops[j][v], top), v_splat(0));
            vfloat *sums = sums_of(block, planes, v, j);
            MT_UNROLL for (int i = 0; i < 4 * planes; i++) {
                sums[i] += values[i] * overlap;
            }
        }
    }
}

static void store_lines(const wedge_block *block, int planes) {
    for (int j = 0; j < block->band->line_count; j++) {
        const mt_line line = block->band->lines[j];
        for (int v = 0; v * MT_LANES < block->count; v++) {
            const size_t at = (size_t)block->first + (size_t)v * MT_LANES;
            v_store(line.measures + at, block->drops[j + 1][v] - block->drops[j][v]);
            for (int c = 0; c < planes; c++)
                v_store_records(line.sums + ((size_t)c * line.stride + at) * 4, 4,
                                sums_of(block, planes, v, j) + 4 * c);
        }
    }
}

/* Calls `function` with a constant count of planes as its second argument. */
#define FOR_PLANES(planes, function, first, ...)     \
    switch (planes) {                                \
    case 1: function(first, 1, __VA_ARGS__); break;  \
    case 2: function(first, 2, __VA_ARGS__); break;  \
    case 3: function(first, 3, __VA_ARGS__); break;  \
    default: function(first, 4, __VA_ARGS__); break; \
    }

static unsigned cut_wedges(const mt_panorama_band *band) {
    const int planes = band->load.planes;
    wedge_block block = {.band = band};
    unsigned findings = 0;
    for (; block.first < band->wedges->count; block.first += MT_BLOCK_WEDGES) {
        block.count = mt_min(MT_BLOCK_WEDGES, band->wedges->count - block.first);
        find_drops(&block);
        memset(block.first_line, 0, sizeof block.first_line);
        memset(band->scratch, 0, sizeof(vfloat[VECTORS][4]) * (size_t)(band->line_count * planes));
        const int last = row_at(&block, band->line_count, true);
        for (int y = row_at(&block, 0, false); y <= last; y++) {
            findings |= load_row(&block, y);
            FOR_PLANES(planes, add_row, &block, y)
        }
        store_lines(&block, planes);
    }
    return findings;
}

/* Walks the edges of wedges and of cells together. Each piece between two edges adds its wedge's
 * sums to its cell, weighted by the longitude that it spans. */
MT_INLINE void cut_planes(const mt_wedges *wedges, int planes, mt_line line, int count, float width,
                          mt_line cells) {
    const vquad *from = (const vquad *)line.sums;
    vquad *to = (vquad *)cells.sums;
    const float *edges = wedges->edges;
    const float *density = wedges->density;
    float at = -1;
    for (size_t cell = 0, i = 0; cell < (size_t)count; cell++) {
        const float end =
            cell + 1 < (size_t)count ? (float)(2 * (int)cell + 2 - count) * (width / 2) : 1;
        vquad sums[4] = {0};
        float measure = 0;
        for (;; i++) {
            const float next = edges[i + 1] < end ? edges[i + 1] : end;
            const float longitude = (next - at) * density[i];
            MT_UNROLL for (int c = 0; c < planes; c++) {
                sums[c] += from[c * line.stride + i] * longitude;
            }
            measure += line.measures[i] * longitude;
            at = next;
            if (edges[i + 1] >= end)
                break;
        }
        MT_UNROLL for (int c = 0; c < planes; c++) {
            to[c * cells.stride + cell] += sums[c];
        }
        cells.measures[cell] += measure;
    }
}

static void cut_line(const mt_wedges *wedges, mt_line line, int planes, int count, float width,
                     mt_line cells) {
    FOR_PLANES(planes, cut_planes, wedges, line, count, width, cells)
}

static void divide(mt_line cells, int planes, int count, mt_planes means) {
    for (size_t x = 0; x < (size_t)count; x += MT_LANES) {
        const vfloat scale = 1.0F / v_max(v_load(cells.measures + x), v_splat(0x1p-100F));
        for (int c = 0; c < planes; c++) {
            vfloat sums[4];
            v_load_records(cells.sums + ((size_t)c * cells.stride + x) * 4, 4, sums);
            MT_UNROLL for (int q = 0; q < 4; q++) {
                v_store(means.data + (size_t)(4 * q + c) * means.stride + x, sums[q] * scale);
            }
        }
    }
}

const struct mt_panorama_kernels MT_PER_ISA(mt_panorama_kernels) = {
    .cut_wedges = cut_wedges, .cut_line = cut_line, .divide = divide};
