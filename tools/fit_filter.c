/* Fits the constants of the filter `fit`, and writes src/mip/fit_table.h.
 *
 *     fit_filter [--quick] [-o TABLE.h]
 *
 * The data is generated: repeating grey pictures of noise with a power-law spectrum, and of
 * overlapping shapes of all sizes. Each is seen through square screen pixels at random places,
 * angles and LODs. A pixel's error is the difference, in sRGB, between a trilinear lookup and the
 * mean of level 0 over its area. The score is the PSNR of those errors, averaged over the pictures.
 * The chains are made by the library's own kernel.
 *
 * The weights start at 0, which is the box filter, and are found by Gauss-Newton steps. The score
 * always wants more `overshoot`, so that is the most that keeps the ringing at hard edges within
 * MAX_RINGING. `withheld` is the best of a few values, with all else fitted for each.
 *
 * It prints the scores of its result and of the shipped table on other pictures than those it
 * fitted on, and fails if its own is clearly lower. */
#include "base/call.h"
#include "mip/chain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, LEVELS = 6 };

/* How far a texel beside a hard edge may leave the range of the two sides, as a share of the
 * lighter side's sRGB value. */
static const double MAX_RINGING = 0.05;

/* The first stage has two weights, and the others four and a ridge weight. */
enum { SHORT_WEIGHTS = 2, WEIGHTS = SHORT_WEIGHTS + (MT_FIT_STAGES - 1) * (MT_FIT_REACH + 1) };

static const double TWO_PI = 6.283185307179586;

typedef struct fit_effort {
    int pictures;             /* to fit on, and as many again to score on */
    int pixels;               /* in each */
    int rounds;               /* of Gauss-Newton steps, each followed by a search for `overshoot` */
    double allowed_shortfall; /* in dB, against the shipped table */
} fit_effort;

static const fit_effort FULL = {
    .pictures = 32, .pixels = 10000, .rounds = 8, .allowed_shortfall = 0.02};
