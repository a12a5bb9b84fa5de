/* Fits the ASTC search's error model, src/codec/astc/error_model_table.h.
 *
 *     fit_astc_model CORPUS [--quick] [--write-fitted FILE | --write-shipped FILE]
 *
 * The model only steers the search, so it is fitted to what the search then achieves: the mean PSNR
 * of blocks sampled from the images listed below, at the default effort. A model could raise that
 * merely by sending more candidates to trial, so each doubling of the work is charged for.
 *
 * The fit is a coordinate search on the parameters' logarithms, with a step for each that grows
 * when it succeeds and shrinks when it fails. It starts from uncorrected textbook values, and runs
 * once for each class of block size. The result and the shipped table are scored on other images.
 * The program fails if the fit did not improve on its start there. */
#include "codec/astc/error_model_table.h"
#include "codec/astc/search.h"
#include "multum/file.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* In dB. The price is a choice, so the PSNR and the work are also printed apart. */
#define PRICE_OF_DOUBLE_WORK 0.2

/* The data */

typedef enum content { COLOR, SPRITE, GREY, MASKS, NORMALS } content;

typedef struct source {
    const char *path; /* in the corpus */
    content content;
} source;

static const source training_sources[] = {
    {"color/photo_cat.png", COLOR},
    {"cutout/tree_branch.png", SPRITE},
    {"pbr/rock058/normal.jpg", NORMALS},
    {"color/bark014.jpg", COLOR},
    {"color/khronos_diffuse.png", COLOR},
    {"color/rusty_metal053c.jpg", COLOR},
    {"color/chessboard_base_color.jpg", COLOR},
    {"pbr/rock058/albedo.jpg", COLOR},
    {"pbr/facade005/albedo.jpg", COLOR},
    {"atlas/UI_Assets-0.png", SPRITE},
    {"blend/explosion.png", SPRITE},
    {"cutout/leaves_oak.png", SPRITE},
    {"pbr/facade005/normal.jpg", NORMALS},
    {"pbr/rock058/roughness.jpg", GREY},
    {"pbr/hatchback/MODERNHATCH_body_metallicRoughness.png", MASKS},
    {"scenes/monobloc_chair/textures/plastic_monobloc_chair_01_arm_1k.jpg", MASKS},
};

static const source held_out_sources[] = {
    {"color/photo_coffee.png", COLOR},
    {"cutout/leaves_ash.png", SPRITE},
    {"pbr/ship_hull/dutch_ship_medium_hull_nor_gl_1k.jpg", NORMALS},
    {"color/path_rocks.png", COLOR},
    {"color/mossy_rock053.jpg", COLOR},
    {"color/cobblestone_pavement_diff_2k.jpg", COLOR},
    {"pbr/ship_hull/dutch_ship_medium_hull_diff_1k.jpg", COLOR},
    {"pbr/chess_bishop/bishop_black_base_color.jpg", COLOR},
    {"atlas/uv_islands_shoes.png", SPRITE},
    {"blend/paint_splat.png", SPRITE},
    {"pbr/chess_bishop/bishop_black_roughness.jpg", GREY},
    {"pbr/ship_hull/dutch_ship_medium_hull_arm_1k.jpg", MASKS},
};

/* The block sizes that stand for each class. */
enum { SIZES = 2 };
static const struct {
    int width, height;
} block_sizes[MT_ASTC_SIZE_CLASSES][SIZES] = {
    {{4, 4}, {5, 4}},
    {{6, 5}, {6, 6}},
    {{8, 8}, {12, 10}},
};

/* The parameters */

typedef struct parameter {
    const char *name;
    size_t offset;
    /* 1 for a correction. Shares and bounds start at 0.5, or at what theory gives. */
    float start;
    float first_step; /* as a factor; 1 for what is not fitted */
} parameter;

#define FIELD(name) #name, offsetof(mt_astc_error_model, name)

