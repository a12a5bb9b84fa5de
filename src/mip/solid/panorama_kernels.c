#include "mip/solid/panorama_kernels.h"

#include "base/vector.h"

enum { VECTORS = MT_BLOCK_WEDGES / MT_LANES };

typedef struct block {
    _Alignas(64) float row[4][4][MT_BLOCK_STRIDE]; /* by quadrant and plane */
    vfloat drops[MT_BAND_LINES + 1][VECTORS];
    const mt_panorama_band *band;
    int first, count;        /* wedges */
    int first_line[VECTORS]; /* that the next row can still reach */
} block;

static void find_drops(block *b) {
    const mt_panorama_band *band = b->band;
    for (int j = 0; j <= band->line_count; j++) {
        const float out = band->boundaries[j].out;
        for (int v = 0; v < VECTORS; v++) {
            const vfloat up =
                v_load(band->wedges->cosines + b->first + v * MT_LANES) * band->boundaries[j].up;
            const vfloat length = v_sqrt(up * up + out * out);
            b->drops[j][v] = out * out / (length * (length + up));
        }
    }
}

/* The row of the panorama that holds the least or greatest drop of a boundary. */
static int row_at(const block *b, int boundary, bool greatest) {
    const float *drops = (const float *)b->drops[boundary];
    float drop = drops[0];
    for (int i = 1; i < b->count; i++)
        drop = (drops[i] > drop) == greatest ? drops[i] : drop;
    int row = 0;
    for (int step = MULTUM_MAX_SIDE * 2; step; step /= 2)
        if (row + step < b->band->panorama.height && b->band->wedges->drops[row + step] <= drop)
            row += step;
    return row;
}

static unsigned load_row(block *b, int y) {
    const mt_panorama_band *band = b->band;
    const mt_image *panorama = &band->panorama;
    const ptrdiff_t size = (ptrdiff_t)mt_sample_size(band->load.sample) * band->load.channels;
    unsigned findings = 0;
    for (int q = 0; q < 4; q++) {
        const int left = q * (panorama->width / 4) - band->wedges->count / 2 + b->first;
        for (int done = 0, count; done < b->count; done += count) {
            const int x = left + done < 0 ? left + done + panorama->width : left + done;
            count = mt_min(b->count - done, panorama->width - x);
            findings |= band->texels->load(&band->load, mt_row(panorama, y) + x * size,
                                           (size_t)count, 2 * panorama->pitch,
                                           (mt_planes){b->row[q][0] + done, MT_BLOCK_STRIDE});
        }
    }
    return findings;
}

/* The sums of one vector of wedges on one line, by plane and quadrant. */
MT_INLINE vfloat *sums_of(const block *b, int planes, int vector, int line) {
    return (vfloat *)b->band->scratch + (vector * b->band->line_count + line) * planes * 4;
}

MT_INLINE void add_row(block *b, int planes, int y) {
    const int lines = b->band->line_count;
    const vfloat top = v_splat(b->band->wedges->drops[y]),
                 bottom = v_splat(b->band->wedges->drops[y + 1]);
    for (int v = 0; v * MT_LANES < b->count; v++) {
        int j = b->first_line[v];
        while (j < lines && v_all(b->drops[j + 1][v] <= top))
            j++;
        b->first_line[v] = j;
        vfloat values[16];
        MT_UNROLL for (int i = 0; i < 4 * planes; i++) values[i] =
            v_load(b->row[i % 4][i / 4] + v * MT_LANES);
        for (; j < lines && v_any(b->drops[j][v] < bottom); j++) {
            const vfloat overlap =
                v_max(v_min(b->drops[j + 1][v], bottom) - v_max(b->drops[j][v], top), v_splat(0));
            vfloat *sums = sums_of(b, planes, v, j);
            MT_UNROLL for (int i = 0; i < 4 * planes; i++) sums[i] += values[i] * overlap;
        }
    }
}

static void store_lines(const block *b, int planes) {
    for (int j = 0; j < b->band->line_count; j++) {
        const mt_line line = b->band->lines[j];
        for (int v = 0; v * MT_LANES < b->count; v++) {
            const size_t at = (size_t)b->first + (size_t)v * MT_LANES;
            v_store(line.measures + at, b->drops[j + 1][v] - b->drops[j][v]);
            for (int c = 0; c < planes; c++)
                v_store_records(line.sums + ((size_t)c * line.stride + at) * 4, 4,
                                sums_of(b, planes, v, j) + 4 * c);
        }
    }
}

#define FOR_PLANES(planes, function, first, ...)     \
    switch (planes) {                                \
    case 1: function(first, 1, __VA_ARGS__); break;  \
    case 2: function(first, 2, __VA_ARGS__); break;  \
    case 3: function(first, 3, __VA_ARGS__); break;  \
    default: function(first, 4, __VA_ARGS__); break; \
    }

static unsigned cut_wedges(const mt_panorama_band *band) {
    const int planes = band->load.planes;
    block b = {.band = band};
    unsigned findings = 0;
    for (; b.first < band->wedges->count; b.first += MT_BLOCK_WEDGES) {
        b.count = mt_min(MT_BLOCK_WEDGES, band->wedges->count - b.first);
        find_drops(&b);
        memset(b.first_line, 0, sizeof b.first_line);
        memset(band->scratch, 0, sizeof(vfloat[VECTORS][4]) * (size_t)(band->line_count * planes));
        for (int y = row_at(&b, 0, false), last = row_at(&b, band->line_count, true); y <= last;
             y++) {
            findings |= load_row(&b, y);
            FOR_PLANES(planes, add_row, &b, y)
        }
        store_lines(&b, planes);
    }
    return findings;
}

MT_INLINE void cut_planes(const mt_wedges *wedges, int planes, mt_line line, int count, float width,
                          mt_line cells) {
    const vquad *from = (const vquad *)line.sums;
    vquad *to = (vquad *)cells.sums;
    const float *edges = wedges->edges, *density = wedges->density;
    float at = -1;
    for (size_t cell = 0, i = 0; cell < (size_t)count; cell++) {
        const float end =
            cell + 1 < (size_t)count ? (float)(2 * (int)cell + 2 - count) * (width / 2) : 1;
        vquad sums[4] = {0};
        float measure = 0;
        for (;; i++) {
            const float next = edges[i + 1] < end ? edges[i + 1] : end;
            const float longitude = (next - at) * density[i];
            MT_UNROLL for (int c = 0; c < planes; c++) sums[c] +=
                from[c * line.stride + i] * longitude;
            measure += line.measures[i] * longitude;
            at = next;
            if (edges[i + 1] >= end)
                break;
        }
        MT_UNROLL for (int c = 0; c < planes; c++) to[c * cells.stride + cell] += sums[c];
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
            MT_UNROLL for (int q = 0; q < 4; q++)
                v_store(means.data + (size_t)(4 * q + c) * means.stride + x, sums[q] * scale);
        }
    }
}

const struct mt_panorama_kernels MT_PER_ISA(mt_panorama_kernels) = {cut_wedges, cut_line, divide};
