/* Times every role, filter, format and command at four sizes, through the API and the command.
 *
 * Usage: bench_matrix MULTUM [WORD [LARGEST_SIDE]]   runs the cases whose names hold WORD
 * All is on one thread, and is processor time, with the system's share. The command reads an
 * uncompressed KTX2, so that no image library is timed. MULTUM_CPU is avx2 or baseline. */
#include "stb_peer.h"
#include "tiled.h"

#include <limits.h>

typedef struct bench_case {
    const char *file;
    multum_format format;
    const char *words; /* of a bake's options, or of another command */
} bench_case;

#define COLOR "color/mossy_rock053.jpg", MULTUM_FORMAT_RGBA8
#define LIGHT "hdr/dresden_square_1k.hdr", MULTUM_FORMAT_RGBA16F
#define NORMALS "pbr/ship_hull/dutch_ship_medium_hull_nor_gl_1k.jpg", MULTUM_FORMAT_RGBA8
#define MASKS "pbr/ship_hull/dutch_ship_medium_hull_arm_1k.jpg", MULTUM_FORMAT_RGBA8
#define GREY "pbr/rock058/roughness.jpg", MULTUM_FORMAT_R8

#define ASTC(w, h) {COLOR, "--role color --format astc-" #w "x" #h},

static const bench_case cases[] = {
    {COLOR, "--role data --levels 1"}, /* a copy: the limit that memory sets */
    {COLOR, "--role color"},
    {COLOR, "--role color --filter box"},
    {COLOR, "--role color --filter tent"},
    {COLOR, "--role color --filter mitchell"},
    {COLOR, "--role color --filter kaiser"},
    {COLOR, "--role color --filter lanczos"},
    {COLOR, "--role color --grid 2x2"},
    {"blend/explosion.png", MULTUM_FORMAT_RGBA8, "--role color --alpha straight"},
    {"cutout/leaves_oak.png", MULTUM_FORMAT_RGBA8, "--role cutout"},
    {NORMALS, "--role normal"},
    {GREY, "--role roughness --normal normal.ktx2"},
    {MASKS, "--role orm --normal normal.ktx2"},
    {MASKS, "--role data"},
    {LIGHT, "--role hdr"},
    {GREY, "--role data --format r8"},
    {MASKS, "--role data --format rg8"},
    {GREY, "--role data --format r16"},
    {MASKS, "--role data --format rg16"},
    {MASKS, "--role data --format rgba16"},
    {LIGHT, "--role data --format r16f"},
    {LIGHT, "--role hdr --format rgba32f"},
    {COLOR, "--role color --format bc1"},
    {COLOR, "--role color --format bc3"},
    {GREY, "--role data --format bc4"},
    {NORMALS, "--role normal --format bc5"},
    {LIGHT, "--role hdr --format bc6h"},
    {COLOR, "--role color --format bc7"},
    {"cutout/leaves_oak.png", MULTUM_FORMAT_RGBA8, "--role cutout --format bc7"},
    MULTUM_ASTC_BLOCKS(ASTC){NORMALS, "--role normal --format astc"},
    {COLOR, "info baked.ktx2"},
    {COLOR, "extract baked.ktx2 -o out.png"},
    {COLOR, "render baked.ktx2 -o out.png -q"},
    {COLOR, "view baked.ktx2 -o out.html -q"},
    {COLOR, "audit in.ktx2 baked.ktx2 --role color"}};

static const uint32_t sizes[][2] = {{64, 64}, {1000, 750}, {4096, 4096}, {16384, 16384}};

enum { SIZES = COUNT(sizes), MOST_WORDS = 24, MOST_ROUNDS = 9 };