static const fit_effort QUICK = {
    .pictures = 6, .pixels = 3000, .rounds = 4, .allowed_shortfall = 0.1};

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("fit_filter: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* Uniform in 0..1, from a 64-bit linear congruential generator. */
static double random_unit(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * random_unit(state);
}

static double to_linear(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static double to_srgb(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

/* Chains */

typedef struct fit_table {
    mt_filter stages[MT_FIT_STAGES];
} fit_table;

/* Linear light in 16 bits. Level i uses the start of its array. */
typedef struct grey_chain {
    uint16_t levels[LEVELS][SIDE * SIDE];
} grey_chain;

static void set_level_0(grey_chain *chain, const double *srgb) {
    for (int i = 0; i < SIDE * SIDE; i++)
        chain->levels[0][i] = (uint16_t)lround(UINT16_MAX * to_linear(fmin(fmax(srgb[i], 0), 1)));
}

static void make_levels(grey_chain *chain, const mt_filter *filter) {
    mt_image images[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        images[level] = (mt_image){
            .data = (uint8_t *)chain->levels[level],
            .pitch = (SIDE >> level) * (ptrdiff_t)sizeof(uint16_t),
            .width = SIDE >> level,
            .height = SIDE >> level,
            .format = MULTUM_FORMAT_R16,
        };
    const mt_coding coding = mt_raw_coding(MULTUM_FORMAT_R16);
    const mt_chain job = {
        .source = images[0],
        .recoding = {coding, coding},
        .filter = filter,
        .wrap_u = MULTUM_WRAP_REPEAT,
        .wrap_v = MULTUM_WRAP_REPEAT,
        .count = LEVELS - 1,
        .targets = &images[1],
    };
    multum_context context = {.threads = 1};
    mt_call call;
    unsigned findings;
    if (mt_begin(&call, &context))
        mt_make_chain(&call, &job, &findings);
    if (mt_end(&call) != MULTUM_OK) {
        fprintf(stderr, "fit_filter: %s\n", context.error);
        exit(1);
    }
}

static double bilinear(const grey_chain *chain, int level, double u, double v) {
    const int side = SIDE >> level;
    const double x = u * side - 0.5;
    const double y = v * side - 0.5;
    const int left = (int)floor(x);
    const int top = (int)floor(y);
    double sum = 0;
    for (int row = top; row <= top + 1; row++)
        for (int column = left; column <= left + 1; column++)
            sum += chain->levels[level][(row & (side - 1)) * side + (column & (side - 1))] *
                   (1 - fabs(x - column)) * (1 - fabs(y - row));
    return sum / UINT16_MAX;
}

/* Pictures, as sRGB values */

/* Adds waves of random direction, evenly spread over the octaves. Their amplitude is the same in
 * each octave, like stone or bark, or falls a little with the frequency. */
static void add_noise(double *srgb, double deviation, uint64_t *state) {
    enum { WAVES = 300, OCTAVES = 7 };
    const double slope = random_between(state, -0.5, 0.25);
    double power = 0;
    for (int wave = 0; wave < WAVES; wave++)
        power += exp2(2 * slope * OCTAVES * (wave + 0.5) / WAVES) / 2;
    for (int wave = 0; wave < WAVES; wave++) {
        const double octave = OCTAVES * (wave + 0.5) / WAVES;
        const double amplitude = deviation * exp2(slope * octave) / sqrt(power);
        const double cycles = exp2(octave - OCTAVES) * SIDE / 2;
        const double angle = TWO_PI * random_unit(state);
        const double phase = TWO_PI * random_unit(state);
        const double step_x = TWO_PI * round(cycles * cos(angle)) / SIDE;
        const double step_y = TWO_PI * round(cycles * sin(angle)) / SIDE;
        double sines[SIDE], cosines[SIDE];
        for (int x = 0; x < SIDE; x++) {
            sines[x] = amplitude * sin(step_x * x + phase);
            cosines[x] = amplitude * cos(step_x * x + phase);
        }
        for (int y = 0; y < SIDE; y++) {
            const double sine = sin(step_y * y);
            const double cosine = cos(step_y * y);
            for (int x = 0; x < SIDE; x++)
                srgb[y * SIDE + x] += sines[x] * cosine + cosines[x] * sine;
        }
    }
}

/* Paints a disc or a turned rectangle at a random place, with an edge one texel wide. */
static void paint_shape(double *srgb, double radius, double value, uint64_t *state) {
    const double centre_x = SIDE * random_unit(state);
    const double centre_y = SIDE * random_unit(state);
    const bool is_disc = random_unit(state) < 0.5;
    const double half_width = radius * random_between(state, 0.1, 1);
    const double angle = TWO_PI * random_unit(state);
    const double sine = sin(angle);
    const double cosine = cos(angle);
    const int reach = (int)(1.5 * radius) + 2;
    for (int y = (int)centre_y - reach; y <= (int)centre_y + reach; y++) {
        for (int x = (int)centre_x - reach; x <= (int)centre_x + reach; x++) {
            const double along = (x - centre_x) * cosine + (y - centre_y) * sine;
            const double across = (y - centre_y) * cosine - (x - centre_x) * sine;
            const double depth = is_disc ? radius - sqrt(along * along + across * across)
                                         : fmin(radius - fabs(along), half_width - fabs(across));
            double *texel = &srgb[(y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))];
            *texel += (value - *texel) * fmin(fmax(depth + 0.5, 0), 1);
        }
    }
}

/* The dead leaves model of natural images: shapes hide one another, and those in each octave of
 * size cover the same area. */
static void add_shapes(double *srgb, double mean, double contrast, uint64_t *state) {
    const double least_radius = random_between(state, 1.5, 5);
    const int count = (int)(0.15 * SIDE * SIDE / (least_radius * least_radius));
    for (int i = 0; i < count; i++) {
        const double radius = fmin(least_radius / sqrt(1 - random_unit(state)), SIDE / 4.0);
        paint_shape(srgb, radius, mean + random_between(state, -contrast, contrast), state);
    }
}

/* Half of the pictures are noise, a quarter shapes, and a quarter shapes with faint noise. */
static void draw_picture(double *srgb, int number, uint64_t *state) {
    const double mean = random_between(state, 0.3, 0.65);
    for (int i = 0; i < SIDE * SIDE; i++)
        srgb[i] = mean;
    if (number % 2 == 0) {
        add_noise(srgb, random_between(state, 0.04, 0.16), state);
        return;
    }
    add_shapes(srgb, mean, random_between(state, 0.1, 0.4), state);
    if (number % 4 == 3)
        add_noise(srgb, random_between(state, 0.01, 0.05), state);
}

/* Screen pixels, and the score */

typedef struct screen_pixel {
    double u, v, lod;
    double truth; /* the mean of level 0 over its area, in sRGB */
} screen_pixel;

typedef struct sample_set {
    int pictures, pixels_each;
    grey_chain *chains;
    screen_pixel *pixels;
} sample_set;

static screen_pixel random_pixel(const grey_chain *chain, double lod, uint64_t *state) {
    screen_pixel pixel = {.lod = lod};
    pixel.u = random_unit(state);
    pixel.v = random_unit(state);
    const double angle = TWO_PI * random_unit(state);
    const double du = exp2(lod) * cos(angle) / SIDE;
    const double dv = exp2(lod) * sin(angle) / SIDE;
    const int grid = (int)exp2(lod) + 4;
    double sum = 0;
    for (int row = 0; row < grid; row++) {
        for (int column = 0; column < grid; column++) {
            const double x = (column + 0.5) / grid - 0.5;
            const double y = (row + 0.5) / grid - 0.5;
            sum += bilinear(chain, 0, pixel.u + x * du - y * dv, pixel.v + x * dv + y * du);
        }
    }
    pixel.truth = to_srgb(sum / (grid * grid));
    return pixel;
}

static sample_set generate_samples(fit_effort effort, uint64_t seed) {
    const sample_set set = {
        .pictures = effort.pictures,
        .pixels_each = effort.pixels,
        .chains = allocate((size_t)effort.pictures, sizeof(grey_chain)),
        .pixels = allocate((size_t)effort.pictures * (size_t)effort.pixels, sizeof(screen_pixel)),
    };
    double *srgb = allocate((size_t)SIDE * SIDE, sizeof *srgb);
    for (int picture = 0; picture < set.pictures; picture++) {
        draw_picture(srgb, picture, &seed);
        set_level_0(&set.chains[picture], srgb);
        for (int i = 0; i < set.pixels_each; i++)
            set.pixels[picture * set.pixels_each + i] = random_pixel(
                &set.chains[picture], (LEVELS - 1) * (i + 0.5) / set.pixels_each, &seed);
    }
    free(srgb);
    return set;
}

static void free_samples(const sample_set *set) {
    free(set->chains);
    free(set->pixels);
}

/* Sets the error of each of one picture's pixels, and returns their mean square. */
static double measure_errors(const sample_set *set, int picture, const mt_filter *filter,
                             double *errors) {
    grey_chain *chain = &set->chains[picture];
    make_levels(chain, filter);
    double sum = 0;
    for (int i = 0; i < set->pixels_each; i++) {
        const screen_pixel *pixel = &set->pixels[picture * set->pixels_each + i];
        const int level = (int)pixel->lod;
        const double finer = bilinear(chain, level, pixel->u, pixel->v);
        const double coarser = bilinear(chain, level + 1, pixel->u, pixel->v);
        errors[i] = to_srgb(finer + (coarser - finer) * (pixel->lod - level)) - pixel->truth;
        sum += errors[i] * errors[i];
    }
    return sum / set->pixels_each;
}

static double mean_psnr(const sample_set *set, const mt_filter *filter) {
    double *errors = allocate((size_t)set->pixels_each, sizeof *errors);
    double sum = 0;
    for (int picture = 0; picture < set->pictures; picture++)
        sum -= 10 * log10(measure_errors(set, picture, filter, errors));
    free(errors);
    return sum / set->pictures;
}

/* Ringing */

/* The two sides of some hard edges, in 8-bit sRGB. */
static const struct {
    double dark, light;
} EDGES[] = {{30, 255}, {64, 192}, {10, 128}, {100, 230}, {0, 200}};

/* Returns a light disc on a dark ground for each of EDGES. */
static grey_chain *draw_discs(void) {
    grey_chain *discs = allocate(MT_COUNT(EDGES), sizeof *discs);
    double *srgb = allocate((size_t)SIDE * SIDE, sizeof *srgb);
    for (size_t edge = 0; edge < MT_COUNT(EDGES); edge++) {
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                const bool inside = hypot(x - 0.48 * SIDE, y - 0.52 * SIDE) < 0.32 * SIDE;
                srgb[y * SIDE + x] = (inside ? EDGES[edge].light : EDGES[edge].dark) / 255;
            }
        }
        set_level_0(&discs[edge], srgb);
    }
    free(srgb);
    return discs;
}

/* The worst in any level of any disc, in the unit of MAX_RINGING. */
static double ringing(grey_chain *discs, const mt_filter *filter) {
    double worst = 0;
    for (size_t edge = 0; edge < MT_COUNT(EDGES); edge++) {
        make_levels(&discs[edge], filter);
        int least = UINT16_MAX;
        int greatest = 0;
        for (int level = 1; level < LEVELS; level++) {
            for (int i = 0; i < (SIDE >> level) * (SIDE >> level); i++) {
                least = mt_min(least, discs[edge].levels[level][i]);
                greatest = mt_max(greatest, discs[edge].levels[level][i]);
            }
        }
        const double under = EDGES[edge].dark - 255 * to_srgb((double)least / UINT16_MAX);
        const double over = 255 * to_srgb((double)greatest / UINT16_MAX) - EDGES[edge].light;
        worst = fmax(worst, fmax(under, over) / EDGES[edge].light);
    }
    return worst;
}

/* Fitting */

static float *weight_at(fit_table *table, int index) {
    if (index < SHORT_WEIGHTS)
        return &table->stages[0].fit.flux_weights[index];
    const int term = (index - SHORT_WEIGHTS) % (MT_FIT_REACH + 1);
    mt_fit_constants *stage = &table->stages[1 + (index - SHORT_WEIGHTS) / (MT_FIT_REACH + 1)].fit;
    return term < MT_FIT_REACH ? &stage->flux_weights[term] : &stage->ridge_weight;
}

/* Adds one picture to the normal equations, whose last column is the right-hand side. Dividing by
 * the picture's mean square error makes them those of the mean PSNR. */
static void add_equations(const sample_set *set, int picture, const fit_table *table,
                          double equations[WEIGHTS][WEIGHTS + 1]) {
    const float nudge = 0.004F; /* large enough to outweigh the rounding to 16 bits */
    const size_t count = (size_t)set->pixels_each;
    double *columns = allocate((WEIGHTS + 1) * count, sizeof *columns);
    double *errors = columns + WEIGHTS * count;
    const double mean_square = measure_errors(set, picture, table->stages, errors);
    for (int weight = 0; weight < WEIGHTS; weight++) {
        fit_table nudged = *table;
        *weight_at(&nudged, weight) += nudge;
        double *derivatives = columns + (size_t)weight * count;
        measure_errors(set, picture, nudged.stages, derivatives);
        for (size_t i = 0; i < count; i++)
            derivatives[i] = (derivatives[i] - errors[i]) / nudge;
    }
    for (size_t row = 0; row < WEIGHTS; row++) {
        for (size_t column = 0; column <= WEIGHTS; column++) {
            double sum = 0;
            for (size_t i = 0; i < count; i++)
                sum += columns[row * count + i] * columns[column * count + i];
            equations[row][column] += sum / mean_square;
        }
    }
    free(columns);
}

static void gauss_newton_step(const sample_set *set, fit_table *table) {
    double equations[WEIGHTS][WEIGHTS + 1] = {0};
    for (int picture = 0; picture < set->pictures; picture++)
        add_equations(set, picture, table, equations);
    /* At the start some weights have no effect, so the equations need a little damping. */
    for (int row = 0; row < WEIGHTS; row++)
        equations[row][row] += 0.01 * set->pictures * set->pixels_each;
    for (int pivot = 0; pivot < WEIGHTS; pivot++) {
        for (int row = 0; row < WEIGHTS; row++) {
            const double factor =
                row == pivot ? 0 : equations[row][pivot] / equations[pivot][pivot];
            for (int column = 0; column <= WEIGHTS; column++)
                equations[row][column] -= factor * equations[pivot][column];
        }
    }
    for (int row = 0; row < WEIGHTS; row++)
        *weight_at(table, row) -= (float)(equations[row][WEIGHTS] / equations[row][row]);
}

static void set_overshoot(fit_table *table, float overshoot) {
    for (int stage = 0; stage < MT_FIT_STAGES; stage++)
        table->stages[stage].fit.overshoot = overshoot;
}

/* Finds by bisection the most overshoot that stays within MAX_RINGING. */
static void fit_overshoot(grey_chain *discs, fit_table *table) {
    float allowed = 0;
    for (int bit = 2; bit <= 11; bit++) {
        const float trial = allowed + ldexpf(1, -bit);
        set_overshoot(table, trial);
        if (ringing(discs, table->stages) <= MAX_RINGING)
            allowed = trial;
    }
    set_overshoot(table, allowed);
}

static fit_table fit_constants(const sample_set *set, grey_chain *discs, int rounds) {
    fit_table best = {0};
    double best_psnr = -INFINITY;
    for (int quarters = 0; quarters <= 4; quarters++) {
        const mt_fit_constants box = {.withheld = (float)quarters / 4};
        fit_table table;
        for (int stage = 0; stage < MT_FIT_STAGES; stage++)
            table.stages[stage] =
                (mt_filter){.radius = MT_FIT_REACH + 1, .fitted = true, .fit = box};
        for (int i = 0; i < rounds; i++) {
            gauss_newton_step(set, &table);
            fit_overshoot(discs, &table);
        }
        const double psnr = mean_psnr(set, table.stages);
        printf("withheld %.2f, overshoot %.4f: %.3f dB on the pictures fitted\n", box.withheld,
               table.stages[0].fit.overshoot, psnr);
        if (psnr > best_psnr) {
            best = table;
            best_psnr = psnr;
        }
    }
    return best;
}

/* Output */

static void print_stages(FILE *file, const fit_table *table) {
    for (int stage = 0; stage < MT_FIT_STAGES; stage++) {
        const mt_fit_constants *fit = &table->stages[stage].fit;
        fprintf(file,
                "    {.radius = MT_FIT_REACH + 1, .fitted = true,\n"
                "     .fit = {.flux_weights = {%.4fF, %.4fF, %.4fF, %.4fF},\n"
                "             .ridge_weight = %.4fF, .overshoot = %.4fF, .withheld = %.4fF}},\n",
                fit->flux_weights[0], fit->flux_weights[1], fit->flux_weights[2],
                fit->flux_weights[3], fit->ridge_weight, fit->overshoot, fit->withheld);
    }
}

static bool write_table(const char *path, const fit_table *table) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fputs("/* The constants of the filter `fit`. tools/fit_filter.c writes this file; do not edit "
          "it.\n * tools/README.md gives the command, the data and the scores. */\n"
          "#ifndef MT_MIP_FIT_TABLE_H\n#define MT_MIP_FIT_TABLE_H\n\n"
          "#include \"mip/filter.h\"\n\n"
          "/* clang-format off */\n"
          "static const mt_filter mt_fit_table[MT_FIT_STAGES] = {\n",
          file);
    print_stages(file, table);
    fputs("};\n/* clang-format on */\n\n#endif\n", file);
    return fclose(file) == 0;
}

