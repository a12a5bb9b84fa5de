#include "audit/reading.h"

enum { SIDE = 32 };

/* Each departure from what the file says must divide the squared error by this. */
static const double DOUBT = 3;

static double weight_of(const mt_probe *probe, int i, int c) {
    return !mt_holds_mean(probe->subject, 0, c) ? 0
           : probe->subject->weighted && c < 3  ? probe->truth.c[3][i]
                                                : 1;
}

/* The mean square of the values' distance from the truth. */
static double distance(const mt_probe *probe, const mt_values *values) {
    double sum = 0, weight = 1e-9;
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < probe->points.count; i++) {
            const double w = weight_of(probe, i, c), miss = values->c[c][i] - probe->truth.c[c][i];
            sum += w * miss * miss, weight += w;
        }
    }
    return sum / weight;
}

static double variance(mt_probe *probe) {
    for (int c = 0; c < 4; c++) {
        double sum = 0, weight = 1e-9;
        for (int i = 0; i < probe->points.count; i++)
            sum += weight_of(probe, i, c) * probe->truth.c[c][i], weight += weight_of(probe, i, c);
        for (int i = 0; i < probe->points.count; i++)
            probe->other.c[c][i] = (float)(sum / weight);
    }
    return distance(probe, &probe->other);
}

mt_reading mt_stated_reading(const mt_subject *s, bool premultiplied) {
    const multum_texture *shape = &s->shape;
    const int channels = mt_visible_channels(shape);
    return (mt_reading){
        .flipped = shape->bottom_up != s->base.plan.shape.bottom_up,
        .moves_channels = channels == 1 && s->base.plan.is_light,
        .from = {0, 0, 0, 3},
        .is_opacity = s->weighted,
        .is_signed = s->is_normal && shape->format == MULTUM_FORMAT_BC5_SNORM,
        .rebuild_z =
            s->is_normal && (channels < 3 || (shape->swizzle[0] && shape->swizzle[2] < 'A') ||
                             s->source.reading.rebuild_z),
        .product =
            s->weighted && (premultiplied || shape->premultiplied) ? MT_TIMES_LIGHT : MT_STRAIGHT};
}

enum { CHOICES = 2 * 2 * 3 * 2 * 3 };

/* Applies the departures that the digits of `choice` name. Returns how many, or -1 if one of them
 * makes no sense here. */
static int depart(const mt_subject *s, int choice, mt_reading *r) {
    static const uint8_t normal_layouts[3][4] = {{0}, {0, 3, 2, 3}, {3, 1, 2, 3}},
                         other_layouts[3][4] = {{0}, {2, 1, 0, 3}, {0, 0, 0, 1}};
    const int flip = choice % 2, curve = choice / 2 % 2, layout = choice / 4 % 3,
              green = choice / 12 % 2, scale = choice / 24;
    if ((green && !s->is_normal) || (scale > (s->weighted ? 2 : s->is_normal)))
        return -1;
    r->flipped ^= flip, r->flip_green = green;
    if (curve)
        r->curve = s->shape.srgb ? MT_ENCODE_SRGB : MT_DECODE_SRGB;
    if (layout) {
        r->moves_channels = true, r->rebuild_z = s->is_normal;
        memcpy(r->from, (s->is_normal ? normal_layouts : other_layouts)[layout], 4);
    }
    if (s->is_normal)
        r->is_signed ^= scale;
    else
        r->product = (mt_product)((r->product + scale) % 3);
    return flip + curve + green + (layout > 0) + (scale > 0);
}

float mt_settle_reading(mt_subject *s, mt_probe *probe, bool premultiplied) {
    probe->points.count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int column = i % SIDE, row = i / SIDE;
        mt_add_texel(probe, 0,
                     (int)(((float)column + mt_chance(i, 0)) / SIDE * (float)s->shape.width),
                     (int)(((float)row + mt_chance(i, 1)) / SIDE * (float)s->shape.height));
    }
    mt_leave_out_gutters(probe, 0, 1);
    mt_fetch_both(probe, 0, MT_TEXELS);
    mt_to_display(probe, &probe->truth);
    double best_score = INFINITY, best_error = 0;
    for (int choice = 0; choice < CHOICES; choice++) {
        mt_audited_chain trial = s->baked;
        trial.reading = mt_stated_reading(s, premultiplied);
        const int departures = depart(s, choice, &trial.reading);
        if (departures < 0)
            continue;
        mt_fetch(probe, &trial, &probe->points, 0, MT_TEXELS, &probe->baked);
        mt_to_display(probe, &probe->baked);
        const double error = distance(probe, &probe->baked),
                     score = (error + 1e-5) * pow(DOUBT, departures);
        if (score < best_score)
            best_score = score, best_error = error, s->baked.reading = trial.reading;
    }
    /* Some encoders leave z empty, and only x and y were compared. */
    mt_fetch(probe, &s->baked, &probe->points, 0, MT_TEXELS, &probe->baked);
    bool has_z = false;
    for (int i = 0; i < probe->points.count; i++)
        has_z |= probe->baked.c[2][i] > 0.05F;
    s->baked.reading.rebuild_z |= s->is_normal && !has_z;
    /* Blocks may leave this much on a source that is nearly flat. */
    static const double flat = 0.05 * 0.05;
    return (float)sqrt(best_error / (variance(probe) + flat));
}
