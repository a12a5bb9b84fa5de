/* Times chains in memory on one core, turn about with stb's resizer and memcpy.
 *
 * Usage: bench_chain [WORD]   runs the cases whose names hold WORD
 * MULTUM_CPU is avx2 or baseline. */
#include "stb_peer.h"

typedef struct bench_case {
    const char *name;
    uint32_t width, height;
    multum_format format;
    bool color;
    multum_filter filter;
    alpha_pattern alpha;
} bench_case;

#define CASE(name, width, height, format, color, filter, alpha) \
    { name, width, height, MULTUM_FORMAT_##format, color, MULTUM_FILTER_##filter, alpha }

static const bench_case cases[] = {
    CASE("sRGB rgba8 box", 4096, 4096, RGBA8, true, BOX, OPAQUE),
    CASE("sRGB rgba8 box, noisy alpha", 4096, 4096, RGBA8, true, BOX, NOISY),
    CASE("sRGB rgba8 box, cutout", 4096, 4096, RGBA8, true, BOX, CUTOUT),
    CASE("sRGB rgba8 fit", 4096, 4096, RGBA8, true, FIT, OPAQUE),
    CASE("sRGB rgba8 fit, cutout", 4096, 4096, RGBA8, true, FIT, CUTOUT),
    CASE("sRGB rgba8 tent", 4096, 4096, RGBA8, true, TENT, OPAQUE),
    CASE("sRGB rgba8 mitchell", 4096, 4096, RGBA8, true, MITCHELL, OPAQUE),
    CASE("sRGB rgba8 kaiser", 4096, 4096, RGBA8, true, KAISER, OPAQUE),
    CASE("sRGB rgba8 lanczos", 4096, 4096, RGBA8, true, LANCZOS, OPAQUE),
    CASE("sRGB rgba8 lanczos, cutout", 4096, 4096, RGBA8, true, LANCZOS, CUTOUT),
    CASE("rgba8 box", 4096, 4096, RGBA8, false, BOX, NOISY),
    CASE("rgba16 box", 4096, 4096, RGBA16, false, BOX, NOISY),
    CASE("rgba16 mitchell", 4096, 4096, RGBA16, false, MITCHELL, NOISY),
    CASE("rgba16f box", 4096, 4096, RGBA16F, false, BOX, NOISY),
    CASE("rgba32f box", 4096, 4096, RGBA32F, false, BOX, NOISY),
    CASE("rgba32f mitchell", 4096, 4096, RGBA32F, false, MITCHELL, NOISY),
    CASE("rgba32f mitchell, opaque", 4096, 4096, RGBA32F, false, MITCHELL, OPAQUE),
    CASE("r8 box", 4096, 4096, R8, false, BOX, OPAQUE),
    CASE("r8 mitchell", 4096, 4096, R8, false, MITCHELL, OPAQUE),
    CASE("r16 box", 4096, 4096, R16, false, BOX, OPAQUE),
    CASE("r32f box", 4096, 4096, R32F, false, BOX, OPAQUE),
    CASE("odd sRGB rgba8 box", 4095, 4095, RGBA8, true, BOX, OPAQUE),
    CASE("odd sRGB rgba8 mitchell", 4095, 4095, RGBA8, true, MITCHELL, OPAQUE),
    CASE("odd sRGB rgba8 fit", 4095, 4095, RGBA8, true, FIT, OPAQUE),
    CASE("odd r8 box", 4095, 4095, R8, false, BOX, OPAQUE),
    CASE("photo sRGB rgba8 box", 1000, 750, RGBA8, true, BOX, OPAQUE),
    CASE("photo sRGB rgba8 kaiser", 1000, 750, RGBA8, true, KAISER, OPAQUE),
    CASE("small sRGB rgba8 box", 64, 64, RGBA8, true, BOX, OPAQUE),
    CASE("small sRGB rgba8 kaiser", 64, 64, RGBA8, true, KAISER, OPAQUE),
    CASE("small sRGB rgba8 kaiser, noisy alpha", 64, 64, RGBA8, true, KAISER, NOISY)};

enum { IN_PLACE, WHOLE_BAKE, PEER, COPY, CONTENDERS, ROUNDS = 15 };

static void run_case(const bench_case *c, const stb *peer, multum_context *context) {
    const multum_bake_options options = {.role = c->color ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA,
                                         .format = c->format,
                                         .filter = c->filter};
    multum_texture painted = {.format = MULTUM_FORMAT_RGBA8,
                              .width = c->width,
                              .height = c->height,
                              .level_count = 1},
                   texture, copy;
    must(multum_texture_allocate(context, &painted), context);
    paint(painted.levels[0].data, c->width, c->height, c->alpha);
    multum_image image = {painted.levels[0].data, 0, c->width, c->height, MULTUM_FORMAT_RGBA8};
    must(multum_bake(context, &image, &options, &texture, NULL), context);
    must(multum_bake(context, &image, &options, &copy, NULL), context);
    multum_texture_free(&painted);
    image.texels = texture.levels[0].data;
    image.format = c->format;

    const double texels = (double)c->width * c->height;
    const int repeats = 1 + (int)(2e6 / texels);
    double times[CONTENDERS][ROUNDS];
    bool peer_ran = true;
    for (int turn = 0; turn < ROUNDS * CONTENDERS; turn++) {
        const int who = turn % CONTENDERS;
        const double start = seconds();
        for (int i = 0; i < repeats; i++) {
            if (who == IN_PLACE) {
                must(multum_generate_levels(context, &texture, &options, NULL), context);
            } else if (who == WHOLE_BAKE) {
                multum_texture baked;
                must(multum_bake(context, &image, &options, &baked, NULL), context);
                multum_texture_free(&baked);
            } else if (who == PEER) {
                peer_ran = stb_chain(peer, c->color, c->filter, &texture);
            } else {
                memcpy(copy.levels[0].data, image.texels, copy.levels[0].size);
            }
        }
        times[who][turn / CONTENDERS] = (seconds() - start) / repeats;
    }
    double speed[CONTENDERS];
    for (int who = 0; who < CONTENDERS; who++)
        speed[who] = who == PEER && !peer_ran ? NAN : texels / median(times[who], ROUNDS) / 1e6;
    printf("%-38s %4ux%-4u %8.0f %6.0f %6.1fx %9.0f%% %8.0f %6.1fx\n", c->name, c->width, c->height,
           speed[IN_PLACE], speed[PEER], speed[IN_PLACE] / speed[PEER],
           100 * speed[IN_PLACE] / speed[COPY], speed[WHOLE_BAKE], speed[WHOLE_BAKE] / speed[PEER]);
    fflush(stdout);
    multum_texture_free(&texture);
    multum_texture_free(&copy);
}

int main(int argc, char **argv) {
    multum_context context = {.threads = 1, .cpu = chosen_cpu()};
    const stb peer = load_stb();
    printf("Chains in memory, one core, million source texels a second, beside %s.\n"
           "\"in place\" is stb's job; \"bake\" also allocates the texture and copies level 0.\n\n",
           peer.resize2 ? "stb_image_resize2" : "stb_image_resize");
    printf("%-38s %-9s %8s %6s %7s %10s %8s %7s\n", "case", "size", "in place", "stb", "ratio",
           "of memcpy", "bake", "ratio");
    for (size_t i = 0; i < COUNT(cases); i++)
        if (argc < 2 || strstr(cases[i].name, argv[1]))
            run_case(&cases[i], &peer, &context);
    return 0;
}