static double report(const char *name, const sample_set *set, grey_chain *discs,
                     const mt_filter *filter) {
    const double psnr = mean_psnr(set, filter);
    printf("%-9s %.3f dB, ringing %.1f%%\n", name, psnr, 100 * ringing(discs, filter));
    return psnr;
}

int main(int argc, char **argv) {
    fit_effort effort = FULL;
    const char *path = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--quick") == 0) {
            effort = QUICK;
        } else if (strcmp(argv[i], "-o") == 0 && i + 1 < argc) {
            path = argv[++i];
        } else {
            fputs("usage: fit_filter [--quick] [-o TABLE.h]\n", stderr);
            return 2;
        }
    }
    grey_chain *discs = draw_discs();
    const sample_set training = generate_samples(effort, 1);
    const fit_table table = fit_constants(&training, discs, effort.rounds);
    free_samples(&training);
    print_stages(stdout, &table);

    const sample_set held_out = generate_samples(effort, 2);
    printf("On %d other pictures:\n", held_out.pictures);
    report("box", &held_out, discs, mt_filter_of(MULTUM_FILTER_BOX, true));
    report("lanczos", &held_out, discs, mt_filter_of(MULTUM_FILTER_LANCZOS, true));
    const double shipped =
        report("shipped", &held_out, discs, mt_filter_of(MULTUM_FILTER_FIT, true));
    const double fitted = report("this fit", &held_out, discs, table.stages);
    free_samples(&held_out);
    free(discs);

    if (path && !write_table(path, &table)) {
        perror(path);
        return 1;
    }
    if (!(fitted >= shipped - effort.allowed_shortfall)) {
        fputs("fit_filter: the fit scores clearly lower than the shipped table\n", stderr);
        return 1;
    }
    return 0;
}
