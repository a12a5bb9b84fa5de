/* A texel's stored values become linear light through the transfer function, from a table for
 * integers. A matrix then takes them through CIE XYZ to BT.709's primaries, with the white point
 * adapted to D65 by the Bradford transform, as ICC profiles are.
 *
 * PQ and HLG are scaled so that the reference white of ITU-R BT.2408 is 1: 203 cd/m^2, or an HLG
 * signal of 75%. The curves are those of ITU-R BT.709 and BT.2100, SMPTE ST 240, and the Academy's
 * S-2014-003 and S-2016-001. Powers come from series of our own, since libm's differ between
 * systems and the output's bytes must not. */
#include "texture/color_space.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/texel_kernels.h"

#include <math.h>

/* Primaries */

#define D65 0.3127F, 0.3290F
#define ILLUMINANT_C 0.310F, 0.316F
#define ACES_WHITE 0.32168F, 0.33767F

/* clang-format off */
static const mt_chromaticities gamuts[] = {
    /*                         red                 green             blue                white */
    [MT_GAMUT_BT709]       = {{0.640F, 0.330F},   {0.300F, 0.600F}, {0.150F, 0.060F},   {D65}},
    [MT_GAMUT_UNSPECIFIED] = {{0.640F, 0.330F},   {0.300F, 0.600F}, {0.150F, 0.060F},   {D65}},
    [MT_GAMUT_BT2020]      = {{0.708F, 0.292F},   {0.170F, 0.797F}, {0.131F, 0.046F},   {D65}},
    [MT_GAMUT_DISPLAY_P3]  = {{0.680F, 0.320F},   {0.265F, 0.690F}, {0.150F, 0.060F},   {D65}},
    [MT_GAMUT_ACES_AP0]    = {{0.7347F, 0.2653F}, {0, 1},           {0.0001F, -0.077F}, {ACES_WHITE}},
    [MT_GAMUT_ACES_AP1]    = {{0.713F, 0.293F},   {0.165F, 0.830F}, {0.128F, 0.044F},   {ACES_WHITE}},
    [MT_GAMUT_DCI_P3]      = {{0.680F, 0.320F},   {0.265F, 0.690F}, {0.150F, 0.060F},   {0.314F, 0.351F}},
    [MT_GAMUT_ADOBE_RGB]   = {{0.640F, 0.330F},   {0.210F, 0.710F}, {0.150F, 0.060F},   {D65}},
    [MT_GAMUT_BT601_EBU]   = {{0.640F, 0.330F},   {0.290F, 0.600F}, {0.150F, 0.060F},   {D65}},
    [MT_GAMUT_BT601_SMPTE] = {{0.630F, 0.340F},   {0.310F, 0.595F}, {0.155F, 0.070F},   {D65}},
    [MT_GAMUT_NTSC_1953]   = {{0.670F, 0.330F},   {0.210F, 0.710F}, {0.140F, 0.080F},   {ILLUMINANT_C}},
    [MT_GAMUT_PAL_525]     = {{0.630F, 0.340F},   {0.310F, 0.595F}, {0.155F, 0.070F},   {ILLUMINANT_C}},
    [MT_GAMUT_FILM]        = {{0.681F, 0.319F},   {0.243F, 0.692F}, {0.145F, 0.049F},   {ILLUMINANT_C}},
    [MT_GAMUT_EBU_3213]    = {{0.630F, 0.340F},   {0.295F, 0.605F}, {0.155F, 0.077F},   {D65}},
    [MT_GAMUT_CIE_XYZ]     = {{1, 0},             {0, 1},           {0, 0},             {1 / 3.0F, 1 / 3.0F}}};
/* clang-format on */

mt_chromaticities mt_chromaticities_of(mt_gamut gamut) {
    return gamuts[gamut];
}

