/* Resampling to about the same size or a larger one. The chain does the shrinking. */
#ifndef MT_MIP_RESIZE_H
#define MT_MIP_RESIZE_H

#include "mip/resize_kernels.h"
#include "texture/coding.h"
#include "texture/texture.h"

typedef struct mt_resizing {
    mt_image from, to; /* plain */
    mt_recoding recoding;
    multum_wrap wrap_u, wrap_v;
} mt_resizing;

/* Gives the first source texel that output `i` reads, at most one before the image, and its
 * weights. `axis` is 0 for u and 1 for v. */
typedef int mt_resize_rule(const void *user, int axis, int i, float weights[MT_RESIZE_TAPS]);

/* Both add the source's MT_SAW_ bits to `findings`. */
bool mt_resize(mt_call *call, const mt_resizing *job, int taps, mt_resize_rule *rule,
               const void *user, unsigned *findings);

/* Bilinear, as a GPU would draw it, or by repeating texels. */
bool mt_enlarge(mt_call *call, const mt_resizing *job, bool nearest, unsigned *findings);

#endif
