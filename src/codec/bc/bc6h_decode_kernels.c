/* The BC6H decoder, signed and unsigned. Each lane decodes one block. The endpoints' bits are
 * gathered mode by mode, since each mode scatters them in its own order (bc6h_modes.h). Undoing the
 * deltas, unquantising and interpolating are then the same steps for every lane, as the Khronos
 * Data Format Specification gives them. */
#include "codec/bc/bc6h_modes.h"
#include "codec/bc/bptc_decode.h"

enum { HALF_ONE = 0x3C00, HALF_SIGN = 0x8000 };

/* A reserved mode leaves all the values 0, which is black. */
typedef struct header {
    vint values[MT_BC6H_VALUES];
    vint has_two_subsets; /* -1 or 0 */
    vint endpoint_bits, delta_bits[3];
} header;

/* Fills in the header of the lanes that have this mode. */
MT_INLINE void read_mode(const mt_unread_bits *bits, const mt_bc6h_mode *mode, header *head) {
    int at = mt_bc6h_number_bits(mode);
    const vint lanes = (bits->words[0] & ((1U << at) - 1)) == mode->number;
    if (!v_any(lanes))
        return;
    head->has_two_subsets |= lanes & -(mode->subsets == 2);
    head->endpoint_bits =
        v_select_int(lanes, v_splat_int(mode->endpoint_bits), head->endpoint_bits);
    MT_UNROLL for (int c = 0; c < 3; c++) head->delta_bits[c] |= lanes & mode->delta_bits[c];
    MT_UNROLL for (int r = 0; r < mode->run_count; r++) {
        const mt_bc6h_run run = mode->runs[r];
        const int count = run.last - run.first + 1;
        const int word = at / 32;
        const int shift = at % 32;
        vuint field = (bits->words[word] & (vuint)lanes) >> shift;
        if (shift + count > 32)
            field |= (bits->words[word + 1] & (vuint)lanes) << (32 - shift);
        head->values[run.value] |= (vint)(field & ((1U << count) - 1)) << run.first;
        at += count;
    }
}

static header read_header(const mt_unread_bits *bits) {
    header head = {.endpoint_bits = v_splat_int(16)};
    MT_UNROLL for (int k = 0; k < MT_BC6H_MODES; k++) read_mode(bits, &mt_bc6h_modes[k], &head);
    return head;
}

/* With 0 `bits`, the value stays as it is. */
MT_INLINE vint extend_sign(vint value, vint bits) {
    const vint sign = 1 << bits >> 1;
    return (value ^ sign) - sign;
}

MT_INLINE vint negate(vint lanes, vint value) {
    return (value ^ lanes) - lanes;
}

/* To the whole range of 16 bits, or of 15 and a sign. */
MT_INLINE vint unquantise(vint code, vint bits, bool is_signed) {
    const vint value = is_signed ? extend_sign(code, bits) : code;
    const vint negative = (value < 0) & -is_signed;
    const vint magnitude = negate(negative, value);
    const vint is_largest = magnitude >= (1 << (bits - (int)is_signed)) - 1;
    const vint wide = v_select_int(is_largest, v_splat_int(0xFFFF >> is_signed),
                                   ((magnitude << 15) + 0x4000) >> (bits - 1));
    return v_select_int((bits == 16) | (value == 0), value, negate(negative, wide));
}

MT_INLINE void find_endpoints(const header *head, bool is_signed, vint endpoints[MT_BC6H_VALUES]) {
    MT_UNROLL for (int i = 0; i < MT_BC6H_VALUES; i++) {
        const int c = i % 3;
        const vint delta_bits = head->delta_bits[c];
        vint code = head->values[i];
        if (i >= R1)
            code = (head->values[c] & (delta_bits != 0)) + extend_sign(code, delta_bits);
        endpoints[i] =
            unquantise(code & ((1 << head->endpoint_bits) - 1), head->endpoint_bits, is_signed);
    }
}

/* The factor of 31/32 stops short of infinity. */
MT_INLINE vuint to_half(vint value, bool is_signed) {
    const vint negative = (value < 0) & -is_signed;
    return (vuint)((negative & HALF_SIGN) | negate(negative, value) * 31 >> (is_signed ? 5 : 6));
}

MT_INLINE void decode_blocks(const mt_coded_row *row, size_t first, bool is_signed) {
    const mt_unread_bits whole = mt_load_bits(row, first);
    const header head = read_header(&whole);
    vint endpoints[MT_BC6H_VALUES];
    find_endpoints(&head, is_signed, endpoints);
    /* With one subset, indices of 4 bits start at bit 65. With two, the partition starts at bit 77,
     * and indices of 3 bits at bit 82. */
    const vint two = head.has_two_subsets;
    mt_unread_bits from_bit_64 = {{whole.words[2], whole.words[3]}};
    const vint before_indices = (65 - 64) + (two & (82 - 65));
    const vint numbers = (vint)mt_take_bits(&from_bit_64, (vuint)before_indices) >> (77 - 64);
    const mt_lane_partitions partitions = mt_look_up_partitions(1 - two, numbers);
    vuint weights[MT_BLOCK_SIDE];
    mt_take_weights(&from_bit_64, (vuint)(4 + two), mt_anchors_of(partitions), weights);
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat words[2 * MT_BLOCK_SIDE];
        MT_UNROLL for (int x = 0; x < MT_BLOCK_SIDE; x++) {
            const vint weight = v_field(weights[y], 8 * x, 8);
            const vint in_second = (vint)(partitions.pattern << (31 - 8 * y - 2 * x)) >> 31;
            vuint halves[3];
            MT_UNROLL for (int c = 0; c < 3; c++) {
                const vint start = v_select_int(in_second, endpoints[R2 + c], endpoints[R0 + c]);
                const vint span = v_select_int(in_second, endpoints[R3 + c] - endpoints[R2 + c],
                                               endpoints[R1 + c] - endpoints[R0 + c]);
                halves[c] = to_half(start + ((span * weight + 32) >> 6), is_signed);
            }
            words[2 * x] = (vfloat)(halves[0] | halves[1] << 16);
            words[2 * x + 1] = (vfloat)(halves[2] | HALF_ONE << 16);
        }
        mt_scatter_words(row, first, y, 2, words);
    }
}

static void decode(const mt_coded_row *row) {
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        if (row->format == MULTUM_FORMAT_BC6H_SIGNED)
            decode_blocks(row, first, true);
        else
            decode_blocks(row, first, false);
    }
}

const struct mt_bc6h_decode_kernels MT_PER_ISA(mt_bc6h_decode_kernels) = {decode};
