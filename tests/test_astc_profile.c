/* An .astc file does not say whether it is HDR, so the reader tells from the blocks' headers. Here
 * a decoder is the judge: a block needs the HDR profile if the two profiles decode it differently.
 */
#include "support.h"

enum { HEADER_SIZE = 16, BLOCK_SIZE = 16, BLOCKS = 3000 };

/* Decodes a column of square blocks. */
static multum_texture decode_as(multum_format format, uint32_t side, void *blocks) {
    multum_texture texture = {
        .format = format, .width = side, .height = side * BLOCKS, .level_count = 1};
    multum_texture decoded;
    assert_done(multum_texture_layout(&context, &texture));
    texture.levels[0].data = blocks;
    assert_done(
        multum_texture_decode(&context, &texture, (multum_slice){0}, MULTUM_FORMAT_NONE, &decoded));
    return decoded;
}

/* An illegal block is magenta in one profile and NaN in the other, which counts as the same. */
static bool profiles_differ(const multum_texture *ldr, const multum_texture *hdr, uint32_t block) {
    const uint32_t side = ldr->width;
    for (uint32_t y = block * side; y < (block + 1) * side; y++)
        for (uint32_t x = 0; x < side; x++)
            for (int c = 0; c < 4; c++)
                if (fabs(sample_at(ldr, 0, x, y, c) / 255 - sample_at(hdr, 0, x, y, c)) > 0.01)
                    return true;
    return false;
}

static multum_format format_read_for(const uint8_t *block, uint8_t side) {
    uint8_t file[HEADER_SIZE + BLOCK_SIZE] = {0x13, 0xAB, 0xA1,       0x5C,        side,
                                              side, 1,    [7] = side, [10] = side, [13] = 1};
    memcpy(file + HEADER_SIZE, block, BLOCK_SIZE);
    multum_file_info info;
    assert_done(
        multum_inspect(&context, &(multum_source){.data = file, .size = sizeof file}, &info));
    return info.texture.format;
}

static void check_random_blocks(multum_format ldr, multum_format hdr, uint8_t side) {
    static uint8_t blocks[BLOCKS][BLOCK_SIZE];
    for (int i = 0; i < BLOCKS; i++)
        for (int at = 0; at < BLOCK_SIZE; at++)
            blocks[i][at] = (uint8_t)random_below(256);
    multum_texture as_ldr = decode_as(ldr, side, blocks);
    multum_texture as_hdr = decode_as(hdr, side, blocks);
    int needing_hdr = 0;
    int needlessly_hdr = 0;
    for (uint32_t i = 0; i < BLOCKS; i++) {
        const multum_format read = format_read_for(blocks[i], side);
        if (profiles_differ(&as_ldr, &as_hdr, i)) {
            assert_int_equal(read, hdr);
            needing_hdr++;
        } else {
            needlessly_hdr += read == hdr;
        }
    }
    multum_texture_free(&as_ldr);
    multum_texture_free(&as_hdr);
    assert_true(needing_hdr > BLOCKS / 100);
    /* HDR endpoints do not show if their partition has no texel, or in an illegal constant block.
     */
    assert_true(needlessly_hdr < needing_hdr / 4);
}

TEST(random_blocks_are_hdr_if_only_that_profile_decodes_them) {
    seed(1);
    check_random_blocks(MULTUM_FORMAT_ASTC_6X6, MULTUM_FORMAT_ASTC_6X6_HDR, 6);
    check_random_blocks(MULTUM_FORMAT_ASTC_10X10, MULTUM_FORMAT_ASTC_10X10_HDR, 10);
}

RUN_TESTS(T(random_blocks_are_hdr_if_only_that_profile_decodes_them))
