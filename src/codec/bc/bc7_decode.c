#include "codec/bc/bc7_modes.h"
#include "codec/bc/bptc.h"

static void take_endpoints(mt_bits *bits, const mt_bc7_mode *m, int endpoints[6][4]) {
    const int count = 2 * m->subsets, parity_bits = m->endpoint_parity | m->subset_parity;
    for (int c = 0; c < 4; c++)
        for (int e = 0; e < count; e++)
            endpoints[e][c] = (int)mt_take_bits(bits, c < 3 ? m->color : m->alpha);
    for (int e = 0, parity = 0; e < count; e++) {
        if (m->endpoint_parity || (m->subset_parity && e % 2 == 0))
            parity = (int)mt_take_bits(bits, 1);
        for (int c = 0; c < 4; c++) {
            const int width = (c < 3 ? m->color : m->alpha) + parity_bits;
            const int high = (endpoints[e][c] << parity_bits | parity) << (8 - width);
            endpoints[e][c] = c == 3 && !m->alpha ? 255 : high | high >> width;
        }
    }
}

void mt_decode_bc7(const uint8_t *block, void *texels) {
    uint8_t(*out)[4] = texels;
    if (!block[0]) { /* reserved */
        memset(out, 0, MT_BLOCK_TEXELS * sizeof *out);
        return;
    }
    const int number = __builtin_ctz(block[0]);
    const mt_bc7_mode *m = &mt_bc7_modes[number];
    mt_bits bits = mt_bits_of(block);
    mt_take_bits(&bits, number + 1);
    const mt_partition partition = mt_partition_of(m->subsets, mt_take_bits(&bits, m->partition));
    const unsigned rotation = mt_take_bits(&bits, m->rotation),
                   swapped = mt_take_bits(&bits, m->index_choice);
    int endpoints[6][4] = {{0}}, weights[2][MT_BLOCK_TEXELS];
    take_endpoints(&bits, m, endpoints);
    mt_take_weights(&bits, m->index, partition, weights[0]);
    if (m->second_index)
        mt_take_weights(&bits, m->second_index, partition, weights[1]);
    const int *color_weights = weights[swapped],
              *alpha_weights = weights[m->second_index && !swapped];
    /* A rotation swaps alpha with one colour channel. */
    const unsigned alpha_place = (rotation + 3) % 4;
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const int *first = endpoints[2 * mt_subset_of(partition, i)],
                  *second = endpoints[2 * mt_subset_of(partition, i) + 1];
        for (unsigned c = 0; c < 3; c++)
            out[i][c == alpha_place ? 3 : c] =
                (uint8_t)mt_interpolate(first[c], second[c], color_weights[i]);
        out[i][alpha_place] = (uint8_t)mt_interpolate(first[3], second[3], alpha_weights[i]);
    }
}