/* Files round chromaticities, and those from ICC profiles have been through D50 and back. */
static bool are_near(const float a[2], const float b[2]) {
    return fabsf(a[0] - b[0]) + fabsf(a[1] - b[1]) < 0.003F;
}

static bool is_gamut(const mt_chromaticities *xy, mt_gamut gamut) {
    const mt_chromaticities *known = &gamuts[gamut];
    return are_near(xy->red, known->red) && are_near(xy->green, known->green) &&
           are_near(xy->blue, known->blue) && are_near(xy->white, known->white);
}

multum_primaries mt_match_primaries(const mt_chromaticities *xy) {
    for (mt_gamut gamut = MT_GAMUT_BT709; gamut <= MT_GAMUT_ACES_AP1; gamut++)
        if (is_gamut(xy, gamut))
            return (multum_primaries)gamut;
    return MULTUM_PRIMARIES_NONE;
}

static float twice_area(const float a[2], const float b[2], const float c[2]) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

bool mt_spans_a_gamut(const mt_chromaticities *xy) {
    const float whole = twice_area(xy->red, xy->green, xy->blue);
    const bool holds_white = whole * twice_area(xy->white, xy->green, xy->blue) > 0 &&
                             whole * twice_area(xy->red, xy->white, xy->blue) > 0 &&
                             whole * twice_area(xy->red, xy->green, xy->white) > 0;
    return holds_white && fabsf(whole) > 0.001F && fabsf(whole) < 100 && xy->white[1] > 0.01F;
}

typedef struct matrix {
    double at[3][3]; /* row, then column */
} matrix;

static matrix multiply(matrix a, matrix b) {
    matrix product = {{{0}}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                product.at[row][column] += a.at[row][k] * b.at[k][column];
    return product;
}

static double cofactor(const matrix *m, int row, int column) {
    const double *next = m->at[(row + 1) % 3];
    const double *last = m->at[(row + 2) % 3];
    return next[(column + 1) % 3] * last[(column + 2) % 3] -
           next[(column + 2) % 3] * last[(column + 1) % 3];
}

static matrix invert(matrix m) {
    double determinant = 0;
    for (int column = 0; column < 3; column++)
        determinant += m.at[0][column] * cofactor(&m, 0, column);
    matrix inverse;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.at[column][row] = cofactor(&m, row, column) / determinant;
    return inverse;
}

/* A diagonal matrix of what `m` makes of a white's XYZ. */
static matrix response_to_white(matrix m, const float white[2]) {
    const double xyz[3] = {(double)white[0] / white[1], 1, (1.0 - white[0] - white[1]) / white[1]};
    matrix diagonal = {{{0}}};
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++)
            diagonal.at[row][row] += m.at[row][k] * xyz[k];
    return diagonal;
}

/* The columns are the primaries, each scaled so that their sum is the white point. */
static matrix rgb_to_xyz(const mt_chromaticities *xy) {
    const float *const primaries[3] = {xy->red, xy->green, xy->blue};
    matrix m;
    for (int c = 0; c < 3; c++) {
        m.at[0][c] = primaries[c][0];
        m.at[1][c] = primaries[c][1];
        m.at[2][c] = 1.0 - primaries[c][0] - primaries[c][1];
    }
    return multiply(m, response_to_white(invert(m), xy->white));
}

static matrix rgb_to_bt709(const mt_chromaticities *xy) {
    static const matrix bradford = {
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    const mt_chromaticities *bt709 = &gamuts[MT_GAMUT_BT709];
    const matrix xyz_to_bt709 = invert(rgb_to_xyz(bt709));
    /* XYZ gives colours outright, and has no white of its own to adapt from. */
    if (is_gamut(xy, MT_GAMUT_CIE_XYZ))
        return xyz_to_bt709;
    const matrix gains = multiply(response_to_white(bradford, bt709->white),
                                  invert(response_to_white(bradford, xy->white)));
    const matrix adaptation = multiply(invert(bradford), multiply(gains, bradford));
    return multiply(xyz_to_bt709, multiply(adaptation, rgb_to_xyz(xy)));
}

/* Transfer functions */

#define LN_2 0.6931471805599453

/* The natural logarithm of a positive number: twice the series of artanh, on the mantissa. */
static double logarithm(double x) {
    int exponent;
    const double mantissa = frexp(x, &exponent);
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int k = 25; k > 0; k -= 2)
        sum = sum * (ratio * ratio) + 1.0 / k;
    return 2 * ratio * sum + exponent * LN_2;
}

