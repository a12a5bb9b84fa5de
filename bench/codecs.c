/* Quality against speed of the block encoders on one core, over the corpus, turn about with peers.
 *
 * Usage: bench_codecs
 * PEERS_LIBRARY names a shared library that exports
 *     int peer_encode(const char *name, const void *rgba, int width, int height, void *blocks)
 * for the names below, with half floats for bc6h; it returns 0 for a name that it lacks.
 * ASTCENC names astcenc, whose own coding time is taken. MULTUM_CORPUS names the corpus, MULTUM_CPU
 * is avx2 or baseline, and MULTUM_FORMATS keeps the formats whose names contain it. */
#include "bench.h"

#include <dlfcn.h>
#include <limits.h>

typedef int peer_encoder(const char *name, const void *texels, int width, int height, void *blocks);

typedef struct result {
    double decibels, log_speed; /* summed over the files */
} result;

typedef struct race {
    multum_format format;
    multum_effort effort;
    const char *peer;
    uint32_t side; /* of the crop from each file's middle: slow peers get less */
    int files;
    result ours, theirs;
    double worst;
} race;

#define RACE(format, effort, peer, side) \
    { MULTUM_FORMAT_##format, MULTUM_EFFORT_##effort, peer, side }

static const char *const effort_names[] = {"default", "fast", "best"};

static multum_texture crop(multum_context *context, const multum_texture *whole, uint32_t side,
                           multum_format format) {
    const uint32_t width = whole->width < side ? whole->width / 4 * 4 : side,
                   height = whole->height < side ? whole->height / 4 * 4 : side;
    const size_t pitch = multum_image_size(whole->format, whole->width, 1);
    const multum_image middle = {
        (const uint8_t *)whole->levels[0].data + (whole->height - height) / 2 * pitch +
            multum_image_size(whole->format, (whole->width - width) / 2, 1),
        (ptrdiff_t)pitch, width, height, whole->format};
    multum_texture texture;
    must(multum_bake(context, &middle,
                     &(multum_bake_options){MULTUM_ROLE_DATA, format, .levels = 1}, &texture, NULL),
         context);
    return texture;
}

/* Of the stored channels; for BC6H, of the halves' bits, which are nearly their logarithm. */
static double psnr(multum_context *context, const multum_texture *blocks,
                   const multum_texture *source, size_t channels) {
    multum_texture plain;
    must(multum_texture_decode(context, blocks, (multum_slice){0}, source->format, &plain),
         context);
    const bool halves = source->format == MULTUM_FORMAT_RGBA16F;
    const size_t count = (size_t)source->width * source->height * channels;
    const void *a = source->levels[0].data, *b = plain.levels[0].data;
    double error = 0;
    for (size_t n = 0; n < count; n++) {
        const size_t i = n / channels * 4 + n % channels;
        const double miss = halves ? ((const uint16_t *)a)[i] - ((const uint16_t *)b)[i]
                                   : ((const uint8_t *)a)[i] - ((const uint8_t *)b)[i];
        error += miss * miss;
    }
    multum_texture_free(&plain);
    return 10 * log10(pow(halves ? 0x7BFF : 255, 2) * (double)count / (error + 1e-9));
}

/* In the current folder. Returns the seconds, or NaN if it did not run. */
static double run_astcenc(multum_context *context, const race *r, const multum_texture *source,
                          multum_texture *blocks) {
    const char *words[] = {setting("ASTCENC", "astcenc"),
                           "-cl",
                           "in.ktx",
                           "out.astc",
                           multum_format_name(r->format) + strlen("astc-"),
                           r->peer,
                           "-j",
                           "1",
                           NULL};
    double time = NAN;
    must(multum_write_file(context, source, "in.ktx", NULL), context);
    FILE *printed = run_program(words, "out.txt", NULL) ? fopen("out.txt", "r") : NULL;
    if (printed) {
        for (char line[256]; fgets(line, sizeof line, printed);)
            if (strstr(line, "Coding time:"))
                time = strtod(strchr(line, ':') + 1, NULL);
        fclose(printed);
        multum_texture_free(blocks);
        must(multum_read(context, &(multum_source){"out.astc"}, blocks), context);
    }
    unlink("in.ktx");
    unlink("out.astc");
    unlink("out.txt");
    return time;
}

static size_t channels_in(multum_format format) {
    switch (format) {
    case MULTUM_FORMAT_BC4: return 1;
    case MULTUM_FORMAT_BC5: return 2;
    case MULTUM_FORMAT_BC1:
    case MULTUM_FORMAT_BC6H: return 3;
    default: return 4;
    }
}

/* Replaces `blocks` by the peer's. Returns the seconds, or NaN if it did not run. */
static double run_peer(multum_context *context, const race *r, peer_encoder *peer,
                       const multum_texture *rgba, multum_texture *blocks) {
    if (r->format <= MULTUM_FORMAT_ASTC_12X12)
        return run_astcenc(context, r, rgba, blocks);
    const double start = seconds();
    const bool ran = peer && peer(r->peer, rgba->levels[0].data, (int)rgba->width,
                                  (int)rgba->height, blocks->levels[0].data);
    return ran ? seconds() - start : NAN;
}

static void run(multum_context *context, race *r, const multum_texture *whole, peer_encoder *peer) {
    enum { ROUNDS = 3, LOSSLESS = 90 };
    const size_t channels = channels_in(r->format);
    const multum_format own_format = channels < 3 ? MULTUM_FORMAT_R8 + channels - 1 : whole->format;
    multum_texture rgba = crop(context, whole, r->side, whole->format);
    multum_texture own = crop(context, whole, r->side, own_format);
    multum_texture blocks;
    const multum_image image = {own.levels[0].data, 0, own.width, own.height, own.format};
    const multum_bake_options options = {MULTUM_ROLE_DATA, r->format, .levels = 1,
                                         .effort = r->effort};
    double times[2][ROUNDS], decibels[2] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const double start = seconds();
        must(multum_bake(context, &image, &options, &blocks, NULL), context);
        times[0][round] = seconds() - start;
        if (round == 0)
            decibels[0] = psnr(context, &blocks, &rgba, channels);
        times[1][round] = run_peer(context, r, peer, &rgba, &blocks);
        if (round == 0)
            decibels[1] = times[1][0] > 0 ? psnr(context, &blocks, &rgba, channels) : NAN;
        multum_texture_free(&blocks);
    }
    /* A crop that either codes without loss has no PSNR to average. */
    if (!(decibels[0] > LOSSLESS || decibels[1] > LOSSLESS)) {
        const double texels = (double)rgba.width * rgba.height / 1e6;
        r->ours.decibels += decibels[0];
        r->ours.log_speed += log10(texels / median(times[0], ROUNDS));
        r->theirs.decibels += decibels[1];
        r->theirs.log_speed += log10(texels / median(times[1], ROUNDS));
        const double lead = decibels[0] - decibels[1];
        r->worst = r->files ? fmin(r->worst, lead) : lead;
        r->files++;
    }
    multum_texture_free(&rgba);
    multum_texture_free(&own);
}