static double seconds_in(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static double processor_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int rounds_for(int size) {
    return size < 2 ? MOST_ROUNDS : size == 2 ? 5 : 3;
}

static multum_texture load(multum_context *context, const char *file, multum_format format,
                           int size, uint32_t levels) {
    return load_tiled(
        context, file,
        (multum_texture){format, sizes[size][0], sizes[size][1], .level_count = levels});
}

static double time_peer(multum_context *context, int size) {
    const stb peer = load_stb();
    multum_texture texture = load(context, COLOR, size, 0);
    double times[MOST_ROUNDS];
    for (int round = 0; round < rounds_for(size); round++) {
        const double start = processor_seconds();
        stb_chain(&peer, true, MULTUM_FILTER_MITCHELL, &texture);
        times[round] = processor_seconds() - start;
    }
    multum_texture_free(&texture);
    return median(times, (size_t)rounds_for(size));
}

static multum_status do_as_command(multum_context *context, const char *name) {
    const multum_source baked = {"baked.ktx2"};
    if (strcmp(name, "info") == 0)
        return multum_inspect(context, &baked, &(multum_file_info){0});
    if (strcmp(name, "extract") == 0)
        return multum_extract(context, baked.path, (multum_slice){0}, "out.png");
    if (strcmp(name, "render") == 0)
        return multum_render_file(context, &(multum_render_job){baked.path, "out.png"}, NULL);
    if (strcmp(name, "view") == 0)
        return multum_write_viewer(context, &(multum_viewer_job){&baked, 1, "out.html"}, NULL);
    return multum_audit(context, &(multum_audit_job){"in.ktx2", baked.path},
                        &(multum_audit_options){.meant.role = MULTUM_ROLE_COLOR});
}

/* Also writes the files that the command will read. */
static double time_api(multum_context *context, const bench_case *c, const char *const *words,
                       int size) {
    multum_texture source = load(context, c->file, c->format, size, 1), normals = {0}, baked = {0};
    const multum_image image = {source.levels[0].data, 0, source.width, source.height,
                                source.format};
    const bool is_bake = c->words[0] == '-';
    multum_bake_options options = {0};
    source.srgb = !is_bake || strstr(c->words, "color") || strstr(c->words, "cutout");
    must(multum_write_file(context, &source, "in.ktx2", NULL), context);
    for (int i = 0; is_bake && words[i]; i += 2)
        must(multum_set_option(context, &options, words[i] + 2, words[i + 1]), context);
    if (options.normal.source.path) {
        normals = load(context, NORMALS, size, 1);
        must(multum_write_file(context, &normals, "normal.ktx2", NULL), context);
        options.normal.image = (multum_image){normals.levels[0].data, 0, normals.width,
                                              normals.height, normals.format};
    }
    if (!is_bake) {
        multum_texture_free(&source);
        must(multum_bake_file(context, "in.ktx2", "baked.ktx2", NULL, NULL), context);
    }
    double times[MOST_ROUNDS];
    for (int round = 0; round < rounds_for(size); round++) {
        const double start = processor_seconds();
        must(is_bake ? multum_bake(context, &image, &options, &baked, NULL)
                     : do_as_command(context, words[0]),
             context);
        multum_texture_free(&baked);
        times[round] = processor_seconds() - start;
    }
    multum_texture_free(&source);
    multum_texture_free(&normals);
    return median(times, (size_t)rounds_for(size));
}

/* In a child, since a program's peak memory starts from that of the process that spawns it. */
static double time_api_apart(multum_context *context, const bench_case *c, const char *const *words,
                             int size) {
    int ends[2];
    double time = NAN;
    fflush(stdout);
    if (pipe(ends) == 0 && fork() == 0) {
        time = c ? time_api(context, c, words, size) : time_peer(context, size);
        _exit(write(ends[1], &time, sizeof time) < 0);
    }
    close(ends[1]);
    if (read(ends[0], &time, sizeof time) != sizeof time)
        exit(1);
    close(ends[0]);
    wait(NULL);
    return time;
}

static void run_case(multum_context *context, const char *multum, const bench_case *c,
                     const double *peer, int size_count) {
    char text[128], *rest = text;
    snprintf(text, sizeof text, "%s", c->words);
    const char *words[MOST_WORDS] = {multum, "bake", "in.ktx2", "-o", "out.ktx2"};
    const int first = c->words[0] == '-' ? 5 : 1;
    int count = first;
    while (rest)
        words[count++] = strsep(&rest, " ");
    /* ASTC is slow at the largest size, and its blocks share one path. */
    if (size_count == SIZES && strstr(c->words, "astc-") && !strstr(c->words, "6x6"))
        size_count--;
    double api[SIZES], command[SIZES], own[SIZES], memory[SIZES];
    for (int size = 0; size < size_count; size++) {
        words[count] = NULL;
        api[size] = time_api_apart(context, c, words + first, size);
        memcpy(words + count,
               (const char *[]){"--threads", "1", "--cpu", setting("MULTUM_CPU", "best"), NULL},
               5 * sizeof *words);
        double times[MOST_ROUNDS], own_times[MOST_ROUNDS];
        struct rusage usage = {0};
        for (int round = 0; round < rounds_for(size); round++) {
            /* Frees its pages for this round: a virtual machine is slow to supply idle ones. */
            unlink("out.ktx2");
            const bool ran = run_program(words, "/dev/null", &usage);
            own_times[round] = ran ? seconds_in(usage.ru_utime) : NAN;
            times[round] = own_times[round] + seconds_in(usage.ru_stime);
        }
        command[size] = median(times, (size_t)rounds_for(size));
        own[size] = median(own_times, (size_t)rounds_for(size));
        memory[size] = 1024.0 * (double)usage.ru_maxrss;
    }
    printf("%-45s", c->words);
    for (int size = 0; size < size_count; size++)
        printf(" |%9.3f%7.2fx%8.1f", 1e3 * api[size], peer[size] / api[size], 1e3 * command[size]);
    if (size_count == SIZES)
        printf(" | %4.2f %4.2f %4.2f %4.2f %5.1f", api[3] / api[2] / 16,
               command[3] / command[2] / 16, own[3] / own[2] / 16, memory[3] / memory[2] / 16,
               memory[3] / sizes[3][0] / sizes[3][1]);
    putchar('\n');
}

int main(int argc, char **argv) {
    char multum[PATH_MAX], corpus[PATH_MAX], folder[] = "/tmp/multum-bench-XXXXXX";
    if (!realpath(setting("MULTUM_CORPUS", "../shared/corpus"), corpus))
        return puts("skipped: no corpus; set MULTUM_CORPUS") < 0;
    if (argc < 2 || !realpath(argv[1], multum) || setenv("MULTUM_CORPUS", corpus, 1) != 0 ||
        !mkdtemp(folder) || chdir(folder) != 0) {
        fputs("Usage: bench_matrix MULTUM [WORD [LARGEST_SIDE]]\n", stderr);
        return 2;
    }
    multum_context context = {.threads = 1, .cpu = chosen_cpu()};
    double peer[SIZES];
    int count = 0;
    puts("\nAt each size: the API's milliseconds, its speed over stb's Mitchell chain, and the "
         "command's.\n"
         "Then, from 4096 to 16384, the growth per texel of each one's time, of the command's\n"
         "outside the kernel, and of its memory; and bytes a texel.");
    printf("%45s", "");
    for (; count < SIZES && (argc < 4 || sizes[count][0] <= strtoul(argv[3], NULL, 10)); count++) {
        peer[count] = time_api_apart(&context, NULL, NULL, count);
        printf(" |%19ux%-5u", sizes[count][0], sizes[count][1]);
    }
    putchar('\n');
    for (size_t i = 0; i < COUNT(cases); i++)
        if (argc < 3 || strstr(cases[i].words, argv[2]))
            run_case(&context, multum, &cases[i], peer, count);
    const char *made[] = {"in.ktx2",  "normal.ktx2", "baked.ktx2",
                          "out.ktx2", "out.png",     "out.html"};
    for (size_t i = 0; i < COUNT(made); i++)
        unlink(made[i]);
    return rmdir(folder) != 0;
}
