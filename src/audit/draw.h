/* Shades pixels twice: with one lookup in the baked texture, as a GPU would, and by supersampling
 * the source over each pixel's footprint, which is the reference. */
#ifndef MT_AUDIT_DRAW_H
#define MT_AUDIT_DRAW_H

#include "audit/workspace.h"

/* The shading that shows faults in the subject's role. */
mt_shading_mode mt_shading_mode_of(const mt_subject *subject);

typedef struct mt_drawing {
    mt_shading_mode mode;
    mt_lookup_kind kind;
    int level;           /* of the source, whose texels are about as wide as the pixels */
    int samples;         /* of the reference, along each side of a pixel */
    bool scatters_light; /* a random light near each pixel's normal, and not `towards` */
    int first_pixel;     /* the number of the first point, which seeds that light */
} mt_drawing;

/* Fills the workspace's `baked` and `reference` with its pixels, encoded for display. */
void mt_draw(mt_workspace *work, const mt_drawing *drawing);

#endif
