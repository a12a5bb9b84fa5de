#ifndef MT_MIP_SPREAD_KERNELS_H
#define MT_MIP_SPREAD_KERNELS_H

#include "base/cpu.h"
#include "texture/texture.h"

/* One level of a four-channel plain format, with straight alpha. */
typedef struct mt_spread_level {
    mt_image image;
    mt_image parent; /* the next level, already spread; no data on the last */
    multum_wrap wrap_u, wrap_v;
    bool mend_faint;
} mt_spread_level;

struct mt_spread_kernels {
    /* Writes row y, and reads the rows beside it. */
    void (*spread_row)(const mt_spread_level *level, int y);
};
MT_DECLARE_KERNELS(mt_spread_kernels);

#endif