/* clang-format off */
static const parameter parameters[] = {
    /*     field                           start      first step */
    {FIELD(partitioned_decimation),        1,         1.2F},
    {FIELD(sharp_edge_decimation),         0.5F,      2},
    {FIELD(clipping),                      1,         2},
    {FIELD(clipping_knee),                 0.5F,      2},
    {FIELD(least_clipped_axis),            0.5F,      1.5F},
    {FIELD(stretch_linear),                0.5F,      2},
    {FIELD(stretch_quadratic),             0.5F,      2},
    {FIELD(stretch_partitioned),           1,         2},
    {FIELD(weight_noise),                  1,         1.3F},
    {FIELD(assumed_noise),                 1,         1.3F},
    {FIELD(measured_noise),                1,         1.3F},
    {FIELD(extrapolated_noise),            1,         1.3F},
    {FIELD(max_measured_noise),            1,         1.3F},
    {FIELD(measured_noise_per_decimation), 0.5F,      2},
    {FIELD(extra_weight_steps),            0.5F,      1.5F},
    {FIELD(color_noise),                   1,         2},
    {FIELD(alpha_noise),                   1,         2},
    {FIELD(luminance_noise),               1,         1.5F},
    {FIELD(rgb_scale_noise),               1,         1.5F},
    {FIELD(blue_contraction_noise),        0.5F,      1.5F},
    {FIELD(base_offset_noise),             0.25F,     1.5F},
    {FIELD(least_texel_error),             0.25F,     2},
    {FIELD(dual_plane_bias),               1,         1.1F},
    {FIELD(partition_bias[0]),             1,         1},
    {FIELD(partition_bias[1]),             1,         1.1F},
    {FIELD(partition_bias[2]),             1,         1.1F},
    {FIELD(along_line_importance),         1,         2},
    {FIELD(along_line_error),              0.5F,      4},
};
/* clang-format on */
enum { PARAMETERS = COUNT(parameters) };
_Static_assert(PARAMETERS * sizeof(float) == sizeof(mt_astc_error_model), "a field has no row");

static float get_parameter(const mt_astc_error_model *model, int index) {
    float value;
    memcpy(&value, (const char *)model + parameters[index].offset, sizeof value);
    return value;
}

static void set_parameter(mt_astc_error_model *model, int index, float value) {
    memcpy((char *)model + parameters[index].offset, &value, sizeof value);
}

/* Samples */

typedef struct settings {
    const char *corpus;
    int classes, sweeps;
    int training_images, training_blocks; /* the second is for each image and block size */
    int held_out_images, held_out_blocks;
} settings;

/* Blocks of one size from one image, in a search of their own. */
typedef struct sample {
    mt_astc_search search;
    void *memory;
    int block_count;
} sample;

typedef struct sample_set {
    sample samples[SIZES * COUNT(training_sources)];
    int count;
} sample_set;
_Static_assert(COUNT(held_out_sources) <= COUNT(training_sources), "a sample set is too small");

