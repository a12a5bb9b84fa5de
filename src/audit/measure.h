/* The measures. Each fills in the figures and limits of one baked level that apply to the subject.
 */
#ifndef MT_AUDIT_MEASURE_H
#define MT_AUDIT_MEASURE_H

#include "audit/probe.h"

typedef struct mt_measuring {
    mt_probe *probe;
    int level;
    int width, height;
    multum_audit_level *out;
    float coverage;  /* percent of the source that passes */
    bool like_gamma; /* the change in brightness is what filtering sRGB values gives */
    bool by_alpha;   /* the cross-talk is what weighting by alpha gives */
} mt_measuring;

/* The last few levels have too few texels to tell a fault from a block's error. */
static inline bool mt_is_judged(const mt_measuring *m) {
    const mt_format *format = mt_format_of(m->probe->subject->shape.format);
    return m->width * m->height >= mt_max(256, 64 * format->block_width * format->block_height);
}

static inline void mt_set_figure(const mt_measuring *m, multum_figure figure, double value,
                                 bool judged, double limit) {
    m->out->figures[figure] = (float)value;
    m->out->limits[figure] = judged ? (float)limit : NAN;
}

/* drawn.c */
void mt_measure_drawn(const mt_measuring *m);
float mt_source_coverage(mt_probe *probe);
void mt_measure_coverage(const mt_measuring *m);
void mt_measure_halo(const mt_measuring *m);

/* texels.c: compression, brightness, normals, roughness and cross-talk. */
void mt_measure_texels(mt_measuring *m);

/* borders.c */
void mt_measure_seams(const mt_measuring *m);

/* Places just inside the borders of an atlas's regions. */
enum { MT_MOST_RIMS = 256 };
typedef struct mt_rim {
    float at[2];
    uint32_t region;
} mt_rim;
typedef struct mt_rims {
    mt_rim items[MT_MOST_RIMS];
    int count;
} mt_rims;

void mt_find_rims(const mt_region_map *regions, mt_rims *rims);
void mt_measure_bleed(const mt_measuring *m, const mt_rims *rims);

#endif
