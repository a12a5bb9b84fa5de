/* The public encoder's rate on small tiles, beside its rate on one large image, on one core. Each
 * tile is an image of its own, as in a virtual texture, and is encoded by a call of its own; a last
 * column passes four tiles to each call. Set-up is timed apart.
 *
 * Usage: bench_tiles
 * MULTUM_CORPUS names the corpus, MULTUM_CPU is avx2 or baseline, and MULTUM_FORMATS keeps the
 * formats whose names contain it. */
#include "bench.h"

enum { SIDE = 768, TILE = 64, ROUNDS = 5, GROUP = 4 };

static const char *const files[] = {"color/bark014.jpg", "color/khronos_diffuse.png",
                                    "color/mossy_rock053.jpg", "color/rusty_metal053c.jpg"};

typedef struct subject {
    multum_context *context;
    multum_encoder *encoder;
    multum_scratch *scratch;
    multum_format format;
} subject;

/* The seconds to encode the middle of an image, as squares of `side`, `group` of them in a call. */
static double encode_squares(const subject *s, const multum_texture *image, uint32_t side,
                             size_t group, uint8_t *blocks) {
    const size_t pitch = multum_image_size(image->format, image->width, 1);
    const uint32_t across = SIDE / side;
    multum_block_rectangle squares[GROUP];
    const double start = seconds();
    for (uint32_t i = 0; i < across * across; i++) {
        const uint32_t left = (image->width - SIDE) / 2 + i % across * side;
        const uint32_t top = (image->height - SIDE) / 2 + i / across * side;
        squares[i % group] = (multum_block_rectangle){
            .width = side,
            .height = side,
            .source = (const uint8_t *)image->levels[0].data + top * pitch +
                      multum_image_size(image->format, left, 1),
            .source_pitch = (ptrdiff_t)pitch,
            .destination = blocks + i * multum_image_size(s->format, side, side)};
        if ((i + 1) % group == 0)
            must(multum_encode(s->context, s->encoder, s->scratch, squares, group), s->context);
    }
    return seconds() - start;
}

static void run(multum_context *context, const char *corpus, multum_format format,
                multum_effort effort) {
    static uint8_t blocks[SIDE * SIDE];
    subject s = {.context = context, .format = format};
    const multum_encoder_options options = {
        .format = format, .effort = effort, .encode_only = true};
    const double start = seconds();
    must(multum_encoder_create(context, &options, &s.encoder), context);
    must(multum_scratch_create(context, s.encoder, NULL, &s.scratch), context);
    const double set_up = seconds() - start;
    double rates[3] = {1, 1, 1}; /* geometric means over the files: whole, single, grouped */
    for (size_t f = 0; f < COUNT(files); f++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", corpus, files[f]);
        const multum_bake_options as_it_is = {.role = MULTUM_ROLE_DATA,
                                              .format = multum_encoder_texel_format(s.encoder),
                                              .levels = 1};
        multum_texture image;
        must(multum_bake_source(context, &(multum_source){path}, &as_it_is, &image, NULL), context);
        double times[3][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            times[0][round] = encode_squares(&s, &image, SIDE, 1, blocks);
            times[1][round] = encode_squares(&s, &image, TILE, 1, blocks);
            times[2][round] = encode_squares(&s, &image, TILE, GROUP, blocks);
        }
        const size_t file_count = COUNT(files);
        for (int k = 0; k < 3; k++)
            rates[k] *= pow(SIDE * SIDE / 1e6 / median(times[k], ROUNDS), 1.0 / (double)file_count);
        multum_texture_free(&image);
    }
    printf("%-10s %-7s %9.0f %9zu %8.1f %8.1f %5.0f%% %9.0f%%\n", multum_format_name(format),
           effort == MULTUM_EFFORT_FAST ? "fast" : "default", 1e6 * set_up,
           multum_scratch_size(s.encoder) / 1024, rates[0], rates[1], 100 * rates[1] / rates[0],
           100 * rates[2] / rates[0]);
    multum_scratch_free(s.scratch);
    multum_encoder_free(s.encoder);
}

int main(void) {
    static const multum_format formats[] = {MULTUM_FORMAT_BC1,      MULTUM_FORMAT_BC5,
                                            MULTUM_FORMAT_BC6H,     MULTUM_FORMAT_BC7,
                                            MULTUM_FORMAT_ASTC_4X4, MULTUM_FORMAT_ASTC_6X6,
                                            MULTUM_FORMAT_ASTC_8X8, MULTUM_FORMAT_ASTC_12X12};
    const char *corpus = setting("MULTUM_CORPUS", "../shared/corpus");
    if (access(corpus, R_OK) != 0) {
        puts("skipped: no corpus; set MULTUM_CORPUS");
        return 0;
    }
    multum_context context = {.threads = 1, .cpu = chosen_cpu()};
    puts("\n                     set-up   scratch     MT/s     MT/s  64x64  four tiles");
    puts("format     effort        us       KiB  768x768    64x64   rate    in a call");
    for (size_t i = 0; i < COUNT(formats); i++) {
        if (!strstr(multum_format_name(formats[i]), setting("MULTUM_FORMATS", "")))
            continue;
        run(&context, corpus, formats[i], MULTUM_EFFORT_FAST);
        run(&context, corpus, formats[i], MULTUM_EFFORT_DEFAULT);
    }
    return 0;
}