static _Noreturn void fail(const char *subject, const char *cause) {
    fprintf(stderr, "fit_astc_model: %s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t size) {
    const size_t alignment = MT_MAX_LANES * sizeof(float);
    void *memory = aligned_alloc(alignment, (size / alignment + 1) * alignment);
    if (!memory)
        fail("memory", "there is too little");
    return memory;
}

static multum_texture read_image(const char *corpus, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", corpus, name);
    multum_context context = {.threads = 1};
    multum_texture file, rgba;
    if (multum_read(&context, &(multum_source){.path = path}, &file) != MULTUM_OK ||
        multum_texture_decode(&context, &file, (multum_slice){0}, MULTUM_FORMAT_RGBA8, &rgba) !=
            MULTUM_OK)
        fail("cannot read the corpus", context.error);
    multum_texture_free(&file);
    return rgba;
}

/* Copies a block, in the channels that the encoder would give it. Returns whether it varies. */
static bool copy_block(const multum_texture *image, content kind, const mt_astc_tables *tables,
                       uint32_t left, uint32_t top, uint32_t *texels) {
    const uint32_t *rows = (const uint32_t *)image->levels[0].data + (size_t)top * image->width;
    bool varies = false;
    for (int i = 0; i < tables->texels; i++) {
        const uint32_t texel = rows[i / tables->width * image->width + left + i % tables->width];
        const uint32_t red_as_grey = (texel & 0xFF) * 0x010101;
        texels[i] = texel;
        if (kind == GREY)
            texels[i] = red_as_grey | 0xFF000000;
        if (kind == NORMALS)
            texels[i] = red_as_grey | (texel & 0xFF00) << 16;
        varies |= texels[i] != texels[0];
    }
    return varies;
}

static void take_sample(const multum_texture *image, content kind, const mt_astc_tables *tables,
                        int wanted, sample *taken) {
    const mt_block_goal goal = {.alpha_hides = kind == SPRITE,
                                .rebuilds_z = kind == NORMALS,
                                .separate_channels = kind == MASKS};
    taken->memory = allocate(mt_astc_search_size(tables, (size_t)wanted));
    mt_astc_place_search(mt_best_cpu(), tables, goal, (size_t)wanted, taken->memory,
                         &taken->search);
    const mt_astc_tile *tile = &taken->search.tile;
    const uint32_t columns = image->width / (uint32_t)tables->width;
    const uint32_t rows = image->height / (uint32_t)tables->height;
    /* Steps of a large prime visit each block once, in a scattered order. */
    const uint64_t prime = 2654435761;
    int count = 0;
    for (uint32_t i = 0; i < columns * rows && count < wanted; i++) {
        const uint32_t block = (uint32_t)(i * prime % (columns * rows));
        tile->extents[count][0] = (uint8_t)tables->width;
        tile->extents[count][1] = (uint8_t)tables->height;
        count += copy_block(image, kind, tables, block % columns * (uint32_t)tables->width,
                            block / columns * (uint32_t)tables->height,
                            tile->texels + count * tables->texels);
    }
    taken->block_count = count;
}

static void take_samples(const char *corpus, const source *sources, int image_count,
                         const mt_astc_tables tables[SIZES], int blocks, sample_set *set) {
    set->count = 0;
    for (int i = 0; i < image_count; i++) {
        multum_texture image = read_image(corpus, sources[i].path);
        for (int size = 0; size < SIZES; size++)
            take_sample(&image, sources[i].content, &tables[size], blocks,
                        &set->samples[set->count++]);
        multum_texture_free(&image);
    }
}

static void free_samples(sample_set *set) {
    for (int i = 0; i < set->count; i++)
        free(set->samples[i].memory);
}

/* The fit */

typedef struct result {
    double psnr;  /* of the weighted error, as a mean over the samples */
    double work;  /* candidates given to kernels for each block, as a geometric mean */
    double score; /* the PSNR, less the price of the work */
} result;

static result evaluate(sample_set *set, const mt_astc_error_model *model) {
    double psnr = 0;
    double doublings = 0;
    for (int i = 0; i < set->count; i++) {
        mt_astc_search *search = &set->samples[i].search;
        const int block_count = set->samples[i].block_count;
        search->tile.model = *model;
        search->work = 0;
        mt_astc_search_tile(search, block_count, false);
        double error = 0;
        for (int block = 0; block < block_count; block++)
            error += search->tile.errors[block];
        /* The source's own rounding to bytes keeps a nearly exact image from ruling the mean. */
        const double mean_error =
            error / (3.0 * block_count * search->tile.tables->texels) + 1.0 / 12;
        psnr += 10 * log10(255 * 255 / mean_error) / set->count;
        doublings += log2((double)search->work / block_count) / set->count;
    }
    return (result){
        .psnr = psnr, .work = exp2(doublings), .score = psnr - PRICE_OF_DOUBLE_WORK * doublings};
}

static void fit(sample_set *training, int sweeps, mt_astc_error_model *model) {
    const double growth = 1.3;
    const double shrinkage = 0.6;
    double steps[PARAMETERS]; /* logarithms, with the sign that is tried first */
    for (int k = 0; k < PARAMETERS; k++)
        steps[k] = -log((double)parameters[k].first_step);
    double best = evaluate(training, model).score;
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int k = 0; k < PARAMETERS; k++) {
            bool improved = false;
            for (int attempt = 0; attempt < 2 && !improved && steps[k] != 0; attempt++) {
                /* Three decimals, so that the table holds just what was scored. */
                const double thousandths = round(1000 * get_parameter(model, k) * exp(steps[k]));
                mt_astc_error_model tried = *model;
                set_parameter(&tried, k, (float)(fmax(thousandths, 1) / 1000));
                const double score = evaluate(training, &tried).score;
                improved = score > best;
                if (improved) {
                    best = score;
                    *model = tried;
                } else {
                    steps[k] = -steps[k];
                }
            }
            steps[k] *= improved ? growth : shrinkage;
        }
    }
}

