/* BC6H's fourteen layouts, from the Khronos Data Format specification. */
#ifndef MT_CODEC_BC_BC6H_MODES_H
#define MT_CODEC_BC_BC6H_MODES_H

#include <stdint.h>

/* A run of one endpoint channel's bits, stored from `first` to `last`, which may go downwards. */
typedef struct mt_bc6h_run {
    uint8_t value; /* 3 * endpoint + channel */
    uint8_t first, last;
} mt_bc6h_run;

typedef struct mt_bc6h_mode {
    uint8_t number, subsets, endpoint_bits;
    uint8_t
        delta_bits[3]; /* of the later endpoints' offsets from the first; 0 if they stand alone */
    uint8_t run_count;
    mt_bc6h_run runs[24];
} mt_bc6h_mode;

/* NULL for a reserved number. */
const mt_bc6h_mode *mt_bc6h_mode_of(unsigned number);

#endif
