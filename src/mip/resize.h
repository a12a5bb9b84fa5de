/* Resampling to about the same size or a larger one, with up to four taps each way. Larger
 * reductions are made by the mip chain. */
#ifndef MT_MIP_RESIZE_H
#define MT_MIP_RESIZE_H

#include "mip/resize_kernels.h"
#include "texture/coding.h"
#include "texture/texture.h"

typedef struct mt_resizing {
    mt_image from, to; /* both uncompressed */
    mt_recoding recoding;
    multum_wrap wrap_u, wrap_v;
} mt_resizing;

/* A resampling filter. It returns the first source texel that output `i` reads, and sets the
 * weights from there on. Taps may reach one texel outside the image. `axis` is 0 for u and 1 for v.
 */
typedef int mt_resize_rule(const void *user, int axis, int i, float weights[MT_RESIZE_TAPS]);

/* Resamples by `rule`, which is given `user`. Adds the source's MT_SAW_ bits to `findings`. */
bool mt_resize(mt_call *call, const mt_resizing *job, int taps, mt_resize_rule *rule,
               const void *user, unsigned *findings);

/* mt_resize with a GPU's bilinear or nearest filter. */
bool mt_enlarge(mt_call *call, const mt_resizing *job, bool nearest, unsigned *findings);

#endif