/* e^x, by Taylor's series on what is left after taking out a power of two. The result is held
 * within the range of a float. */
static double exponential(double x) {
    if (!(x > -80))
        return 0;
    x = x < 80 ? x : 80;
    const int exponent = (int)(x / LN_2);
    const double rest = x - exponent * LN_2;
    double sum = 1;
    for (int k = 14; k > 0; k--)
        sum = 1 + sum * rest * (1.0 / k);
    return ldexp(sum, exponent);
}

static double power(double x, double exponent) {
    return x > 0 ? exponential(exponent * logarithm(x)) : 0;
}

#define REFERENCE_WHITE 203.0 /* cd/m^2 */

/* The constants are BT.2100's m1, m2, c1, c2 and c3, as the fractions that it gives. */
static double pq_to_light(double value) {
    const double root = power(value < 1 ? value : 1, 4096.0 / (2523 * 128));
    const double ratio = (root - 3424.0 / 4096) / (2413.0 / 128 - 2392.0 / 128 * root);
    return power(ratio, 16384.0 / 2610) * (10000 / REFERENCE_WHITE);
}

/* The inverse of HLG's camera curve, to scene light from 0 to 1. */
static double hlg_to_light(double value) {
    return value <= 0.5 ? value * value / 3
                        : (exponential((value - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

static double aces_log_to_light(double value) {
    return exponential(LN_2 * (value * 17.52 - 9.72));
}

/* A power with an offset, which gives way to a straight line below `knee`. */
static double toe_and_power(double value, double knee, double slope, double offset, double gamma) {
    return value < knee ? value / slope : power((value + offset) / (1 + offset), gamma);
}

static double to_light(const mt_color_space *space, double value) {
    switch (space->transfer) {
    case MT_TRANSFER_SRGB: return toe_and_power(value, 0.04045, 12.92, 0.055, 2.4);
    case MT_TRANSFER_GAMMA: return power(value, space->gamma);
    case MT_TRANSFER_BT709: return toe_and_power(value, 0.081, 4.5, 0.099, 1 / 0.45);
    case MT_TRANSFER_ST240: return toe_and_power(value, 0.0913, 4, 0.1115, 1 / 0.45);
    case MT_TRANSFER_PQ: return pq_to_light(value);
    case MT_TRANSFER_HLG_SCENE:
    case MT_TRANSFER_HLG_DISPLAY: return hlg_to_light(value) / hlg_to_light(0.75);
    case MT_TRANSFER_ACESCC:
        return value < (9.72 - 15) / 17.52 ? 2 * (aces_log_to_light(value) - 0x1p-16)
                                           : aces_log_to_light(value);
    case MT_TRANSFER_ACESCCT:
        return value <= 0.155251141552511 ? (value - 0.0729055341958355) / 10.5402377416545
                                          : aces_log_to_light(value);
    default: return value;
    }
}

/* Images */

enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };

typedef struct conversion {
    const struct mt_texel_kernels *kernels;
    const mt_color_space *space;
    const mt_image *from, *to;
    mt_coding load, store;
    int colors;         /* the channels before alpha */
    const float *table; /* the light of each integer; NULL for floats */
    bool has_matrix;
    matrix to_bt709;
} conversion;

/* HLG's display raises luminance to the power 1.2 and keeps the ratios of the channels. */
static void apply_hlg_display(const conversion *job, float planes[4][STRIDE], size_t count) {
    for (size_t x = 0; x < count; x++) {
        const double luminance =
            job->colors < 3 ? planes[0][x]
                            : 0.2627 * planes[0][x] + 0.6780 * planes[1][x] + 0.0593 * planes[2][x];
        const float gain = (float)power(luminance, 0.2);
        for (int c = 0; c < job->colors; c++)
            planes[c][x] *= gain;
    }
}

static void convert_span(const conversion *job, float planes[4][STRIDE], size_t count) {
    const float one = mt_sample_one(job->load.sample);
    for (int c = 0; c < job->load.channels; c++) {
        for (float *value = planes[c]; value < planes[c] + count; value++) {
            if (c >= job->colors)
                *value /= one;
            else if (job->table)
                *value = job->table[(int)*value];
            else
                *value = (float)to_light(job->space, *value);
        }
    }
    if (job->space->transfer == MT_TRANSFER_HLG_DISPLAY)
        apply_hlg_display(job, planes, count);
    for (size_t x = 0; job->has_matrix && x < count; x++) {
        const double rgb[3] = {planes[0][x], planes[1][x], planes[2][x]};
        for (int c = 0; c < 3; c++) {
            const double *row = job->to_bt709.at[c];
            planes[c][x] = (float)(row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2]);
        }
    }
}

static void convert_band(void *argument, int first_row, int end_row) {
    const conversion *job = argument;
    _Alignas(64) float planes[4][STRIDE] = {{0}};
    const float *const results[4] = {planes[0], planes[1], planes[2], planes[3]};
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < job->from->width; x += SPAN) {
            const size_t count = (size_t)mt_min(SPAN, job->from->width - x);
            job->kernels->load(&job->load, mt_texel(job->from, x, y), count, job->from->pitch,
                               (mt_planes){planes[0], STRIDE});
            convert_span(job, planes, count);
            job->kernels->store(&job->store, results, count, job->to->pitch,
                                mt_texel(job->to, x, y));
        }
    }
}

