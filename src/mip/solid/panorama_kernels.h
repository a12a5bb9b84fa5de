/* The two passes of a panorama's projection; panorama.c describes them and defines the terms. */
#ifndef MT_MIP_SOLID_PANORAMA_KERNELS_H
#define MT_MIP_SOLID_PANORAMA_KERNELS_H

#include "texture/texel_kernels.h"
#include "texture/texture.h"

/* The first pass takes a block of wedges at a time, through all the lines of a band. */
enum { MT_BLOCK_WEDGES = 64, MT_BAND_LINES = 32 };

/* A cell has a sum for each of up to four planes in each of the four quadrants. */
enum { MT_CELL_SUMS = 4 * 4 };

/* A block's planes are a little longer than it, as loads need. */
enum { MT_BLOCK_STRIDE = MT_BLOCK_WEDGES + MT_MAX_LANES };

/* What is the same for every band. A drop is 1 minus the sine of a latitude: solid angle is drop
 * times longitude, and floats hold it well near the pole. */
typedef struct mt_wedges {
    int count;            /* in a quadrant; the arrays are padded to whole blocks */
    const float *cosines; /* of the longitude of each one's middle, from the quadrant's middle */
    const float *edges;   /* the tangents of the longitudes between them, from -1 to 1 */
    const float *density; /* longitude per unit of tangent */
    const float *drops;   /* of the top of each row of the panorama, and the bottom of the last */
} mt_wedges;

/* A boundary between lines: the direction of its middle, out from the polar axis and up it. */
typedef struct mt_boundary {
    float out, up;
} mt_boundary;

/* Sums of light, as plane c of cell i in quadrant q at [(c * stride + i) * 4 + q], and the measure
 * that each was summed over. */
typedef struct mt_line {
    float *sums, *measures;
    size_t stride;
} mt_line;

typedef struct mt_panorama_band {
    const mt_wedges *wedges;
    const struct mt_texel_kernels *texels;
    mt_image panorama; /* with this band's pole at the top */
    mt_coding load;
    int line_count;
    mt_boundary boundaries[MT_BAND_LINES + 1];
    mt_line lines[MT_BAND_LINES]; /* get one cell per wedge */
    float *scratch;               /* MT_BAND_LINES * MT_CELL_SUMS * MT_BLOCK_WEDGES floats */
} mt_panorama_band;

struct mt_panorama_kernels {
    /* The first pass: fills the band's lines. Returns MT_SAW_ bits. */
    unsigned (*cut_wedges)(const mt_panorama_band *band);
    /* The second pass: adds a line to `count` cells, which are each `width` wide in tangent and are
     * centred on the quadrant. */
    void (*cut_line)(const mt_wedges *wedges, mt_line line, int planes, int count, float width,
                     mt_line cells);
    /* Divides sums by measures. Plane c of quadrant q goes to plane 4 * q + c of `means`. */
    void (*divide)(mt_line cells, int planes, int count, mt_planes means);
};
MT_DECLARE_KERNELS(mt_panorama_kernels);

#endif