int main(void) {
    race races[] = {RACE(BC1, FAST, "bc1", 256),
                    RACE(BC1, DEFAULT, "bc1", 256),
                    RACE(BC4, FAST, "bc4", 1024),
                    RACE(BC4, DEFAULT, "bc4", 1024),
                    RACE(BC5, DEFAULT, "bc5", 1024),
                    RACE(BC6H, FAST, "bc6h", 1024),
                    RACE(BC6H, DEFAULT, "bc6h", 1024),
                    RACE(BC7, FAST, "bc7f", 2048),
                    RACE(BC7, DEFAULT, "bc7f-na", 512),
                    RACE(BC7, BEST, "bc7e-best", 128),
                    RACE(ASTC_4X4, FAST, "-fast", 720),
                    RACE(ASTC_4X4, DEFAULT, "-medium", 720),
                    RACE(ASTC_5X5, DEFAULT, "-medium", 720),
                    RACE(ASTC_6X6, FAST, "-fast", 720),
                    RACE(ASTC_6X6, DEFAULT, "-medium", 720),
                    RACE(ASTC_6X6, BEST, "-thorough", 240),
                    RACE(ASTC_8X8, DEFAULT, "-medium", 720),
                    RACE(ASTC_12X12, FAST, "-fast", 720),
                    RACE(ASTC_12X12, DEFAULT, "-medium", 720)};
    size_t count = 0;
    for (size_t i = 0; i < COUNT(races); i++)
        if (strstr(multum_format_name(races[i].format), setting("MULTUM_FORMATS", "")))
            races[count++] = races[i];
    multum_context context = {.threads = 1, .cpu = chosen_cpu()};
    void *library = getenv("PEERS_LIBRARY") ? dlopen(getenv("PEERS_LIBRARY"), RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, "peer_encode") : NULL;
    peer_encoder *peer;
    memcpy(&peer, &symbol, sizeof symbol);
    char corpus[PATH_MAX], path[PATH_MAX + 256], file[256], role[16],
        folder[] = "/tmp/multum-bench-XXXXXX";
    if (!realpath(setting("MULTUM_CORPUS", "../shared/corpus"), corpus)) {
        puts("skipped: no corpus; set MULTUM_CORPUS");
        return 0;
    }
    snprintf(path, sizeof path, "%s/manifest.tsv", corpus);
    FILE *manifest = fopen(path, "r");
    if (!manifest || !mkdtemp(folder) || chdir(folder) != 0) {
        perror("bench_codecs");
        exit(1);
    }
    while (fscanf(manifest, "%255s %15s %*[^\n]", file, role) == 2) {
        if (strcmp(role, "role") == 0 || strcmp(role, "height") == 0)
            continue;
        const bool hdr = strcmp(role, "hdr") == 0;
        const multum_bake_options as_it_is = {
            MULTUM_ROLE_DATA, hdr ? MULTUM_FORMAT_RGBA16F : MULTUM_FORMAT_RGBA8, .levels = 1};
        multum_texture whole;
        snprintf(path, sizeof path, "%s/%s", corpus, file);
        must(multum_bake_source(&context, &(multum_source){path}, &as_it_is, &whole, NULL),
             &context);
        /* BC6H's unsigned form holds nothing negative. */
        uint16_t *halves = whole.levels[0].data;
        for (size_t i = 0; hdr && i < whole.levels[0].size / 2; i++)
            halves[i] = halves[i] & 0x8000 ? 0 : halves[i];
        for (race *r = races; r < races + count; r++)
            if (hdr == (r->format == MULTUM_FORMAT_BC6H))
                run(&context, r, &whole, peer);
        multum_texture_free(&whole);
    }
    fclose(manifest);
    puts("\nformat     effort  peer       crop     dB   over  worst    MT/s    peer  ratio");
    for (const race *r = races; r < races + count; r++) {
        const double ours = pow(10, r->ours.log_speed / r->files),
                     theirs = pow(10, r->theirs.log_speed / r->files);
        printf("%-10s %-7s %-9s %5u %6.2f %+6.2f %+6.2f %7.1f %7.1f %5.1fx\n",
               multum_format_name(r->format), effort_names[r->effort], r->peer, r->side,
               r->ours.decibels / r->files, (r->ours.decibels - r->theirs.decibels) / r->files,
               r->worst, ours, theirs, ours / theirs);
    }
    return rmdir(folder) != 0;
}
