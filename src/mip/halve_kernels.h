/* The inner loops of the linear filters: rows of one level to rows of the next. */
#ifndef MT_MIP_HALVE_KERNELS_H
#define MT_MIP_HALVE_KERNELS_H

#include "mip/filter.h"
#include "texture/texel_kernels.h"

/* Spare floats after each plane of a row that these kernels read. */
enum { MT_HALVE_PADDING = 2 * MT_MAX_LANES };

/* Output rows are made a few at a time, because they share most of their source rows. */
enum { MT_BATCH_ROWS = 4, MT_BATCH_EXTRA_ROWS = 2 * (MT_BATCH_ROWS - 1) };

/* A batch of output rows, or a run of columns of one. */
typedef struct mt_filter_job {
    const mt_axis *x, *y;
    int column, row; /* of the first output, which picks the weights of an odd side */
    size_t count;    /* outputs per row */
    int row_count, planes;
    /* The first plane of each source row, from the first output's first tap on. */
    const float *source[MT_MAX_TAPS + MT_BATCH_EXTRA_ROWS];
    size_t source_stride; /* between planes */
    mt_planes out[MT_BATCH_ROWS];
    mt_planes scratch; /* 2 * MT_BATCH_ROWS planes of count + MT_HALVE_PADDING */
} mt_filter_job;

struct mt_halve_kernels {
    /* A 2x2 box straight from two rows of texels. Returns MT_SAW_ bits. */
    unsigned (*box_texels)(const mt_coding *coding, const uint8_t *top, ptrdiff_t pitch,
                           size_t count, mt_planes out);
    /* The same from two rows of planes. */
    void (*box_planes)(const float *top, const float *bottom, size_t stride, int planes,
                       size_t count, mt_planes out);
    /* Any linear filter, on even or odd sides. */
    void (*filter)(const mt_filter_job *job);
};
MT_DECLARE_KERNELS(mt_halve_kernels);

#endif