multum_format mt_converted_format(const mt_color_space *space, multum_format format) {
    const mt_format *row = mt_format_of(format);
    return mt_reaches_above_white(space) && !mt_is_float(row->sample)
               ? mt_plain_format(MT_F16, row->channels)
               : format;
}

static float *tabulate_light(mt_call *call, const mt_color_space *space, mt_sample sample) {
    const size_t one = (size_t)mt_sample_one(sample);
    float *table = mt_allocate(call, (one + 1) * sizeof *table);
    for (size_t code = 0; table && code <= one; code++)
        table[code] = (float)to_light(space, (double)code / (double)one);
    return table;
}

bool mt_convert_color_space(mt_call *call, const mt_color_space *space, bool grey,
                            const mt_image *from, const mt_image *to) {
    const mt_format *source = mt_format_of(from->format);
    const bool to_integers = !mt_is_float(mt_format_of(to->format)->sample);
    const mt_recoding_request storing = {.from = mt_plain_format(MT_F32, source->channels),
                                         .to = to->format,
                                         .to_srgb = to_integers && !grey,
                                         .srgb_channels = to_integers && grey,
                                         .guarded = to_integers};
    conversion job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                      .space = space,
                      .from = from,
                      .to = to,
                      .load = mt_raw_coding(from->format),
                      .store = mt_plan_recoding(storing).store,
                      .colors = grey ? 1 : mt_min(source->channels, 3),
                      .to_bt709 = rgb_to_bt709(&space->chromaticities)};
    job.has_matrix = job.colors == 3 && !is_gamut(&space->chromaticities, MT_GAMUT_BT709);
    if (!mt_is_float(source->sample)) {
        job.table = tabulate_light(call, space, source->sample);
        if (!job.table)
            return false;
    }
    const bool done = mt_for_bands(call, from->width, from->height, convert_band, &job);
    mt_release(call, job.table);
    return done;
}
