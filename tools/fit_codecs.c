/* Fits the constants of the codecs' predictions, and scores them beside the shipped ones on images
 * that they were not fitted to. None of them is part of a format: they only decide what is tried.
 *
 *   src/codec/bc/index_loss_table.h
 *     The three for ranking partitions are searched on a grid, from 0, for the best mean PSNR.
 *     The two for BC7's rotations also decide how much work is done, so the best PSNR would be had
 *     at 0. They are measured instead, as what indices lose of real blocks' grey values.
 *   src/codec/astc/psnr_slope_table.h
 *     A least-squares slope of PSNR on one over a block's side, with an intercept for each image.
 *
 * Usage: fit_codecs [--quick] [--write]
 * Run it in the repository's root. MULTUM_CORPUS names the corpus. --write replaces the two tables,
 * which changes the bytes of outputs. */
#include "codec/astc/psnr_slope_table.h"
#include "codec/bc/index_loss.h"

#include <math.h>
#include <multum/multum.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What this program's own copies of the baseline kernels read. */
mt_index_loss mt_fitted_losses;

enum { LDR_FILES = 6, HDR_FILES = 2, SIDE = 288, QUICK_SIDE = 48, ASTC_SIZES = 5 };

/* The middle of each file is used. */
typedef struct file_list {
    const char *ldr[LDR_FILES], *hdr[HDR_FILES];
} file_list;

static const file_list training_files = {
    .ldr = {"color/bark014.jpg", "color/chessboard_base_color.jpg", "color/khronos_diffuse.png",
            "color/photo_cat.png", "color/rusty_metal053c.jpg", "cutout/leaves_oak.png"},
    .hdr = {"hdr/Carrots.exr", "hdr/hdr-rgb-canarywharf.hdr"}};

static const file_list held_out_files = {
    .ldr = {"color/cobblestone_pavement_diff_2k.jpg", "color/mossy_rock053.jpg",
            "color/path_rocks.png", "color/photo_coffee.png", "blend/explosion.png",
            "cutout/leaves_ash.png"},
    .hdr = {"hdr/dresden_square_1k.hdr", "hdr/hdr-rgb-arboretum.exr"}};

typedef struct data_set {
    multum_texture ldr[LDR_FILES], hdr[HDR_FILES];
} data_set;

static multum_context context = {.threads = 1};

static void must(multum_status status) {
    if (status) {
        fprintf(stderr, "fit_codecs: %s\n", context.error);
        exit(1);
    }
}

static multum_texture load_middle(const char *corpus, const char *file, multum_format format,
                                  uint32_t side) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", corpus, file);
    const multum_bake_options as_it_is = {.role = MULTUM_ROLE_DATA, .format = format, .levels = 1};
    multum_texture whole;
    must(multum_bake_source(&context, &(multum_source){.path = path}, &as_it_is, &whole, NULL));
    const uint32_t width = side < whole.width ? side : whole.width;
    const uint32_t height = side < whole.height ? side : whole.height;
    const size_t pitch = multum_image_size(format, whole.width, 1);
    const multum_image middle = {.texels = (const uint8_t *)whole.levels[0].data +
                                           (whole.height - height) / 2 * pitch +
                                           multum_image_size(format, (whole.width - width) / 2, 1),
                                 .pitch = (ptrdiff_t)pitch,
                                 .width = width,
                                 .height = height,
                                 .format = format};
    multum_texture crop;
    must(multum_bake(&context, &middle, &as_it_is, &crop, NULL));
    multum_texture_free(&whole);
    return crop;
}

static data_set load(const char *corpus, const file_list *files, uint32_t side) {
    data_set data;
    for (int i = 0; i < LDR_FILES; i++)
        data.ldr[i] = load_middle(corpus, files->ldr[i], MULTUM_FORMAT_RGBA8, side);
    for (int i = 0; i < HDR_FILES; i++)
        data.hdr[i] = load_middle(corpus, files->hdr[i], MULTUM_FORMAT_RGBA16F, side);
    return data;
}

static void release(data_set *data) {
    for (int i = 0; i < LDR_FILES; i++)
        multum_texture_free(&data->ldr[i]);
    for (int i = 0; i < HDR_FILES; i++)
        multum_texture_free(&data->hdr[i]);
}

