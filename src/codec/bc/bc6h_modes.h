/* BC6H's fourteen modes, from the Khronos Data Format Specification. A block holds, from its lowest
 * bit: the mode's number, the endpoints' bits in an order that each mode has to itself, the
 * partition if there are two subsets, and the indices. */
#ifndef MT_CODEC_BC_BC6H_MODES_H
#define MT_CODEC_BC_BC6H_MODES_H

#include <stdint.h>

/* A block's values: each is one channel of one endpoint. Endpoints 2 and 3 are the second subset's.
 */
enum { R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3, MT_BC6H_VALUES };

/* Bits `first` to `last` of a value, which lie side by side in the block. */
typedef struct mt_bc6h_run {
    uint8_t value, first, last;
} mt_bc6h_run;

typedef struct mt_bc6h_mode {
    uint8_t number, subsets, endpoint_bits;
    /* By channel, of the later endpoints' deltas from the first; 0 if they are stored whole. */
    uint8_t delta_bits[3];
    uint8_t run_count;
    mt_bc6h_run runs[24];
} mt_bc6h_mode;

enum {
    MT_BC6H_MODES = 14,
    MT_BC6H_PLAIN_MODE = 10, /* the place in the table of the mode with one subset and no deltas */
    MT_BC6H_PARTITION_BITS = 5
};

/* clang-format off */
static const mt_bc6h_mode mt_bc6h_modes[MT_BC6H_MODES] = {
    {.number = 0, .subsets = 2, .endpoint_bits = 10, .delta_bits = {5, 5, 5}, .run_count = 19,
     .runs = {{G2, 4, 4}, {B2, 4, 4}, {B3, 4, 4}, {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9},
              {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3},
              {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4},
              {B3, 3, 3}}},
    {.number = 1, .subsets = 2, .endpoint_bits = 7, .delta_bits = {6, 6, 6}, .run_count = 23,
     .runs = {{G2, 5, 5}, {G3, 4, 4}, {G3, 5, 5}, {R0, 0, 6}, {B3, 0, 0}, {B3, 1, 1},
              {B2, 4, 4}, {G0, 0, 6}, {B2, 5, 5}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 6},
              {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5},
              {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    {.number = 2, .subsets = 2, .endpoint_bits = 11, .delta_bits = {5, 4, 4}, .run_count = 18,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {R0, 10, 10}, {G2, 0, 3},
              {G1, 0, 3}, {G0, 10, 10}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10},
              {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {.number = 6, .subsets = 2, .endpoint_bits = 11, .delta_bits = {4, 5, 4}, .run_count = 20,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {G3, 4, 4},
              {G2, 0, 3}, {G1, 0, 4}, {G0, 10, 10}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10},
              {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 3}, {B3, 0, 0}, {B3, 2, 2}, {R3, 0, 3},
              {G2, 4, 4}, {B3, 3, 3}}},
    {.number = 10, .subsets = 2, .endpoint_bits = 11, .delta_bits = {4, 4, 5}, .run_count = 20,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {B2, 4, 4},
              {G2, 0, 3}, {G1, 0, 3}, {G0, 10, 10}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4},
              {B0, 10, 10}, {B2, 0, 3}, {R2, 0, 3}, {B3, 1, 1}, {B3, 2, 2}, {R3, 0, 3},
              {B3, 4, 4}, {B3, 3, 3}}},
    {.number = 14, .subsets = 2, .endpoint_bits = 9, .delta_bits = {5, 5, 5}, .run_count = 19,
     .runs = {{R0, 0, 8}, {B2, 4, 4}, {G0, 0, 8}, {G2, 4, 4}, {B0, 0, 8}, {B3, 4, 4},
              {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3},
              {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4},
              {B3, 3, 3}}},
    {.number = 18, .subsets = 2, .endpoint_bits = 8, .delta_bits = {6, 5, 5}, .run_count = 19,
     .runs = {{R0, 0, 7}, {G3, 4, 4}, {B2, 4, 4}, {G0, 0, 7}, {B3, 2, 2}, {G2, 4, 4},
              {B0, 0, 7}, {B3, 3, 3}, {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 4},
              {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 5},
              {R3, 0, 5}}},
    {.number = 22, .subsets = 2, .endpoint_bits = 8, .delta_bits = {5, 6, 5}, .run_count = 21,
     .runs = {{R0, 0, 7}, {B3, 0, 0}, {B2, 4, 4}, {G0, 0, 7}, {G2, 5, 5}, {G2, 4, 4},
              {B0, 0, 7}, {G3, 5, 5}, {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3},
              {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
              {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {.number = 26, .subsets = 2, .endpoint_bits = 8, .delta_bits = {5, 5, 6}, .run_count = 21,
     .runs = {{R0, 0, 7}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 7}, {B2, 5, 5}, {G2, 4, 4},
              {B0, 0, 7}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3},
              {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 4},
              {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
    {.number = 30, .subsets = 2, .endpoint_bits = 6, .delta_bits = {0}, .run_count = 23,
     .runs = {{R0, 0, 5}, {G3, 4, 4}, {B3, 0, 0}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 5},
              {G2, 5, 5}, {B2, 5, 5}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 5}, {G3, 5, 5},
              {B3, 3, 3}, {B3, 5, 5}, {B3, 4, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5},
              {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
    {.number = 3, .subsets = 1, .endpoint_bits = 10, .delta_bits = {0}, .run_count = 6,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 9}, {G1, 0, 9}, {B1, 0, 9}}},
    {.number = 7, .subsets = 1, .endpoint_bits = 11, .delta_bits = {9, 9, 9}, .run_count = 9,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 8}, {R0, 10, 10}, {G1, 0, 8},
              {G0, 10, 10}, {B1, 0, 8}, {B0, 10, 10}}},
    {.number = 11, .subsets = 1, .endpoint_bits = 12, .delta_bits = {8, 8, 8}, .run_count = 12,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 7}, {R0, 11, 11}, {R0, 10, 10},
              {G1, 0, 7}, {G0, 11, 11}, {G0, 10, 10}, {B1, 0, 7}, {B0, 11, 11}, {B0, 10, 10}}},
    {.number = 15, .subsets = 1, .endpoint_bits = 16, .delta_bits = {4, 4, 4}, .run_count = 24,
     .runs = {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 15, 15}, {R0, 14, 14},
              {R0, 13, 13}, {R0, 12, 12}, {R0, 11, 11}, {R0, 10, 10}, {G1, 0, 3}, {G0, 15, 15},
              {G0, 14, 14}, {G0, 13, 13}, {G0, 12, 12}, {G0, 11, 11}, {G0, 10, 10}, {B1, 0, 3},
              {B0, 15, 15}, {B0, 14, 14}, {B0, 13, 13}, {B0, 12, 12}, {B0, 11, 11}, {B0, 10, 10}}},
};
/* clang-format on */

static inline int mt_bc6h_number_bits(const mt_bc6h_mode *mode) {
    return mode->number < 2 ? 2 : 5;
}

#endif
