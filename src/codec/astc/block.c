/* Packs a block. From the lowest bit up it holds the block mode, the number of partitions, the
 * partition pattern's seed, the colour endpoint modes (CEMs) and the endpoints. From the highest
 * bit down it holds the weights, the rest of the CEMs, and the second plane's channel. Khronos Data
 * Format Specification 1.4, "Block Encoding". */
#include "codec/astc/block.h"

#include "base/maths.h"

#include <string.h>

static uint64_t reverse_bits(uint64_t word) {
    word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
    word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
    word = (word & 0x0F0F0F0F0F0F0F0F) << 4 | (word >> 4 & 0x0F0F0F0F0F0F0F0F);
    return __builtin_bswap64(word);
}

/* The whole CEM field. Mixed modes are given as the lowest class among them (a mode over 4), then a
 * bit for each partition that is of the next class, then each mode's place within its class. */
static unsigned endpoint_mode_field(const mt_astc_block *block, const uint8_t *formats,
                                    bool mixed) {
    const int partition_count = block->candidate.partition_count;
    if (!mixed) {
        const unsigned mode = (unsigned)mt_astc_endpoint_mode(formats[0], block->base_offset[0]);
        return partition_count == 1 ? mode : mode << 2;
    }
    int lowest_class = 2; /* the field cannot say 3 */
    for (int p = 0; p < partition_count; p++)
        lowest_class = mt_min(lowest_class, mt_astc_endpoint_mode(formats[p], false) / 4);
    int field = lowest_class + 1;
    for (int p = 0; p < partition_count; p++) {
        const int mode = mt_astc_endpoint_mode(formats[p], block->base_offset[p]);
        field |= (mode / 4 - lowest_class) << (2 + p);
        field |= mode % 4 << (2 + partition_count + 2 * p);
    }
    return (unsigned)field;
}

static void write_endpoints(const mt_astc_tables *tables, const mt_astc_block *block,
                            const uint8_t *formats, int range, mt_bit_writer *writer) {
    const mt_ise_symbol *symbol_of = tables->ranges.endpoint_symbols[range];
    mt_ise_symbol symbols[2 * MT_ASTC_MAX_PAIRS + MT_ISE_PADDING] = {0};
    int count = 0;
    for (int p = 0; p < block->candidate.partition_count; p++) {
        const uint8_t *values = block->endpoint_values[p];
        const int color_values = 2 * mt_astc_format_pairs(formats[p] % MT_ASTC_WITH_ALPHA);
        for (int k = 0; k < color_values; k++)
            symbols[count++] = symbol_of[values[k]];
        if (formats[p] >= MT_ASTC_WITH_ALPHA) {
            symbols[count++] = symbol_of[values[MT_ASTC_ALPHA_VALUES]];
            symbols[count++] = symbol_of[values[MT_ASTC_ALPHA_VALUES + 1]];
        }
    }
    mt_ise_write(&tables->ise_codes, mt_astc_range_form(range), symbols, count, writer);
}

static void write_weights(const mt_astc_tables *tables, const mt_astc_block *block,
                          mt_bit_writer *writer) {
    const mt_astc_block_mode *mode = mt_astc_block_mode_of(tables, &block->candidate);
    const int count = tables->grids[mode->grid].weight_count * (1 + block->candidate.dual_plane);
    mt_ise_symbol symbols[MT_ASTC_MAX_WEIGHTS + MT_ISE_PADDING];
    for (int j = 0; j < count; j++)
        symbols[j] = tables->ranges.weight_symbols[mode->range][block->weights[j]];
    memset(symbols + count, 0, MT_ISE_PADDING * sizeof *symbols);
    mt_bit_writer forwards = {0};
    mt_ise_write(&tables->ise_codes, mt_astc_range_form(mode->range), symbols, count, &forwards);
    writer->words[0] |= reverse_bits(forwards.words[1]);
    writer->words[1] |= reverse_bits(forwards.words[0]);
}

void mt_astc_pack(const mt_astc_tables *tables, const mt_astc_block *block, uint8_t *bytes) {
    const mt_astc_candidate *candidate = &block->candidate;
    const int partition_count = candidate->partition_count;
    const mt_astc_block_mode *mode = mt_astc_block_mode_of(tables, candidate);
    const uint8_t *formats = mt_astc_format_set_of(tables, candidate)->formats;
    const bool mixed = mt_astc_has_mixed_modes(tables, candidate);
    const unsigned cem = endpoint_mode_field(block, formats, mixed);

    mt_bit_writer writer = {0};
    mt_write_bits(&writer, mode->code, MT_ASTC_BLOCK_MODE_BITS);
    mt_write_bits(&writer, candidate->partition_count - 1U, MT_ASTC_PARTITION_COUNT_BITS);
    if (partition_count == 1) {
        mt_write_bits(&writer, cem, MT_ASTC_SINGLE_CEM_BITS);
    } else {
        const mt_astc_pattern *pattern = &tables->patterns[partition_count - 2][candidate->pattern];
        mt_write_bits(&writer, pattern->seed, MT_ASTC_SEED_BITS);
        mt_write_bits(&writer, cem % (1U << MT_ASTC_MULTI_CEM_BITS), MT_ASTC_MULTI_CEM_BITS);
    }
    write_endpoints(tables, block, formats, mt_astc_endpoint_range(tables, candidate, mixed),
                    &writer);

    const int extra_cem_bits = mt_astc_extra_cem_bits(partition_count, mixed);
    writer.position = MT_ASTC_BLOCK_BITS - mode->weight_bits - extra_cem_bits;
    if (candidate->dual_plane) {
        writer.position -= MT_ASTC_PLANE_CHANNEL_BITS;
        mt_write_bits(&writer, candidate->plane2_channel, MT_ASTC_PLANE_CHANNEL_BITS);
    }
    mt_write_bits(&writer, cem >> MT_ASTC_MULTI_CEM_BITS, extra_cem_bits);
    write_weights(tables, block, &writer);
    memcpy(bytes, writer.words, MT_ASTC_BLOCK_BYTES);
}

/* This is an LDR void-extent block that declares no extent, and has 16 bits for each channel. */
void mt_astc_pack_solid(uint32_t rgba, uint8_t *bytes) {
    const uint64_t void_extent_header = 0xFFFFFFFFFFFFFDFC;
    uint64_t words[2] = {void_extent_header, 0};
    for (int c = 0; c < 4; c++)
        words[1] |= (uint64_t)(rgba >> 8 * c & 255) * 0x0101 << 16 * c;
    memcpy(bytes, words, sizeof words);
}