/* For HDR, of the halves' bits, which are nearly their logarithm. */
static double psnr(const multum_texture *image, multum_format format, multum_effort effort) {
    enum { LARGEST_HALF = 0x7BFF };
    /* Only the baseline BCn kernels are this program's own. */
    context.cpu = format >= MULTUM_FORMAT_BC1 ? MULTUM_CPU_BASELINE : MULTUM_CPU_BEST;
    const multum_image texels = {.texels = image->levels[0].data,
                                 .width = image->width,
                                 .height = image->height,
                                 .format = image->format};
    const multum_bake_options options = {
        .role = MULTUM_ROLE_DATA, .format = format, .levels = 1, .effort = effort};
    multum_texture blocks, decoded;
    must(multum_bake(&context, &texels, &options, &blocks, NULL));
    must(multum_texture_decode(&context, &blocks, (multum_slice){0}, image->format, &decoded));
    const bool hdr = image->format == MULTUM_FORMAT_RGBA16F;
    const size_t count = (size_t)4 * image->width * image->height;
    const void *before = image->levels[0].data;
    const void *after = decoded.levels[0].data;
    double error = 1; /* keeps an exact image's PSNR finite */
    for (size_t i = 0; i < count; i++) {
        if (!hdr)
            error += pow(((const uint8_t *)before)[i] - ((const uint8_t *)after)[i], 2);
        else if (((const uint16_t *)before)[i] <= LARGEST_HALF && i % 4 < 3)
            error += pow(((const uint16_t *)before)[i] - ((const uint16_t *)after)[i], 2);
    }
    multum_texture_free(&blocks);
    multum_texture_free(&decoded);
    return 10 * log10(pow(hdr ? LARGEST_HALF : 255, 2) * (double)count / error);
}

/* The mean PSNR at the default effort, with mt_fitted_losses as they are. */
static double bc_score(const data_set *data, multum_format format) {
    const bool hdr = format == MULTUM_FORMAT_BC6H;
    const int count = hdr ? HDR_FILES : LDR_FILES;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += psnr(hdr ? &data->hdr[i] : &data->ldr[i], format, MULTUM_EFFORT_DEFAULT);
    return sum / count;
}

/* Sets one of mt_fitted_losses to the best of 0 and of a geometric grid up to about a half. */
static void search(const data_set *data, multum_format format, float *loss) {
    enum { STEPS = 14 };
    float best = 0;
    double best_score = 0;
    for (int step = 0; step <= STEPS; step++) {
        *loss = step ? 0.004F * powf(1.45F, (float)(step - 1)) : 0;
        const double score = bc_score(data, format);
        if (score > best_score) {
            best = *loss;
            best_score = score;
        }
    }
    *loss = best;
}

/* Adds a block's variance to `energy`, and returns what is left of it once its values are rounded
 * to evenly spaced indices and a line is fitted to those. */
static double index_error(const double values[16], int index_bits, double *energy) {
    double low = INFINITY;
    double high = -INFINITY;
    double mean = 0;
    for (int i = 0; i < 16; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
        mean += values[i] / 16;
    }
    if (high == low)
        return 0;
    double variance = 0;
    double indices = 0;
    double squares = 0;
    double covariance = 0;
    for (int i = 0; i < 16; i++) {
        const double index = round((values[i] - low) / (high - low) * ((1 << index_bits) - 1));
        variance += pow(values[i] - mean, 2);
        indices += index;
        squares += index * index;
        covariance += index * (values[i] - mean);
    }
    *energy += variance;
    return variance - covariance * covariance / (squares - indices * indices / 16);
}

/* The mean over the images of the share of their blocks' variance in grey that indices lose. */
static float measure_index_loss(const data_set *data, int index_bits) {
    double sum = 0;
    for (int f = 0; f < LDR_FILES; f++) {
        const multum_texture *image = &data->ldr[f];
        const size_t columns = image->width / 4;
        double error = 0;
        double energy = 1;
        for (size_t block = 0; block < columns * (image->height / 4); block++) {
            double values[16];
            for (size_t i = 0; i < 16; i++) {
                const size_t x = block % columns * 4 + i % 4;
                const size_t y = block / columns * 4 + i / 4;
                const uint8_t *texel =
                    (const uint8_t *)image->levels[0].data + 4 * (y * image->width + x);
                values[i] = texel[0] + texel[1] + texel[2];
            }
            error += index_error(values, index_bits, &energy);
        }
        sum += error / energy;
    }
    return (float)(sum / LDR_FILES);
}

static mt_index_loss fit_index_losses(const data_set *data) {
    mt_fitted_losses = (mt_index_loss){.rotation_2_bits = measure_index_loss(data, 2),
                                       .rotation_3_bits = measure_index_loss(data, 3)};
    search(data, MULTUM_FORMAT_BC7, &mt_fitted_losses.bc7_partition_3_bits);
    search(data, MULTUM_FORMAT_BC7, &mt_fitted_losses.bc7_partition_2_bits);
    search(data, MULTUM_FORMAT_BC6H, &mt_fitted_losses.bc6h_partition);
    return mt_fitted_losses;
}

/* Over images and block sizes, the sums of products of x, one over a block's side, and y, the PSNR.
 * Each is taken from its mean for that image. */
typedef struct regression {
    double xx, xy, yy;
} regression;

