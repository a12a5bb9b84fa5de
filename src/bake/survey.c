/* Looks at patches two rows high, spread evenly without following any grid in the picture. */
#include "bake/survey.h"

#include "texture/convert.h"

#include <math.h>

enum { PATCH_WIDTH = 32, TEXELS_PER_PATCH = 1 << 14, MIN_PATCHES = 16, MAX_PATCHES = 256 };

/* Edges are a small share of the texels, so a picture that may have some gets a longer look. */
enum { ALPHA_PATCHES = 8 };

typedef struct tally {
    int texels, coloured, filled[4], extreme_blue;
    /* Of the texels that are not black, which is the usual background of a baked normal map. */
    int lit, unit, signed_unit, negative, downward;
    float sums[3];
    /* Of alpha, and of pairs of neighbours. */
    int alphas, clear, soft, passing, crossings, visible_pairs, textured_pairs;
    float crossing_steps;
} tally;

static bool is_unit(float x, float y, float z) {
    return fabsf(x * x + y * y + z * z - 1) < 0.2F;
}

static void count_color(tally *t, const float v[4]) {
    t->texels++;
    t->coloured += fabsf(v[0] - v[1]) > 0.012F || fabsf(v[2] - v[1]) > 0.012F;
    t->extreme_blue += v[2] < 0.1F || v[2] > 0.9F;
    for (int c = 0; c < 4; c++)
        t->filled[c] += fabsf(v[c]) > 0.012F;
    if (fabsf(v[0]) + fabsf(v[1]) + fabsf(v[2]) < 0.05F)
        return;
    t->lit++;
    t->unit += is_unit(2 * v[0] - 1, 2 * v[1] - 1, 2 * v[2] - 1);
    t->signed_unit += is_unit(v[0], v[1], v[2]);
    t->negative += v[0] < -0.05F || v[1] < -0.05F;
    t->downward += v[2] < 0.45F;
    for (int c = 0; c < 3; c++)
        t->sums[c] += v[c];
}

static void count_pair(tally *t, const float a[4], const float b[4], int alpha) {
    if ((a[alpha] >= 0.5F) != (b[alpha] >= 0.5F))
        t->crossings++, t->crossing_steps += fabsf(a[alpha] - b[alpha]);
    if (a[alpha] >= 0.5F && b[alpha] >= 0.5F)
        t->visible_pairs++, t->textured_pairs += fabsf(a[0] - b[0]) > 0.002F ||
                                                 (alpha == 3 && fabsf(a[1] - b[1]) > 0.002F);
}

static void count_alpha(tally *t, float (*patch)[4], int width, int alpha) {
    for (int x = 0; x + 1 < width; x++) {
        t->alphas++, t->clear += patch[x][alpha] <= 0.04F;
        t->soft += patch[x][alpha] > 0.04F && patch[x][alpha] < 0.96F;
        t->passing += patch[x][alpha] >= 0.5F;
        count_pair(t, patch[x], patch[x + 1], alpha);
        count_pair(t, patch[x], patch[width + x], alpha);
    }
}

static mt_edges judge_edges(const tally *t, const mt_image *image) {
    if (t->crossings < 4)
        return t->soft ? MT_SOFT_EDGES : MT_NO_EDGES;
    const float step = t->crossing_steps / (float)t->crossings;
    /* Without clear texels, alpha is a glaze or holds data. */
    if (step < 0.19F || t->soft > 10 * t->crossings || 50 * t->clear < t->alphas)
        return MT_SOFT_EDGES;
    const bool textured = 2 * t->textured_pairs > t->visible_pairs;
    const bool bare_strands = 20 * t->soft <= t->crossings && t->passing < 4 * t->crossings;
    /* A shape's mean width. One broad blob keeps its coverage anyway, so nothing would be gained.
     */
    const int64_t width = 4 * (int64_t)t->passing / t->crossings;
    const int side = mt_min(image->width, image->height);
    const bool intricate = side >= 32 && 8 * width < side;
    const bool crisp = step > 0.26F && 3 * t->soft < t->alphas;
    return intricate && crisp && (textured || bare_strands) ? MT_CUTOUT_EDGES : MT_HARD_EDGES;
}

