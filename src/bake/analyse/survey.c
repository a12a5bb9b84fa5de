/* Looks at patches two rows high, spread evenly without following any grid in the picture. */
#include "bake/analyse/survey.h"

#include "bake/analyse/survey_kernels.h"
#include "texture/convert.h"

#include <math.h>
#include <string.h>

enum { PATCH_WIDTH = 32, TEXELS_PER_PATCH = 1 << 14, MIN_PATCHES = 16, MAX_PATCHES = 256 };

/* Edges are a small share of the texels, so a picture that may have some gets a longer look. */
enum { ALPHA_PATCHES = 8 };

/* Patches are converted this many at a time. */
enum { BATCH = 8, BATCH_TEXELS = BATCH * 2 * PATCH_WIDTH };

static mt_edges judge_edges(const mt_alpha_tally *t, const mt_image *image) {
    if (t->crossings < 4)
        return t->soft ? MT_SOFT_EDGES : MT_NO_EDGES;
    const float step = (float)t->crossing_steps / MT_TALLY_STEPS / (float)t->crossings;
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
    /* Leaves and hairs lie across each other and leave slits. The sprites of a sheet keep apart. */
    const bool tangled = 4 * t->narrow_gaps > t->gaps + 8, wiry = width <= mt_max(4, side / 256);
    return intricate && crisp && ((textured && (tangled || wiry)) || bare_strands) ? MT_CUTOUT_EDGES
                                                                                   : MT_HARD_EDGES;
}

static mt_likeness judge_normals(const mt_color_tally *t, const mt_survey *survey) {
    if (!t->lit || survey->is_grey)
        return MT_UNLIKE_NORMALS;
    const float lit = (float)t->lit, unit = (float)(survey->is_signed ? t->signed_unit : t->unit);
    float mean[3];
    for (int c = 0; c < 3; c++)
        mean[c] = (float)t->sums[c] / MT_TALLY_STEPS / lit * (survey->is_signed ? 1.0F : 2.0F) -
                  (survey->is_signed ? 0.0F : 1.0F);
    const float lean = fmaxf(fabsf(mean[0]), fabsf(mean[1]));
    /* A steep map in tangent space may dip below the surface too, but its mean stays well above. */
    const bool upward = survey->is_signed || 20 * t->downward < t->lit || mean[2] > 0.7F;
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

/* Fills `batch` from the patches that start at `first`. */
static bool read_patches(mt_call *call, const mt_image *image, int first, int end,
                         mt_patches *batch) {
    uint8_t gathered[BATCH_TEXELS * sizeof(float[4])], *next = gathered;
    const size_t size = multum_image_size(image->format, (uint32_t)batch->width, 1);
    batch->count = mt_min(BATCH, end - first);
    for (int i = 0; i < batch->count; i++) {
        const mt_image patch = patch_of(image, (uint32_t)(first + i));
        for (int y = 0; y < patch.height; y++, next += size)
            memcpy(next, mt_row(&patch, y), size);
    }
    const mt_image row =
        mt_tight_image(gathered, image->format, batch->count * batch->width * batch->height, 1);
    memset(batch->texels[row.width], 0, (MT_MAX_LANES + 1) * sizeof *batch->texels);
    return mt_read_floats(call, &row, batch->texels);
}

mt_survey mt_survey_picture(mt_call *call, const mt_picture *picture, bool judges_edges) {
    const mt_image *image = &picture->image;
    const mt_format *format = mt_format_of(image->format);
    const int alpha = picture->grey ? 1 : 3;
    mt_survey survey = {.has_alpha =
                            format->channels > alpha && !picture->opaque && !picture->cmyk};
    const int patches = mt_clamp((int)((int64_t)image->width * image->height / TEXELS_PER_PATCH),
                                 MIN_PATCHES, MAX_PATCHES);
    const struct mt_survey_kernels *kernels = MT_KERNELS(mt_survey_kernels, call->cpu);
    _Alignas(64) float texels[BATCH_TEXELS + MT_MAX_LANES + 1][4];
    const mt_image shape = patch_of(image, 0);
    mt_patches batch = {texels,      0,
                        shape.width, shape.height,
                        alpha,       mt_clamp(mt_max(image->width, image->height) / 128, 8, 16)};
    mt_color_tally t = {0};
    for (int i = 0; i < patches && read_patches(call, image, i, patches, &batch); i += BATCH)
        kernels->count_colors(&batch, &t);
    const int edge_patches = judges_edges && survey.has_alpha && t.translucent && image->height > 1
                                 ? patches * ALPHA_PATCHES
                                 : 0;
    mt_alpha_tally edges = {0};
    for (int i = 0; i < edge_patches && read_patches(call, image, i, edge_patches, &batch);
         i += BATCH)
        kernels->count_alpha(&batch, &edges);
    /* A flat signed normal map of x and y is all zeros, which is not grey. */
    survey.is_grey = picture->grey || format->channels == 1 ||
                     (100 * t.coloured <= t.texels && !picture->is_signed);
    for (int c = 0; c < 4; c++)
        survey.is_empty[c] = !t.filled[c];
    survey.is_signed = picture->is_signed;
    survey.is_signed |=
        mt_is_float(format->sample) &&
        (20 * t.negative > t.lit || (t.signed_unit > t.unit && 5 * t.signed_unit > 4 * t.lit));
    survey.like_orm = !survey.is_grey && t.sums[0] > t.lit * (MT_TALLY_STEPS / 2) &&
                      2 * t.extreme_blue > t.texels;
    survey.normals = picture->cmyk ? MT_UNLIKE_NORMALS : judge_normals(&t, &survey);
    survey.edges = judge_edges(&edges, image);
    return survey;
}

bool mt_is_opaque(mt_call *call, const mt_picture *picture) {
    enum { SPAN = 1024 };
    const mt_image *image = &picture->image;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += SPAN) {
            const mt_image span = mt_tight_image(mt_texel(image, x, y), image->format,
                                                 mt_min(SPAN, image->width - x), 1);
            float texels[SPAN][4];
            if (!mt_read_floats(call, &span, texels))
                return false;
            for (int i = 0; i < span.width; i++)
                if (!(fabsf(texels[i][picture->grey ? 1 : 3] - 1) <= 0.001F))
                    return false;
        }
    }
    return true;
}
