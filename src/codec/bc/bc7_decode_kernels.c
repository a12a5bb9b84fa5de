/* Each lane decodes one block, whatever its mode: a mode is only the widths of the fields. */
#include "codec/bc/bc7_modes.h"
#include "codec/bc/bptc_decode.h"

#include <stddef.h>
#include <string.h>

/* The eight modes' values of one member fit in a word. */
MT_INLINE vuint look_up_member(vuint modes, size_t offset) {
    uint32_t nibbles = 0;
    MT_UNROLL for (int number = 0; number < 8; number++) {
        uint8_t value;
        memcpy(&value, (const uint8_t *)&mt_bc7_modes[number] + offset, 1);
        nibbles |= (uint32_t)value << 4 * number;
    }
    return nibbles >> 4 * modes & 15;
}

#define OF_MODE(modes, member) look_up_member(modes, offsetof(mt_bc7_mode, member))

/* By channel and end, a byte for each subset. */
MT_INLINE void take_endpoints(mt_unread_bits *bits, vuint modes, vuint ends[4][2]) {
    const vuint subsets = OF_MODE(modes, subsets), own = OF_MODE(modes, endpoint_parity),
                parity_bits = own | OF_MODE(modes, subset_parity),
                widths[2] = {OF_MODE(modes, color), OF_MODE(modes, alpha)};
    vuint codes[4];
    MT_UNROLL for (int c = 0; c < 4; c++) {
        codes[c] = mt_take_bits(bits, 2 * subsets * widths[c / 3]);
    }
    const vuint parities = mt_take_bits(bits, subsets * parity_bits << own);
    MT_UNROLL for (int k = 0; k < 8; k++) {
        const int c = k / 2, end = k % 2;
        const vuint width = widths[c / 3], whole = width + parity_bits;
        const vuint code =
                        mt_spread_fields(end ? codes[c] >> width : codes[c], width, 2 * width, 3),
                    parity =
                        mt_spread_fields(end ? parities >> own : parities, parity_bits, 1 + own, 3);
        /* To 8 bits by repeating the top ones. */
        const vuint high = (code << parity_bits | parity) << (8 - whole);
        ends[c][end] = high | (high >> whole & (255 >> whole) * MT_EACH_BYTE);
        if (c == 3)
            ends[c][end] |= (vuint)(width == 0);
    }
}

MT_INLINE void swap_lanes(vint lanes, vuint *a, vuint *b) {
    const vuint change = (*a ^ *b) & (vuint)lanes;
    *a ^= change, *b ^= change;
}

/* What comes before the endpoints. */
typedef struct header {
    mt_unread_bits rest;
    vuint valid, modes;
    vint choices; /* of the rotation and, above that, of the indices that alpha takes */
    mt_lane_partitions partitions;
} header;

MT_INLINE void read_header(const mt_coded_row *row, size_t first, header *h) {
    h->rest = mt_load_bits(row, first);
    /* The mode is the place of the lowest bit that is set. With none, the block is clear. */
    const vuint marker = h->rest.words[0] & -h->rest.words[0] & 255,
                modes = (((vuint)v_to_float((vint)marker) >> 23) - 127) & 7;
    const vuint partition_bits = OF_MODE(modes, partition),
                choice_bits = OF_MODE(modes, rotation) + OF_MODE(modes, index_choice);
    const vuint field =
        mt_take_bits(&h->rest, modes + 1 + partition_bits + choice_bits) >> (modes + 1);
    h->valid = (vuint)(marker != 0), h->modes = modes,
    h->choices = (vint)mt_low_bits(field, choice_bits);
    h->partitions = mt_look_up_partitions((vint)OF_MODE(modes, subsets),
                                          (vint)mt_low_bits(field, partition_bits));
}

MT_INLINE void decode_blocks(const mt_coded_row *row, size_t first, const header *h) {
    mt_unread_bits bits = h->rest;
    const vuint modes = h->modes;
    const vint has_two = OF_MODE(modes, second_index) != 0;
    vuint ends[4][2], weights[2][MT_BLOCK_SIDE];
    take_endpoints(&bits, modes, ends);
    mt_take_weights(&bits, OF_MODE(modes, index), mt_anchors_of(h->partitions), weights[0]);
    memcpy(weights[1], weights[0], sizeof weights[1]);
    const bool any_has_two = v_any(has_two);
    if (any_has_two) {
        vuint second[MT_BLOCK_SIDE];
        mt_take_weights(&bits, OF_MODE(modes, second_index) | 2, mt_splat_uint(1), second);
        MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
            swap_lanes(has_two, &weights[1][y], &second[y]);
            swap_lanes(h->choices > 3, &weights[0][y], &weights[1][y]);
        }
    }
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const vuint subsets = mt_spread_row(h->partitions.subsets >> 8 * y, 2);
        vuint planes[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            planes[c] =
                v_mix_bytes(v_pick_bytes(ends[c][0] & h->valid, subsets),
                            v_pick_bytes(ends[c][1] & h->valid, subsets), weights[c / 3][y]);
        }
        /* A rotation swaps alpha with one colour channel. */
        if (any_has_two)
            MT_UNROLL for (int c = 0; c < 3; c++) {
                swap_lanes((h->choices & 3) == c + 1, &planes[c], &planes[3]);
            }
        mt_scatter_bytes(row, first, y, 4, planes);
    }
}

static void decode(const mt_coded_row *row) {
    /* A header is one long chain of steps, so the next is read while these blocks are decoded. */
    header headers[2];
    for (size_t n = 0, first = 0; first <= row->count; n++, first += MT_LANES) {
        if (first < row->count)
            read_header(row, first, &headers[n % 2]);
        if (n > 0)
            decode_blocks(row, first - MT_LANES, &headers[(n - 1) % 2]);
    }
}

const struct mt_bc7_decode_kernels MT_PER_ISA(mt_bc7_decode_kernels) = {decode};