static mt_likeness judge_normals(const tally *t, const mt_survey *survey) {
    if (!t->lit || survey->is_grey)
        return MT_UNLIKE_NORMALS;
    const float lit = (float)t->lit, unit = (float)(survey->is_signed ? t->signed_unit : t->unit);
    float mean[3];
    for (int c = 0; c < 3; c++)
        mean[c] = survey->is_signed ? t->sums[c] / lit : 2 * t->sums[c] / lit - 1;
    const float lean = fmaxf(fabsf(mean[0]), fabsf(mean[1]));
    const bool upward = survey->is_signed || 20 * t->downward < t->lit;
    if (upward && lean < 0.12F && mean[2] > 0.6F && unit > 0.5F * lit)
        return MT_TANGENT_NORMALS;
    if (!upward && !survey->is_empty[2] && unit > 0.85F * lit)
        return MT_OBJECT_NORMALS;
    return (lean < 0.7F && survey->is_empty[2]) ||
                   (upward && (unit > 0.85F * lit || (lean < 0.25F && mean[2] > 0.3F)))
               ? MT_ROUGHLY_NORMALS
               : MT_UNLIKE_NORMALS;
}

/* Patch i of the R2 sequence, whose steps are the powers of the plastic number's inverse. */
static mt_image patch_of(const mt_image *image, uint32_t i) {
    mt_image patch = *image;
    patch.width = mt_min(image->width, PATCH_WIDTH), patch.height = mt_min(image->height, 2);
    const uint64_t u = (uint32_t)(i * 0xC13FA9A9U + 0x80000000U),
                   v = (uint32_t)(i * 0x91E10DA5U + 0x80000000U);
    const int x = (int)(u * (uint64_t)image->width >> 32) - patch.width / 2;
    patch.data = mt_texel(image, mt_clamp(x, 0, image->width - patch.width),
                          (int)(v * (uint64_t)(image->height - patch.height + 1) >> 32));
    return patch;
}

mt_survey mt_survey_picture(mt_call *call, const mt_picture *picture) {
    const mt_image *image = &picture->image;
    const mt_format *format = mt_format_of(image->format);
    const int alpha = picture->grey ? 1 : 3;
    mt_survey survey = {.has_alpha =
                            format->channels > alpha && !picture->opaque && !picture->cmyk};
    const int patches = mt_clamp((int)((int64_t)image->width * image->height / TEXELS_PER_PATCH),
                                 MIN_PATCHES, MAX_PATCHES);
    tally t = {0};
    float texels[2 * PATCH_WIDTH][4];
    bool translucent = false;
    for (int i = 0; i < patches; i++) {
        const mt_image patch = patch_of(image, (uint32_t)i);
        if (!mt_read_floats(call, &patch, texels))
            return survey;
        for (int x = 0; x < patch.width; x++) {
            const float *texel = texels[x + (x % 2 ? (patch.height - 1) * patch.width : 0)];
            count_color(&t, texel);
            translucent |= survey.has_alpha && texel[alpha] < 0.96F;
        }
    }
    for (int i = 0; translucent && image->height > 1 && i < patches * ALPHA_PATCHES; i++) {
        const mt_image patch = patch_of(image, (uint32_t)i);
        if (mt_read_floats(call, &patch, texels))
            count_alpha(&t, texels, patch.width, alpha);
    }
    survey.is_grey = picture->grey || format->channels == 1 || 100 * t.coloured <= t.texels;
    for (int c = 0; c < 4; c++)
        survey.is_empty[c] = !t.filled[c];
    survey.is_signed =
        mt_is_float(format->sample) &&
        (20 * t.negative > t.lit || (t.signed_unit > t.unit && 5 * t.signed_unit > 4 * t.lit));
    survey.like_orm =
        !survey.is_grey && 2 * t.sums[0] > (float)t.lit && 2 * t.extreme_blue > t.texels;
    survey.normals = picture->cmyk ? MT_UNLIKE_NORMALS : judge_normals(&t, &survey);
    survey.edges = judge_edges(&t, image);
    return survey;
}

void mt_rule_out_alpha(mt_call *call, const mt_picture *picture, mt_survey *survey) {
    enum { SPAN = 1024 };
    const mt_image *image = &picture->image;
    if (!survey->has_alpha || !survey->is_grey || survey->edges != MT_NO_EDGES)
        return;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += SPAN) {
            const mt_image span = mt_tight_image(mt_texel(image, x, y), image->format,
                                                 mt_min(SPAN, image->width - x), 1);
            float texels[SPAN][4];
            if (!mt_read_floats(call, &span, texels))
                return;
            for (int i = 0; i < span.width; i++)
                if (texels[i][picture->grey ? 1 : 3] < 0.999F)
                    return;
        }
    }
    survey->has_alpha = false;
}
