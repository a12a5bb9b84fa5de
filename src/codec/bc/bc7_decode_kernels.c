/* The BC7 decoder. Each lane decodes one block, whatever its mode: a mode is only the widths of the
 * fields (bc7_modes.h), and each lane shifts its bits by its own widths. Within a lane, the four
 * bytes hold the subsets' endpoints, or the four texels of a row. */
#include "codec/bc/bc7_modes.h"
#include "codec/bc/bptc_decode.h"

#include <stddef.h>
#include <string.h>

/* Each lane's value of one field of mt_bc7_mode. The compiler packs all eight modes' values into
 * one constant word, so this is a shift. */
MT_INLINE vuint look_up_field(vuint modes, size_t offset) {
    uint32_t nibbles = 0;
    MT_UNROLL for (int number = 0; number < MT_BC7_MODES; number++) {
        uint8_t value;
        memcpy(&value, (const uint8_t *)&mt_bc7_modes[number] + offset, 1);
        nibbles |= (uint32_t)value << 4 * number;
    }
    return nibbles >> 4 * modes & 15;
}

#define OF_MODE(modes, field) look_up_field(modes, offsetof(mt_bc7_mode, field))

/* By channel and endpoint, a byte for each subset. */
MT_INLINE void take_endpoints(mt_unread_bits *bits, vuint modes, vuint endpoints[4][2]) {
    const vuint subsets = OF_MODE(modes, subsets);
    const vuint own_pbit = OF_MODE(modes, endpoint_pbits);
    const vuint has_pbit = own_pbit | OF_MODE(modes, subset_pbits);
    const vuint widths[2] = {OF_MODE(modes, color_bits), OF_MODE(modes, alpha_bits)};
    vuint codes[4];
    MT_UNROLL for (int c = 0; c < 4; c++) {
        codes[c] = mt_take_bits(bits, 2 * subsets * widths[c / 3]);
    }
    const vuint pbits = mt_take_bits(bits, subsets * has_pbit << own_pbit);
    MT_UNROLL for (int k = 0; k < 8; k++) {
        const int c = k / 2;
        const int endpoint = k % 2;
        const vuint width = widths[c / 3];
        const vuint full_width = width + has_pbit;
        const vuint code =
            mt_fields_to_bytes(endpoint ? codes[c] >> width : codes[c], width, 2 * width, 3);
        const vuint pbit =
            mt_fields_to_bytes(endpoint ? pbits >> own_pbit : pbits, has_pbit, 1 + own_pbit, 3);
        /* To 8 bits by repeating the top ones. */
        const vuint high = (code << has_pbit | pbit) << (8 - full_width);
        endpoints[c][endpoint] = high | (high >> full_width & (255 >> full_width) * MT_EACH_BYTE);
        if (c == 3) /* a mode without alpha is opaque */
            endpoints[c][endpoint] |= (vuint)(width == 0);
    }
}

MT_INLINE void swap_in_lanes(vint lanes, vuint *a, vuint *b) {
    const vuint change = (*a ^ *b) & (vuint)lanes;
    *a ^= change;
    *b ^= change;
}

/* What comes before the endpoints. */
typedef struct header {
    mt_unread_bits rest;
    vuint valid; /* a block with no mode decodes as clear black */
    vuint modes;
    vint rotation_and_selection; /* the rotation's two bits, and above them the index selection */
    mt_lane_partitions partitions;
} header;

MT_INLINE void read_header(const mt_coded_row *row, size_t first, header *head) {
    head->rest = mt_load_bits(row, first);
    /* The mode is the place of the lowest bit that is set, which is that bit's exponent as a float.
     */
    const vuint marker = head->rest.words[0] & -head->rest.words[0] & 255;
    const vuint modes = (((vuint)v_to_float((vint)marker) >> 23) - 127) & 7;
    /* No mode has both a partition and a rotation, so one field serves for either. */
    const vuint partition_bits = OF_MODE(modes, partition_bits);
    const vuint rotation_bits = OF_MODE(modes, rotation_bits) + OF_MODE(modes, selection_bits);
    const vuint field =
        mt_take_bits(&head->rest, modes + 1 + partition_bits + rotation_bits) >> (modes + 1);
    head->valid = (vuint)(marker != 0);
    head->modes = modes;
    head->rotation_and_selection = (vint)mt_low_bits(field, rotation_bits);
    head->partitions = mt_look_up_partitions((vint)OF_MODE(modes, subsets),
                                             (vint)mt_low_bits(field, partition_bits));
}

MT_INLINE void decode_blocks(const mt_coded_row *row, size_t first, const header *head) {
    enum { COLOR, ALPHA };
    mt_unread_bits bits = head->rest;
    const vuint modes = head->modes;
    const vint has_secondary = OF_MODE(modes, secondary_index_bits) != 0;
    vuint endpoints[4][2], weights[2][MT_BLOCK_SIDE];
    take_endpoints(&bits, modes, endpoints);
    mt_take_weights(&bits, OF_MODE(modes, index_bits), mt_anchors_of(head->partitions),
                    weights[COLOR]);
    memcpy(weights[ALPHA], weights[COLOR], sizeof weights[ALPHA]);
    const bool any_has_secondary = v_any(has_secondary);
    if (any_has_secondary) {
        /* Lanes that have none read indices of two bits, which are not used. */
        vuint secondary[MT_BLOCK_SIDE];
        mt_take_weights(&bits, OF_MODE(modes, secondary_index_bits) | 2, mt_splat_uint(1),
                        secondary);
        MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
            swap_in_lanes(has_secondary, &weights[ALPHA][y], &secondary[y]);
            swap_in_lanes(head->rotation_and_selection > 3, &weights[COLOR][y], &weights[ALPHA][y]);
        }
    }
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const vuint subsets = mt_row_to_bytes(head->partitions.pattern >> 8 * y, 2);
        vuint planes[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            planes[c] = v_mix_bytes(v_pick_bytes(endpoints[c][0] & head->valid, subsets),
                                    v_pick_bytes(endpoints[c][1] & head->valid, subsets),
                                    weights[c < 3 ? COLOR : ALPHA][y]);
        }
        /* A rotation swaps alpha with one colour channel. */
        if (any_has_secondary) {
            MT_UNROLL for (int c = 0; c < 3; c++) {
                swap_in_lanes((head->rotation_and_selection & 3) == c + 1, &planes[c], &planes[3]);
            }
        }
        mt_scatter_bytes(row, first, y, 4, planes);
    }
}

static void decode(const mt_coded_row *row) {
    /* Reading a header is one long chain of dependent steps, so the next one is read while these
     * blocks are decoded. */
    header headers[2];
    for (size_t n = 0, first = 0; first <= row->count; n++, first += MT_LANES) {
        if (first < row->count)
            read_header(row, first, &headers[n % 2]);
        if (n > 0)
            decode_blocks(row, first - MT_LANES, &headers[(n - 1) % 2]);
    }
}

const struct mt_bc7_decode_kernels MT_PER_ISA(mt_bc7_decode_kernels) = {decode};
