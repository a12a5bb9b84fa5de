/* Finds how a baked texture is really stored, so that another tool's conventions are not reported
 * as faults.
 *
 * We start from what the file says, and try each combination of departures from that: the other row
 * order, the other sRGB curve, two other channel orders, inverted green, and another scaling
 * (signed normals, or premultiplied colour). Each is scored by its squared error against the
 * source, on a sample of level 0, with a penalty for each departure. The lowest score wins. */
#include "audit/reading.h"

enum { GRID_SIDE = 32 }; /* of the sample */

/* Each departure from what the file says must divide the squared error by this. */
static const double PENALTY = 3;

static double weight_of(const mt_workspace *work, int i, int c) {
    if (!mt_holds_mean(work->subject, 0, c))
        return 0;
    return work->subject->has_opacity && c < 3 ? work->reference.c[3][i] : 1;
}

/* The mean square of the values' distance from the reference. */
static double mean_squared_error(const mt_workspace *work, const mt_values *values) {
    double sum = 0;
    double total_weight = 1e-9;
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < work->points.count; i++) {
            const double weight = weight_of(work, i, c);
            const double error = values->c[c][i] - work->reference.c[c][i];
            sum += weight * error * error;
            total_weight += weight;
        }
    }
    return sum / total_weight;
}

/* The variance of the reference. Overwrites `other`. */
static double variance(mt_workspace *work) {
    for (int c = 0; c < 4; c++) {
        double sum = 0;
        double total_weight = 1e-9;
        for (int i = 0; i < work->points.count; i++) {
            sum += weight_of(work, i, c) * work->reference.c[c][i];
            total_weight += weight_of(work, i, c);
        }
        for (int i = 0; i < work->points.count; i++)
            work->other.c[c][i] = (float)(sum / total_weight);
    }
    return mean_squared_error(work, &work->other);
}

mt_reading mt_stated_reading(const mt_subject *subject, bool premultiplied) {
    const multum_texture *shape = &subject->shape;
    const int channels = mt_visible_channels(shape);
    const bool has_constant_blue = shape->swizzle[0] && shape->swizzle[2] < 'A'; /* '0' or '1' */
    return (mt_reading){.flipped = shape->bottom_up != subject->base.plan->shape.bottom_up,
                        .moves_channels = channels == 1 && subject->base.plan->is_light,
                        .from = {0, 0, 0, 3},
                        .is_opacity = subject->has_opacity,
                        .is_signed = subject->is_normal && shape->format == MULTUM_FORMAT_BC5_SNORM,
                        .rebuild_z = subject->is_normal && (channels < 3 || has_constant_blue ||
                                                            subject->source.reading.rebuild_z),
                        .product = subject->has_opacity && (premultiplied || shape->premultiplied)
                                       ? MT_TIMES_LIGHT
                                       : MT_STRAIGHT};
}

/* Ways in which a texture may differ from what its file says. Zero is no difference. */
typedef struct departures {
    int flip, curve, green; /* 0 or 1 */
    int layout;             /* 0 to 2: a row of the tables of channel orders */
    int scaling;            /* 0 to 2: signed normals, or one of the other two mt_products */
} departures;

enum { COMBINATIONS = 2 * 2 * 3 * 2 * 3 };

static departures nth_combination(int n) {
    return (departures){
        .flip = n % 2,
        .curve = n / 2 % 2,
        .layout = n / 4 % 3,
        .green = n / 12 % 2,
        .scaling = n / 24,
    };
}

/* Returns how many departures it applied to `reading`, or -1 if one makes no sense for the role. */
static int apply_departures(const mt_subject *subject, departures change, mt_reading *reading) {
    /* A normal's x and y may be in red and alpha, or in alpha and green (DXT5nm). */
    static const uint8_t normal_layouts[3][4] = {[1] = {0, 3, 2, 3}, [2] = {3, 1, 2, 3}};
    /* Colour may be BGRA, or grey and alpha in two channels. */
    static const uint8_t other_layouts[3][4] = {[1] = {2, 1, 0, 3}, [2] = {0, 0, 0, 1}};
    const int other_scalings = subject->has_opacity ? 2 : subject->is_normal;
    if ((change.green && !subject->is_normal) || change.scaling > other_scalings)
        return -1;
    reading->flipped ^= change.flip;
    reading->flip_green = change.green;
    if (change.curve)
        reading->curve = subject->shape.srgb ? MT_ENCODE_SRGB : MT_DECODE_SRGB;
    if (change.layout) {
        reading->moves_channels = true;
        reading->rebuild_z = subject->is_normal;
        memcpy(reading->from, (subject->is_normal ? normal_layouts : other_layouts)[change.layout],
               sizeof reading->from);
    }
    if (subject->is_normal)
        reading->is_signed ^= change.scaling;
    else
        reading->product = (mt_product)((reading->product + change.scaling) % 3);
    return change.flip + change.curve + change.green + (change.layout > 0) + (change.scaling > 0);
}

float mt_detect_reading(mt_subject *subject, mt_workspace *work, bool premultiplied) {
    work->points.count = 0;
    for (int i = 0; i < GRID_SIDE * GRID_SIDE; i++) {
        const int column = i % GRID_SIDE;
        const int row = i / GRID_SIDE;
        mt_add_texel(work, 0,
                     (int)(((float)column + mt_audit_random(i, MT_RANDOM_READING)) / GRID_SIDE *
                           (float)subject->shape.width),
                     (int)(((float)row + mt_audit_random(i, MT_RANDOM_READING + 1)) / GRID_SIDE *
                           (float)subject->shape.height));
    }
    mt_drop_gutter_points(work, 0, 1);
    mt_fetch_both(work, 0, MT_TEXELS);
    mt_to_display(work, &work->reference);
    double best_score = INFINITY;
    double best_error = 0;
    for (int choice = 0; choice < COMBINATIONS; choice++) {
        mt_audited_chain trial = subject->baked;
        trial.reading = mt_stated_reading(subject, premultiplied);
        const int count = apply_departures(subject, nth_combination(choice), &trial.reading);
        if (count < 0)
            continue;
        mt_fetch(work, &trial, &work->points, 0, MT_TEXELS, &work->baked);
        mt_to_display(work, &work->baked);
        const double error = mean_squared_error(work, &work->baked);
        const double score = (error + 1e-5) * pow(PENALTY, count);
        if (score < best_score) {
            best_score = score;
            best_error = error;
            subject->baked.reading = trial.reading;
        }
    }
    /* Some encoders leave z empty, and only x and y were compared. */
    mt_fetch(work, &subject->baked, &work->points, 0, MT_TEXELS, &work->baked);
    bool has_z = false;
    for (int i = 0; i < work->points.count; i++)
        has_z |= work->baked.c[2][i] > 0.05F;
    subject->baked.reading.rebuild_z |= subject->is_normal && !has_z;
    /* Blocks may leave this much on a source that is nearly flat. */
    static const double flat = 0.05 * 0.05;
    return (float)sqrt(best_error / (variance(work) + flat));
}
