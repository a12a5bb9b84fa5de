#include "codec/astc/block.h"

#include "base/maths.h"

#include <string.h>

static uint64_t reversed(uint64_t v) {
    v = (v & 0x5555555555555555) << 1 | (v >> 1 & 0x5555555555555555);
    v = (v & 0x3333333333333333) << 2 | (v >> 2 & 0x3333333333333333);
    return __builtin_bswap64((v & 0x0F0F0F0F0F0F0F0F) << 4 | (v >> 4 & 0x0F0F0F0F0F0F0F0F));
}

static void put_weights(const mt_astc_tables *tables, const mt_astc_block *block,
                        mt_astc_bits *bits) {
    const mt_astc_mode *mode = mt_astc_mode_of(tables, &block->candidate);
    const int count = tables->grids[mode->grid].count << block->candidate.dual;
    uint16_t symbols[MT_ASTC_WEIGHTS + 4];
    for (int j = 0; j < count; j++)
        symbols[j] = tables->ranges.weight_symbols[mode->range][block->weights[j]];
    memset(symbols + count, 0, 4 * sizeof *symbols);
    mt_astc_bits forwards = {0};
    mt_astc_put_sequence(&tables->ranges, mode->range, symbols, count, &forwards);
    bits->words[0] |= reversed(forwards.words[1]), bits->words[1] |= reversed(forwards.words[0]);
}

/* The colour endpoint mode field, of which all past six bits goes below the weights. */
static unsigned name_formats(const mt_astc_block *block, const uint8_t *formats, bool mixed) {
    static const uint8_t numbers[MT_ASTC_FORMATS] = {0, 6, 8, 4, 10, 12};
    const int parts = block->candidate.partition_count;
    if (!mixed)
        return (unsigned)(numbers[formats[0]] + block->offsets[0]) << (parts > 1 ? 2 : 0);
    int lowest = 2;
    for (int p = 0; p < parts; p++)
        lowest = mt_min(lowest, numbers[formats[p]] / 4);
    int field = lowest + 1;
    for (int p = 0; p < parts; p++)
        field |= (numbers[formats[p]] / 4 - lowest) << (2 + p) |
                 (numbers[formats[p]] % 4 + block->offsets[p]) << (2 + parts + 2 * p);
    return (unsigned)field;
}

void mt_astc_pack(const mt_astc_tables *tables, const mt_astc_block *block, uint8_t *bytes) {
    const mt_astc_candidate *candidate = &block->candidate;
    const mt_astc_mode *mode = mt_astc_mode_of(tables, candidate);
    const uint8_t *formats = mt_astc_mixture_of(tables, candidate)->formats;
    const bool mixed = mt_astc_is_mixed(tables, candidate);
    const unsigned names = name_formats(block, formats, mixed);
    mt_astc_bits bits = {0};
    mt_astc_put(&bits, mode->code | (candidate->partition_count - 1U) << 11, 13);
    if (candidate->partition_count > 1)
        mt_astc_put(&bits,
                    tables->patterns[candidate->partition_count - 2][candidate->pattern].seed, 10);
    mt_astc_put(&bits, names & 63, candidate->partition_count > 1 ? 6 : 4);

    const int range = mt_astc_end_range(tables, candidate, mixed);
    uint16_t symbols[8 * MT_ASTC_PARTS] = {0};
    int count = 0;
    for (int p = 0; p < candidate->partition_count; p++)
        for (int k = 0; k < 8; k++)
            if (k < 6 ? k / 2 <= formats[p] % MT_ASTC_ALPHA : formats[p] >= MT_ASTC_ALPHA)
                symbols[count++] = tables->ranges.end_symbols[range][block->ends[p][k]];
    mt_astc_put_sequence(&tables->ranges, range, symbols, count, &bits);

    const int more_names = mixed ? 3 * candidate->partition_count - 4 : 0;
    bits.used = 128 - mode->bits - more_names - 2 * candidate->dual;
    if (candidate->dual)
        mt_astc_put(&bits, candidate->second, 2);
    mt_astc_put(&bits, names >> 6, more_names);
    put_weights(tables, block, &bits);
    memcpy(bytes, bits.words, MT_ASTC_BLOCK_BYTES);
}

/* A void-extent block with no extent. */
void mt_astc_pack_solid(uint32_t rgba, uint8_t *bytes) {
    uint64_t words[2] = {0xFFFFFFFFFFFFFDFC};
    for (int c = 0; c < 4; c++)
        words[1] |= (uint64_t)(rgba >> 8 * c & 255) * 257 << 16 * c;
    memcpy(bytes, words, sizeof words);
}