static double report(const char *name, sample_set *held_out, const mt_astc_error_model *model) {
    const result got = evaluate(held_out, model);
    printf("  %-8s %.3f dB at %5.2f candidates a block: score %.3f\n", name, got.psnr, got.work,
           got.score);
    fflush(stdout);
    return got.score;
}

/* Returns whether the fit improved on its start. */
static bool fit_class(const settings *run, int size_class, mt_astc_error_model *model) {
    mt_astc_tables *tables = allocate(SIZES * sizeof *tables);
    for (int size = 0; size < SIZES; size++)
        mt_astc_make_tables(mt_best_cpu(), block_sizes[size_class][size].width,
                            block_sizes[size_class][size].height, &tables[size]);
    sample_set training, held_out;
    take_samples(run->corpus, training_sources, run->training_images, tables, run->training_blocks,
                 &training);
    take_samples(run->corpus, held_out_sources, run->held_out_images, tables, run->held_out_blocks,
                 &held_out);
    printf("%dx%d and %dx%d, on held-out images:\n", tables[0].width, tables[0].height,
           tables[1].width, tables[1].height);
    for (int k = 0; k < PARAMETERS; k++)
        set_parameter(model, k, parameters[k].start);
    const double start_score = report("start", &held_out, model);
    fit(&training, run->sweeps, model);
    const double fitted_score = report("fitted", &held_out, model);
    report("shipped", &held_out, &mt_astc_error_models[size_class]);
    free_samples(&training);
    free_samples(&held_out);
    free(tables);
    return fitted_score > start_score;
}

static void write_table(const char *path, const mt_astc_error_model *models) {
    FILE *file = fopen(path, "w");
    if (!file)
        fail(path, "cannot be written");
    fputs("/* Generated: tools/fit_astc_model.c fits these and writes this file. Do not edit it.\n"
          " * error_model.h explains each field. */\n"
          "#ifndef MT_CODEC_ASTC_ERROR_MODEL_TABLE_H\n"
          "#define MT_CODEC_ASTC_ERROR_MODEL_TABLE_H\n\n"
          "#include \"codec/astc/error_model.h\"\n\n"
          "static const mt_astc_error_model mt_astc_error_models[MT_ASTC_SIZE_CLASSES] = {\n",
          file);
    for (int size_class = 0; size_class < MT_ASTC_SIZE_CLASSES; size_class++) {
        fprintf(file, "    /* For blocks such as %dx%d. */\n    {\n",
                block_sizes[size_class][1].width, block_sizes[size_class][1].height);
        for (int k = 0; k < PARAMETERS; k++)
            fprintf(file, "        .%s = %.3fF,\n", parameters[k].name,
                    get_parameter(&models[size_class], k));
        fputs("    },\n", file);
    }
    fputs("};\n\n#endif\n", file);
    if (fclose(file) != 0)
        fail(path, "cannot be written");
}

int main(int argc, char **argv) {
    const char *usage = "CORPUS [--quick] [--write-fitted FILE | --write-shipped FILE]";
    if (argc < 2)
        fail("usage", usage);
    settings run = {.corpus = argv[1],
                    .classes = MT_ASTC_SIZE_CLASSES,
                    .sweeps = 10,
                    .training_images = COUNT(training_sources),
                    .training_blocks = 256,
                    .held_out_images = COUNT(held_out_sources),
                    .held_out_blocks = 2048};
    const char *output = NULL;
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--quick") == 0) {
            run.classes = 1;
            run.sweeps = 2;
            run.training_images = 3;
            run.held_out_images = 3;
        } else if (strcmp(argv[i], "--write-fitted") == 0 && i + 1 < argc) {
            output = argv[++i];
        } else if (strcmp(argv[i], "--write-shipped") == 0 && i + 1 < argc) {
            write_table(argv[i + 1], mt_astc_error_models);
            return EXIT_SUCCESS;
        } else {
            fail("usage", usage);
        }
    }
    mt_astc_error_model models[MT_ASTC_SIZE_CLASSES];
    memcpy(models, mt_astc_error_models, sizeof models); /* for the classes that --quick skips */
    for (int size_class = 0; size_class < run.classes; size_class++)
        if (!fit_class(&run, size_class, &models[size_class]))
            fail("the fit", "it is no better than its start on the held-out images");
    if (output)
        write_table(output, models);
    return EXIT_SUCCESS;
}
