/* The BCn decoders against Mesa's, on random blocks, which reach every mode and partition. */
#include "mesa.h"
#include "support.h"

/* Not whole blocks, so that the edges are cut. */
enum { WIDTH = 510, HEIGHT = 253 };

/* `steps` is the tolerance in 255ths. */
static void compare(multum_format format, GLenum gl_format, double steps) {
    static float expected[WIDTH * HEIGHT * 4];
    multum_texture blocks = {format, WIDTH, HEIGHT, .level_count = 1}, decoded;
    assert_done(multum_texture_allocate(&context, &blocks));
    uint8_t *bytes = blocks.levels[0].data;
    const bool signed_ramp = format == MULTUM_FORMAT_BC4_SNORM || format == MULTUM_FORMAT_BC5_SNORM;
    for (size_t i = 0; i < blocks.levels[0].size; i++) {
        bytes[i] = (uint8_t)random_below(256);
        if (format == MULTUM_FORMAT_BC7 &&
            i % 16 == 0) /* each mode as often, and the reserved one */
            bytes[i] = (uint8_t)((bytes[i] | 1U) << random_below(9));
    }
    for (size_t i = 0; signed_ramp && i < blocks.levels[0].size; i += 8)
        if (bytes[i] == 0x81 && bytes[i + 1] == 0x80) /* the specification leaves this pair open */
            bytes[i] = 0;
    mesa_decode(&blocks, gl_format, expected);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_done(multum_texture_decode(&context, &blocks, (multum_slice){0}, MULTUM_FORMAT_RGBA32F,
                                      &decoded));
    const float *actual = decoded.levels[0].data;
    for (size_t i = 0; i < COUNT(expected); i++)
        if (actual[i] != expected[i] && !(fabsf(actual[i] - expected[i]) <= steps / 255))
            fail_msg("%s: sample %zu is %g, not %g", multum_format_name(format), i, actual[i],
                     expected[i]);
    multum_texture_free(&blocks);
    multum_texture_free(&decoded);
}

TEST(random_blocks_decode_as_in_mesa) {
    assert_non_null(mesa_start());
    seed(1);
    /* Mesa mixes the older formats in short fixed point, as the specification allows. */
    compare(MULTUM_FORMAT_BC1, 0x83F0, 2.01);
    compare(MULTUM_FORMAT_BC1A, 0x83F1, 2.01);
    compare(MULTUM_FORMAT_BC2, 0x83F2, 2.01);
    compare(MULTUM_FORMAT_BC3, 0x83F3, 2.01);
    compare(MULTUM_FORMAT_BC4, 0x8DBB, 2.01);
    compare(MULTUM_FORMAT_BC5, 0x8DBD, 2.01);
    compare(MULTUM_FORMAT_BC4_SNORM, 0x8DBC, 4.02);
    compare(MULTUM_FORMAT_BC5_SNORM, 0x8DBE, 4.02);
    compare(MULTUM_FORMAT_BC7, 0x8E8C, 0.001);
    compare(MULTUM_FORMAT_BC6H, 0x8E8F, 0);
    compare(MULTUM_FORMAT_BC6H_SIGNED, 0x8E8E, 0);
}

TEST(ramps_are_the_specifications_rounded_once) {
    /* Indices 0 to 7, twice. */
    uint8_t block[8] = {0, 0, 0x88, 0xC6, 0xFA, 0x88, 0xC6, 0xFA};
    multum_texture blocks = {MULTUM_FORMAT_BC4, 4, 4, .level_count = 1, .levels = {{block}}},
                   decoded;
    assert_done(multum_texture_layout(&context, &blocks));
    for (int i = 0; i < 2000; i++) {
        const double a = block[0] = (uint8_t)random_below(256),
                     b = block[1] = (uint8_t)random_below(256);
        assert_done(multum_texture_decode(&context, &blocks, (multum_slice){0}, 0, &decoded));
        for (uint32_t k = 0; k < 8; k++) {
            const double mixed = a + (b - a) * (k - 1.0) / (a > b ? 7 : 5);
            assert_near(sample_at(&decoded, 0, k % 4, k / 4, 0),
                        k < 2            ? block[k]
                        : a > b || k < 6 ? mixed
                                         : 255 * (k - 6),
                        0.5);
        }
        multum_texture_free(&decoded);
    }
}

RUN_TESTS(T(ramps_are_the_specifications_rounded_once), T(random_blocks_decode_as_in_mesa))
