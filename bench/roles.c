/* Times each role's default bake in memory on one core, turn about with stb's chain on the same
 * texels: its linear box for normals, and its sRGB Mitchell for the rest.
 *
 * Usage: bench_roles [WORD]   runs the cases whose names hold WORD
 * MULTUM_CORPUS names the corpus, and MULTUM_CPU is avx2 or baseline. */
#include "stb_peer.h"
#include "tiled.h"

typedef struct bench_case {
    const char *name, *file, *normal_file;
    uint32_t width, height; /* the file is repeated or cut to this; 0: as it is */
    multum_bake_options options;
} bench_case;

#define ROLE(name) MULTUM_ROLE_##name
#define EACH_SIZE(name, file, normal_file, ...)              \
    {name, file, normal_file, 4096, 4096, __VA_ARGS__},      \
        {name, file, normal_file, 1000, 750, __VA_ARGS__}, { \
        name, file, normal_file, 64, 64, __VA_ARGS__         \
    }

static const bench_case cases[] = {
    EACH_SIZE("colour", "color/bark014.jpg", NULL, {ROLE(COLOR)}),
    EACH_SIZE("sprite", "blend/explosion.png", NULL, {ROLE(COLOR)}),
    EACH_SIZE("normal", "pbr/rock058/normal.jpg", NULL, {ROLE(NORMAL)}),
    EACH_SIZE("roughness", "pbr/rock058/roughness.jpg", "pbr/rock058/normal.jpg",
              {ROLE(ROUGHNESS)}),
    {"orm", "pbr/hatchback/MODERNHATCH_body_metallicRoughness.png",
     "pbr/hatchback/MODERNHATCH_body_normal.png", .options = {ROLE(ORM)}},
    EACH_SIZE("cutout, fence", "cutout/chainlink_fence.png", NULL, {ROLE(CUTOUT)}),
    {"cutout, needles", "cutout/needles_pine.png", .options = {ROLE(CUTOUT)}},
    {"cutout, hair", "cutout/hair_short04.png", .options = {ROLE(CUTOUT)}},
    {"atlas, 16x16 grid",
     "color/bark014.jpg",
     NULL,
     4096,
     4096,
     {ROLE(COLOR), .atlas = {.columns = 16, .rows = 16}}},
    {"atlas, 20x10 spaced", "atlas/crosshairs_tilesheet_white.png",
     .options = {ROLE(COLOR), .atlas = {.columns = 20, .rows = 10, .spacing = 5}}},
    {"min, max, nearest",
     "color/bark014.jpg",
     NULL,
     4096,
     4096,
     {.channels = {MULTUM_MEANING_MIN, MULTUM_MEANING_MAX, MULTUM_MEANING_NEAREST}}}};

/* A texture with room for its chain. */
static multum_texture load(multum_context *context, const bench_case *c, const char *file) {
    return load_tiled(context, file,
                      (multum_texture){MULTUM_FORMAT_RGBA8, c->width, c->height,
                                       .srgb = c->options.role == ROLE(COLOR) ||
                                               c->options.role == ROLE(CUTOUT)});
}

static void run_case(const bench_case *c, const stb *peer, multum_context *context) {
    enum { ROUNDS = 9 };
    multum_bake_options options = c->options;
    multum_texture texture = load(context, c, c->file), normals = {0};
    if (c->normal_file) {
        normals = load(context, c, c->normal_file);
        options.normal.image = (multum_image){normals.levels[0].data, 0, normals.width,
                                              normals.height, normals.format};
    }
    const bool box = options.role == ROLE(NORMAL);
    const double texels = (double)texture.width * texture.height;
    const int repeats = 1 + (int)(1e6 / texels);
    double times[2][ROUNDS];
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const double start = seconds();
        for (int i = 0; i < repeats; i++) {
            if (turn % 2)
                stb_chain(peer, !box, box ? MULTUM_FILTER_BOX : MULTUM_FILTER_MITCHELL, &texture);
            else
                must(multum_generate_levels(context, &texture, &options, NULL), context);
        }
        times[turn % 2][turn / 2] = (seconds() - start) / repeats;
    }
    const double ours = texels / median(times[0], ROUNDS) / 1e6,
                 theirs = texels / median(times[1], ROUNDS) / 1e6;
    printf("%-22s %4ux%-4u %8.0f %6.0f %6.2fx\n", c->name, texture.width, texture.height, ours,
           theirs, ours / theirs);
    fflush(stdout);
    multum_texture_free(&texture);
    multum_texture_free(&normals);
}

int main(int argc, char **argv) {
    multum_context context = {.threads = 1, .cpu = chosen_cpu()};
    const stb peer = load_stb();
    printf("\nRoles in memory, one core, million source texels a second, beside %s.\n\n",
           peer.resize2 ? "stb_image_resize2" : "stb_image_resize");
    printf("%-22s %-9s %8s %6s %7s\n", "case", "size", "Multum", "stb", "ratio");
    for (size_t i = 0; i < COUNT(cases); i++)
        if (argc < 2 || strstr(cases[i].name, argv[1]))
            run_case(&cases[i], &peer, &context);
    return 0;
}
