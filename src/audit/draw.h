/* Shaded pixels, from the baked texture and as the source's mean over their area. */
#ifndef MT_AUDIT_DRAW_H
#define MT_AUDIT_DRAW_H

#include "audit/probe.h"

/* How the subject's role is shown. */
mt_look mt_look_of(const mt_subject *subject);

typedef struct mt_drawing {
    mt_look look;
    mt_lookup_kind kind;
    int level;           /* of the source, whose texels are about as wide as the pixels */
    int samples;         /* of the reference, along each side of a pixel */
    bool scatters_light; /* around each pixel's mean normal; otherwise the probe says where it is */
    int first_pixel;     /* the number of the probe's first, which seeds that light */
} mt_drawing;

/* Fills the probe's `baked` and `truth` with its pixels, on the display's scale. */
void mt_draw(mt_probe *probe, const mt_drawing *drawing);

#endif
