/* The measures. Each sets one mip level's figures and their limits, as docs/audit.md lists them. */
#ifndef MT_AUDIT_MEASURE_H
#define MT_AUDIT_MEASURE_H

#include "audit/pattern_fit.h"
#include "audit/workspace.h"

/* The audit of one baked level. */
typedef struct mt_level_audit {
    mt_workspace *work;
    int level;
    int width, height;
    multum_audit_level *out;
    float coverage;  /* percent of the source that passes the alpha test */
    bool like_gamma; /* the change in brightness is what filtering sRGB values gives */
    bool by_alpha;   /* the cross-talk is what weighting by alpha gives */
} mt_level_audit;

/* The last few levels have too few texels to tell a fault from a block's error. */
static inline bool mt_is_judged(const mt_level_audit *audit) {
    enum { MIN_TEXELS = 256, MIN_BLOCKS = 64 };
    const mt_format *format = mt_format_of(audit->work->subject->shape.format);
    return audit->width * audit->height >=
           mt_max(MIN_TEXELS, MIN_BLOCKS * format->block_width * format->block_height);
}

/* A figure that is not `judged` is reported, but has no limit and so makes no finding. */
static inline void mt_set_figure(const mt_level_audit *audit, multum_figure figure, double value,
                                 bool judged, double limit) {
    audit->out->figures[figure] = (float)value;
    audit->out->limits[figure] = judged ? (float)limit : NAN;
}

/* drawn.c: PSNR, alpha coverage and halos. */
void mt_measure_drawn(const mt_level_audit *audit);
float mt_source_coverage(mt_workspace *work);
void mt_measure_coverage(const mt_level_audit *audit);
void mt_measure_halo(const mt_level_audit *audit);

/* texels.c: compression, brightness, normals, roughness and cross-talk. */
void mt_measure_texels(mt_level_audit *audit);

/* borders.c: seams at the wrap, and bleeding between an atlas's regions. */
void mt_measure_seams(const mt_level_audit *audit);

/* Points just inside the borders of an atlas's regions. */
enum { MT_MAX_BORDER_POINTS = 256 };
typedef struct mt_border_point {
    float at[2];
    uint32_t region;
} mt_border_point;
typedef struct mt_border_points {
    mt_border_point items[MT_MAX_BORDER_POINTS];
    int count;
} mt_border_points;

void mt_find_border_points(const mt_region_map *regions, mt_border_points *borders);
void mt_measure_bleed(const mt_level_audit *audit, const mt_border_points *borders);

#endif
