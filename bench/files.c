/* Times whole commands, file to file on all cores, turn about with their peers.
 *
 * Usage: bench_files MULTUM [IMAGE]
 * The default image is the corpus's color/khronos_diffuse.png, or a generated one without a corpus.
 * KTX names Khronos's `ktx` program and ASTCENC a newer astcenc. A peer that is absent is skipped.
 */
#include "bench.h"

#include <limits.h>

enum { ROUNDS = 5, MAX_WORDS = 20 };

typedef struct contender {
    const char *name;
    const char *words[MAX_WORDS];
    double times[ROUNDS], peak_mib;
    bool failed;
} contender;

static void run(contender *c, int round) {
    struct rusage usage = {0};
    const double start = seconds();
    c->failed = c->failed || !run_program(c->words, "/dev/null", &usage);
    c->times[round] = seconds() - start;
    c->peak_mib = (double)usage.ru_maxrss / 1024;
    unlink("out.ktx2");
    unlink("out.tif");
    unlink("out.astc");
}

/* The first contender is ours. */
static void race(const char *title, contender *all, size_t count, int rounds) {
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            run(&all[i], round);
    printf("\n%-44s %9s %8s %9s\n", title, "seconds", "ratio", "peak MiB");
    for (size_t i = 0; i < count; i++) {
        const double time = median(all[i].times, (size_t)rounds);
        if (all[i].failed)
            printf("  %-42s did not run\n", all[i].name);
        else
            printf("  %-42s %9.3f %7.1fx %9.0f\n", all[i].name, time,
                   time / median(all[0].times, (size_t)rounds), all[i].peak_mib);
    }
    fflush(stdout);
    if (all[0].failed)
        exit(1);
}

/* In a child, so that its memory does not count towards the peaks of later children. */
static void generate(const char *path, uint32_t side, alpha_pattern alpha) {
    if (fork() == 0) {
        multum_context context = {0};
        multum_texture texture = {.format = MULTUM_FORMAT_RGBA8,
                                  .width = side,
                                  .height = side,
                                  .level_count = 1,
                                  .srgb = true};
        must(multum_texture_allocate(&context, &texture), &context);
        paint(texture.levels[0].data, side, side, alpha);
        must(multum_write_file(&context, &texture, path, NULL), &context);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv) {
    char multum[PATH_MAX], wanted[PATH_MAX], image[PATH_MAX], folder[] = "/tmp/multum-bench-XXXXXX";
    snprintf(wanted, sizeof wanted, "%s/color/khronos_diffuse.png",
             setting("MULTUM_CORPUS", "../shared/corpus"));
    const bool found = realpath(argc > 2 ? argv[2] : wanted, image);
    if (argc < 2 || (argc > 2 && !found) || !realpath(argv[1], multum) || !mkdtemp(folder) ||
        chdir(folder) != 0) {
        fputs("Usage: bench_files MULTUM [IMAGE]\n", stderr);
        return 2;
    }
    const char *in = found ? image : "generated.png", *ktx = setting("KTX", "ktx");
    if (!found)
        generate(in, 2048, OPAQUE);
    printf("\nFile to file, all cores, medians of %d: %s\n", ROUNDS, in);

#define KTX_CREATE(format) \
    ktx, "create", "--format", format, "--assign-tf", "srgb", "--generate-mipmap"
    contender lossless[] = {
        {"multum", {multum, "bake", in, "-o", "out.ktx2"}},
        {"vips tiffsave --pyramid", {"vips", "tiffsave", in, "out.tif", "--tile", "--pyramid"}},
        {"maketx", {"maketx", in, "-o", "out.tif", "--compression", "none"}},
        {"ktx create --generate-mipmap", {KTX_CREATE("R8G8B8A8_SRGB"), in, "out.ktx2"}}};
    race("Lossless, with a chain", lossless, COUNT(lossless), ROUNDS);
    contender astc[] = {
        {"multum", {multum, "bake", in, "-o", "out.ktx2", "--format", "astc-6x6"}},
        {"astcenc -medium, level 0 only",
         {setting("ASTCENC", "astcenc"), "-cs", in, "out.astc", "6x6", "-medium"}},
        {"ktx create --generate-mipmap", {KTX_CREATE("ASTC_6x6_SRGB_BLOCK"), in, "out.ktx2"}}};
    race("ASTC 6x6, with a chain", astc, COUNT(astc), ROUNDS);
    contender bc7[] = {{"multum", {multum, "bake", in, "-o", "out.ktx2", "--format", "bc7"}}};
    race("BC7, with a chain", bc7, COUNT(bc7), ROUNDS);
    if (argc == 2) {
        generate("generated.png", 16384, CUTOUT);
        contender large[] = {
            {"multum", {multum, "bake", "generated.png", "-o", "out.ktx2"}},
            {"vips tiffsave --pyramid",
             {"vips", "tiffsave", "generated.png", "out.tif", "--tile", "--pyramid"}}};
        race("A generated 16384x16384 RGBA8 PNG, once", large, COUNT(large), 1);
    }
    unlink("generated.png");
    return rmdir(folder) != 0;
}
