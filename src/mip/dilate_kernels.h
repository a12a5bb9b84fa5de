#ifndef MT_MIP_DILATE_KERNELS_H
#define MT_MIP_DILATE_KERNELS_H

#include "base/cpu.h"
#include "texture/texture.h"

/* One level of a four-channel plain format, with straight alpha. */
typedef struct mt_dilation {
    mt_image image;
    mt_image parent; /* the next level, already spread; no data on the last */
    multum_wrap wrap_u, wrap_v;
    bool replace_faint;
} mt_dilation;

struct mt_dilate_kernels {
    /* Writes row y, and reads the rows beside it. */
    void (*dilate_row)(const mt_dilation *level, int y);
};
MT_DECLARE_KERNELS(mt_dilate_kernels);

#endif