static regression measure_astc(const data_set *data) {
    static const int sides[ASTC_SIZES] = {4, 5, 6, 8, 12};
    regression sums = {0};
    for (int f = 0; f < LDR_FILES; f++) {
        double decibels[ASTC_SIZES];
        double mean_x = 0;
        double mean_y = 0;
        for (int i = 0; i < ASTC_SIZES; i++) {
            char name[32];
            snprintf(name, sizeof name, "astc-%dx%d", sides[i], sides[i]);
            decibels[i] = psnr(&data->ldr[f], multum_format_from_name(name), MULTUM_EFFORT_DEFAULT);
            mean_x += 1.0 / sides[i] / ASTC_SIZES;
            mean_y += decibels[i] / ASTC_SIZES;
        }
        for (int i = 0; i < ASTC_SIZES; i++) {
            const double x = 1.0 / sides[i] - mean_x;
            const double y = decibels[i] - mean_y;
            sums.xx += x * x;
            sums.xy += x * y;
            sums.yy += y * y;
        }
    }
    return sums;
}

/* The root mean square, in decibels, of what a slope fails to predict. */
static double slope_error(regression sums, double slope) {
    return sqrt((sums.yy - 2 * slope * sums.xy + slope * slope * sums.xx) /
                (LDR_FILES * ASTC_SIZES));
}

static void print_losses(FILE *file, const mt_index_loss *losses) {
    fprintf(file,
            "/* Written by tools/fit_codecs.c, which says what each value is fitted to. */\n\n"
            "static const mt_index_loss mt_index_losses = {\n"
            "    .bc7_partition_2_bits = %.4fF,\n"
            "    .bc7_partition_3_bits = %.4fF,\n"
            "    .bc6h_partition = %.4fF,\n"
            "    .rotation_2_bits = %.4fF,\n"
            "    .rotation_3_bits = %.4fF,\n"
            "};\n",
            losses->bc7_partition_2_bits, losses->bc7_partition_3_bits, losses->bc6h_partition,
            losses->rotation_2_bits, losses->rotation_3_bits);
}

static void print_slope(FILE *file, double slope) {
    fprintf(file,
            "/* Written by tools/fit_codecs.c. The decibels that ASTC's PSNR gains for each unit "
            "of one over the\n * square root of a block's texels. */\n"
            "#define MT_ASTC_PSNR_SLOPE %.1f\n",
            slope);
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) {
        fprintf(stderr, "fit_codecs: cannot write %s; run this in the repository's root\n", path);
        exit(1);
    }
    return file;
}

static bool write_tables(const mt_index_loss *losses, double slope) {
    FILE *losses_file = create("src/codec/bc/index_loss_table.h");
    print_losses(losses_file, losses);
    const bool closed = fclose(losses_file) == 0;
    FILE *slope_file = create("src/codec/astc/psnr_slope_table.h");
    print_slope(slope_file, slope);
    return fclose(slope_file) == 0 && closed;
}

static void print_scores(const char *name, const data_set *data, const mt_index_loss *losses,
                         regression astc, double slope) {
    mt_fitted_losses = *losses;
    printf("%-8s %10.3f %10.3f %16.3f\n", name, bc_score(data, MULTUM_FORMAT_BC7),
           bc_score(data, MULTUM_FORMAT_BC6H), slope_error(astc, slope));
}

int main(int argc, char **argv) {
    bool quick = false;
    bool writes = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--quick") == 0) {
            quick = true;
        } else if (strcmp(argv[i], "--write") == 0) {
            writes = true;
        } else {
            fputs("usage: fit_codecs [--quick] [--write]\n", stderr);
            return 2;
        }
    }
    const char *given = getenv("MULTUM_CORPUS");
    const char *corpus = given ? given : "../shared/corpus";
    if (access(corpus, R_OK) != 0) {
        printf("skipped: no corpus at %s; set MULTUM_CORPUS\n", corpus);
        return !quick;
    }
    data_set training = load(corpus, &training_files, quick ? QUICK_SIDE : SIDE);
    const mt_index_loss losses = fit_index_losses(&training);
    const regression fitted = measure_astc(&training);
    const double slope = fitted.xy / fitted.xx;
    release(&training);
    print_losses(stdout, &losses);
    print_slope(stdout, slope);

    data_set held_out = load(corpus, &held_out_files, quick ? QUICK_SIDE : SIDE);
    const regression astc = measure_astc(&held_out);
    puts("\nheld out   BC7 PSNR  BC6H PSNR  ASTC slope's RMS error, dB");
    print_scores("zeros", &held_out, &(mt_index_loss){0}, astc, 0);
    print_scores("fitted", &held_out, &losses, astc, slope);
    print_scores("shipped", &held_out, &mt_index_losses, astc, MT_ASTC_PSNR_SLOPE);
    release(&held_out);
    return writes && !write_tables(&losses, slope);
}
