/* Finds whether ASTC blocks are LDR or HDR, which neither .astc nor KTX 1 records.
 *
 * A block needs the HDR profile if it is a constant colour with the HDR flag, or if one of its
 * partitions has an HDR colour endpoint mode. Some bits of those modes lie just below the weights,
 * so the block mode is decoded to find where the weights end. The layout is that of the ASTC
 * chapter of the Khronos Data Format Specification. No colour is decoded, so this needs no library.
 */
#include "base/memory.h"
#include "container/container.h"

enum { BLOCK_SIZE = 16, BLOCK_BITS = 128 };
enum { MAX_WEIGHTS = 64, MIN_WEIGHT_BITS = 24, MAX_WEIGHT_BITS = 96, MAX_ENDPOINT_VALUES = 18 };

/* The low 9 bits of a constant-colour ("void-extent") block. The next bit is its HDR flag. */
enum { VOID_EXTENT = 0x1FC };

/* Bit n is set if colour endpoint mode n is HDR. */
enum { HDR_ENDPOINT_MODES = 1 << 2 | 1 << 3 | 1 << 7 | 1 << 11 | 1 << 14 | 1 << 15 };

static int bits_at(const uint8_t *block, int first, int count) {
    int value = 0;
    for (int i = 0; i < count; i++)
        value |= (block[(first + i) / 8] >> (first + i) % 8 & 1) << i;
    return value;
}

typedef struct block_mode {
    int grid_width, grid_height; /* of weights; 0 in a reserved mode */
    int quantisation;            /* 0 to 11, for 2 to 32 levels of weight */
    bool dual_plane;
} block_mode;

/* Follows the specification's table of 2D block modes, which names the fields A, B, D, H and R. */
static block_mode decode_block_mode(int bits) {
    const int a = bits >> 5 & 3;
    const int b = bits >> 7 & 3;
    const bool is_short_form = bits & 3;
    const int r = (is_short_form ? bits & 3 : bits >> 2 & 3) << 1 | (bits >> 4 & 1);
    if (r < 2)
        return (block_mode){0};
    if (!is_short_form && b == 2) /* the height takes the bits of D and H */
        return (block_mode){
            .grid_width = a + 6, .grid_height = (bits >> 9) + 6, .quantisation = r - 2};

    const int short_grids[5][2] = {
        {b + 4, a + 2}, {b + 8, a + 2}, {a + 2, b + 8}, {a + 2, b + 6}, {b, a + 2}};
    const int long_grids[7][2] = {{12, a + 2}, {a + 2, 12}, {0, 0}, {6, 10},
                                  {10, 6},     {0, 0},      {0, 0}};
    const int layout = bits >> 2 & 3;
    const int *grid = is_short_form ? short_grids[layout + (layout == 3 && b >= 2)]
                                    : long_grids[b == 3 ? 3 + a : b];
    return (block_mode){
        .grid_width = grid[0],
        .grid_height = grid[1],
        .quantisation = r - 2 + 6 * (bits >> 9 & 1),
        .dual_plane = bits >> 10,
    };
}

/* The bits that a block's weights take, or 0 if its mode is illegal. */
static int count_weight_bits(block_mode mode, const mt_format *format) {
    /* In fifteenths of a bit, since a trit takes 8/5 bits and a quint 7/3. */
    static const int cost[] = {15, 24, 30, 35, 39, 45, 50, 54, 60, 65, 69, 75};
    const int count = mode.grid_width * mode.grid_height * (mode.dual_plane ? 2 : 1);
    const int bits = (count * cost[mode.quantisation] + 14) / 15;
    const bool is_legal = mode.grid_width <= format->block_width &&
                          mode.grid_height <= format->block_height && count <= MAX_WEIGHTS &&
                          bits >= MIN_WEIGHT_BITS && bits <= MAX_WEIGHT_BITS;
    return is_legal ? bits : 0;
}

/* Fills in each partition's colour endpoint mode, and returns how many bits are left for the
 * endpoints. `end` is the first bit that the weights take. */
static int read_endpoint_modes(const uint8_t *block, int partitions, int end, int modes[4]) {
    if (partitions == 1) {
        modes[0] = bits_at(block, 13, 4);
        return end - 17;
    }
    const int selector = bits_at(block, 23, 2); /* 0: one mode for all; else the lower class + 1 */
    const int extra_bits = selector ? 3 * partitions - 4 : 0;
    const int field = bits_at(block, 25, 4) | bits_at(block, end - extra_bits, extra_bits) << 4;
    for (int i = 0; i < partitions; i++) {
        const int mode_class = selector - 1 + (field >> i & 1);
        modes[i] = selector ? mode_class << 2 | (field >> (partitions + 2 * i) & 3) : field;
    }
    return end - 29 - extra_bits;
}

/* An illegal block decodes to the error colour in either profile, so it is not HDR. */
static bool is_hdr_block(const uint8_t *block, const mt_format *format) {
    const int mode_bits = (block[0] | block[1] << 8) & 0x7FF;
    if ((mode_bits & 0x1FF) == VOID_EXTENT)
        return mode_bits >> 9 & 1;
    const block_mode mode = decode_block_mode(mode_bits);
    const int weight_bits = count_weight_bits(mode, format);
    const int partitions = 1 + bits_at(block, 11, 2);
    if (!weight_bits || (mode.dual_plane && partitions == 4))
        return false;
    int modes[4];
    const int free_bits = read_endpoint_modes(block, partitions, BLOCK_BITS - weight_bits, modes) -
                          (mode.dual_plane ? 2 : 0);
    int values = 0;
    bool is_hdr = false;
    for (int i = 0; i < partitions; i++) {
        values += 2 * (modes[i] / 4 + 1);
        is_hdr |= HDR_ENDPOINT_MODES >> modes[i] & 1;
    }
    /* The coarsest legal endpoints have 6 levels, which take 13/5 bits a value. */
    return is_hdr && values <= MAX_ENDPOINT_VALUES && 13 * values <= 5 * free_bits;
}

bool mt_detect_astc_profile(const mt_input *input, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    const mt_format *format = mt_format_of(texture->format);
    if (!mt_is_astc(texture->format) || texture->srgb)
        return true;
    const size_t size = texture->levels[0].size;
    const uint8_t *blocks = mt_view(input, contents->offsets[0], size);
    if (!blocks)
        return false;
    bool is_hdr = false;
    for (size_t at = 0; at < size && !is_hdr; at += BLOCK_SIZE)
        is_hdr = is_hdr_block(blocks + at, format);
    mt_release(input->call, blocks);
    texture->format = mt_astc_format(format->block_width, format->block_height, is_hdr);
    return true;
}
