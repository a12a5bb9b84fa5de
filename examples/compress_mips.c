/* Compresses a mip chain that an engine made itself, into the engine's own upload buffer.
 *
 * Usage: compress_mips FORMAT OUT.ktx2
 * The file is only there to look at; an engine would hand the buffer to its GPU. */
#include <multum/multum.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 200, HEIGHT = 120, LEVELS = 8, PITCH = 1024 };

/* The engine's chain. Its rows are padded, as in a mapped GPU buffer. */
static uint8_t texels[LEVELS][HEIGHT][PITCH];

static uint32_t side_of(uint32_t side, int level) {
    return side >> level ? side >> level : 1;
}

/* Stands for the engine's own filtering: red and green are ramps, and blue tells the levels apart.
 */
static void make_level(int level) {
    for (uint32_t y = 0; y < side_of(HEIGHT, level); y++) {
        for (uint32_t x = 0; x < side_of(WIDTH, level); x++) {
            uint8_t *texel = &texels[level][y][4 * x];
            texel[0] = (uint8_t)x;
            texel[1] = (uint8_t)(2 * y);
            texel[2] = (uint8_t)(30 * level);
            texel[3] = 255;
        }
    }
}

/* Points the texture's levels into one new buffer, and returns that. */
static uint8_t *allocate_upload_buffer(multum_texture *texture) {
    size_t offsets[LEVELS + 1] = {0};
    for (int level = 0; level < LEVELS; level++)
        offsets[level + 1] = offsets[level] + texture->levels[level].size;
    uint8_t *buffer = malloc(offsets[LEVELS]);
    for (int level = 0; buffer && level < LEVELS; level++)
        texture->levels[level].data = buffer + offsets[level];
    return buffer;
}

static bool compress(multum_context *context, const multum_texture *texture) {
    /* Once, when the engine starts: an encoder for each format, and a scratch for each thread. */
    const multum_encoder_options options = {
        .format = texture->format, .srgb = true, .encode_only = true};
    multum_encoder *encoder = NULL;
    multum_scratch *scratch = NULL;
    bool done = multum_encoder_create(context, &options, &encoder) == MULTUM_OK &&
                multum_scratch_create(context, encoder, NULL, &scratch) == MULTUM_OK;
    if (done && multum_encoder_texel_format(encoder) != MULTUM_FORMAT_RGBA8) {
        snprintf(context->error, sizeof context->error, "this chain is RGBA8; try bc7 or astc-6x6");
        done = false;
    }

    /* Then for each texture, with no allocation. One call lets the small levels share vectors. */
    multum_block_rectangle levels[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        levels[level] = (multum_block_rectangle){.width = side_of(WIDTH, level),
                                                 .height = side_of(HEIGHT, level),
                                                 .source = texels[level],
                                                 .source_pitch = PITCH,
                                                 .destination = texture->levels[level].data};
    done = done && multum_encode(context, encoder, scratch, levels, LEVELS) == MULTUM_OK;

    multum_scratch_free(scratch);
    multum_encoder_free(encoder);
    return done;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: compress_mips FORMAT OUT.ktx2 (Multum %s)\n", multum_version());
        return 2;
    }
    for (int level = 0; level < LEVELS; level++)
        make_level(level);
    multum_context context = {0};
    multum_texture texture = {.format = multum_format_from_name(argv[1]),
                              .width = WIDTH,
                              .height = HEIGHT,
                              .level_count = LEVELS,
                              .srgb = true};
    if (multum_texture_layout(&context, &texture) != MULTUM_OK) {
        fprintf(stderr, "%s\n", context.error);
        return 1;
    }
    uint8_t *buffer = allocate_upload_buffer(&texture);
    const bool done = buffer && compress(&context, &texture) &&
                      multum_write_file(&context, &texture, argv[2], NULL) == MULTUM_OK;
    if (!done)
        fprintf(stderr, "%s\n", buffer ? context.error : "out of memory");
    free(buffer);
    return !done;
}
