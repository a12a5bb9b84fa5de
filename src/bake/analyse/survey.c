/* A survey says what kind of picture some texels make, at a small share of the cost of baking them.
 *
 * It reads patches of 32x2 texels, placed by Martin Roberts's R2 low-discrepancy sequence so that
 * they cover the picture evenly and follow no grid in it. Kernels count what the patches hold
 * (survey_kernels.c), and thresholds turn the counts into judgements: whether the picture is grey,
 * whether its texels are unit vectors, and how hard and how fine the shapes in its alpha are. The
 * thresholds are set by hand; tests/test_auto.c and the corpus tests hold what they must decide. */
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

/* Alpha */

/* Fewer pairs of neighbours across the cutoff than this make no edge. */
enum { LEAST_CROSSINGS = 4 };

/* The mean change of alpha from one texel to the next, across an edge that is hard, and across one
 * that is hard enough for a cutout. */
#define HARD_STEP 0.19F
#define CRISP_STEP 0.26F

/* Whether hard edges are those of foliage, hair or a fence, and not of sprites or broad shapes. */
static bool looks_like_cutout(const mt_alpha_tally *tally, const mt_image *image) {
    const int side = mt_min(image->width, image->height);
    const int64_t shape_width = 4 * (int64_t)tally->passing / tally->crossings;
    /* One broad shape keeps its coverage anyway, so nothing would be gained. */
    const bool is_intricate = side >= 32 && 8 * shape_width < side;
    const bool is_textured = 2 * tally->textured_pairs > tally->visible_pairs;
    /* Leaves and hairs lie across each other and leave slits. The sprites of a sheet keep apart. */
    const bool is_tangled = 4 * tally->narrow_gaps > tally->gaps + 8;
    const bool is_wiry = shape_width <= mt_max(4, side / 256);
    const bool is_bare_strands =
        20 * tally->soft <= tally->crossings && tally->passing < 4 * tally->crossings;
    return is_intricate && ((is_textured && (is_tangled || is_wiry)) || is_bare_strands);
}

static mt_edges judge_edges(const mt_alpha_tally *tally, const mt_image *image) {
    if (tally->crossings < LEAST_CROSSINGS)
        return tally->soft ? MT_SOFT_EDGES : MT_NO_EDGES;
    const float step = (float)tally->crossing_steps / MT_TALLY_STEPS / (float)tally->crossings;
    /* Without clear texels, alpha is a glaze or holds data. */
    const bool has_clear = 50 * tally->clear >= tally->alphas;
    if (step < HARD_STEP || tally->soft > 10 * tally->crossings || !has_clear)
        return MT_SOFT_EDGES;
    const bool is_crisp = step > CRISP_STEP && 3 * tally->soft < tally->alphas;
    return is_crisp && looks_like_cutout(tally, image) ? MT_CUTOUT_EDGES : MT_HARD_EDGES;
}

/* Colour */

static mt_likeness judge_normals(const mt_color_tally *tally, const mt_survey *survey) {
    if (!tally->lit || survey->is_grey)
        return MT_UNLIKE_NORMALS;
    const float lit = (float)tally->lit;
    const float unit = (float)(survey->is_signed ? tally->signed_unit : tally->unit);
    const bool most_are_unit = unit > 0.5F * lit;
    const bool nearly_all_are_unit = unit > 0.85F * lit;
    float mean[3]; /* from -1 to 1 */
    for (int c = 0; c < 3; c++) {
        const float stored = (float)tally->sums[c] / MT_TALLY_STEPS / lit;
        mean[c] = survey->is_signed ? stored : stored * 2 - 1;
    }
    const float lean = fmaxf(fabsf(mean[0]), fabsf(mean[1]));
    const bool lacks_z = survey->is_empty[2];
    /* A steep map in tangent space may dip below the surface too, but its mean stays well above. */
    const bool is_upward = survey->is_signed || 20 * tally->downward < tally->lit || mean[2] > 0.7F;
    if (is_upward && lean < 0.12F && mean[2] > 0.6F && most_are_unit)
        return MT_TANGENT_NORMALS;
    if (!is_upward && !lacks_z && nearly_all_are_unit)
        return MT_OBJECT_NORMALS;
    if (lacks_z && lean < 0.7F)
        return MT_ROUGHLY_NORMALS;
    if (is_upward && (nearly_all_are_unit || (lean < 0.25F && mean[2] > 0.3F)))
        return MT_ROUGHLY_NORMALS;
    return MT_UNLIKE_NORMALS;
}

static void judge_colors(const mt_color_tally *tally, const mt_picture *picture,
                         mt_survey *survey) {
    const mt_format *format = mt_format_of(picture->image.format);
    /* A flat signed normal map of x and y is all zeros, which is not grey. */
    const bool looks_grey = 100 * tally->coloured <= tally->texels && !picture->is_signed;
    survey->is_grey = picture->grey || format->channels == 1 || looks_grey;
    for (int c = 0; c < 4; c++)
        survey->is_empty[c] = !tally->filled[c];
    const bool looks_signed =
        20 * tally->negative > tally->lit ||
        (tally->signed_unit > tally->unit && 5 * tally->signed_unit > 4 * tally->lit);
    survey->is_signed = picture->is_signed || (mt_is_float(format->sample) && looks_signed);
    const bool red_is_light = tally->sums[0] > tally->lit * (MT_TALLY_STEPS / 2);
    survey->like_orm = !survey->is_grey && red_is_light && 2 * tally->extreme_blue > tally->texels;
    survey->normals = picture->cmyk ? MT_UNLIKE_NORMALS : judge_normals(tally, survey);
}

/* Patches */

/* The steps of the R2 sequence, as fractions of 2^32: the inverse of the plastic number, and its
 * square. The sequence starts in the middle. */
#define R2_STEP_U 0xC13FA9A9U
#define R2_STEP_V 0x91E10DA5U
#define R2_START 0x80000000U

static mt_image patch_of(const mt_image *image, uint32_t index) {
    mt_image patch = *image;
    patch.width = mt_min(image->width, PATCH_WIDTH);
    patch.height = mt_min(image->height, 2);
    const uint64_t u = (uint32_t)(index * R2_STEP_U + R2_START);
    const uint64_t v = (uint32_t)(index * R2_STEP_V + R2_START);
    const int left = (int)(u * (uint64_t)image->width >> 32) - patch.width / 2;
    const int top = (int)(v * (uint64_t)(image->height - patch.height + 1) >> 32);
    patch.data = mt_texel(image, mt_clamp(left, 0, image->width - patch.width), top);
    return patch;
}

/* Fills `batch` from the patches that start at `first`. */
static bool read_patches(mt_call *call, const mt_image *image, int first, int end,
                         mt_patches *batch) {
    uint8_t gathered[BATCH_TEXELS * sizeof(float[4])];
    uint8_t *next = gathered;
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

static int alpha_channel(const mt_picture *picture) {
    return picture->grey ? 1 : 3;
}

mt_survey mt_survey_picture(mt_call *call, const mt_picture *picture, bool judges_edges) {
    const struct mt_survey_kernels *kernels = MT_KERNELS(mt_survey_kernels, call->cpu);
    const mt_image *image = &picture->image;
    const int patches = mt_clamp((int)((int64_t)image->width * image->height / TEXELS_PER_PATCH),
                                 MIN_PATCHES, MAX_PATCHES);
    _Alignas(64) float texels[BATCH_TEXELS + MT_MAX_LANES + 1][4];
    const mt_image shape = patch_of(image, 0);
    mt_patches batch = {.texels = texels,
                        .width = shape.width,
                        .height = shape.height,
                        .alpha = alpha_channel(picture),
                        .narrow_gap = mt_clamp(mt_max(image->width, image->height) / 128, 8, 16)};
    mt_survey survey = {.has_alpha = mt_format_of(image->format)->channels > batch.alpha &&
                                     !picture->opaque && !picture->cmyk};

    mt_color_tally colors = {0};
    for (int i = 0; i < patches && read_patches(call, image, i, patches, &batch); i += BATCH)
        kernels->count_colors(&batch, &colors);
    judge_colors(&colors, picture, &survey);

    if (!judges_edges || !survey.has_alpha || !colors.translucent || image->height == 1)
        return survey;
    const int edge_patches = patches * ALPHA_PATCHES;
    mt_alpha_tally alphas = {0};
    for (int i = 0; i < edge_patches && read_patches(call, image, i, edge_patches, &batch);
         i += BATCH)
        kernels->count_alpha(&batch, &alphas);
    survey.edges = judge_edges(&alphas, image);
    return survey;
}

bool mt_is_opaque(mt_call *call, const mt_picture *picture) {
    enum { SPAN = 1024 };
    const float tolerance = 0.001F;
    const mt_image *image = &picture->image;
    const int alpha = alpha_channel(picture);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += SPAN) {
            const mt_image span = mt_tight_image(mt_texel(image, x, y), image->format,
                                                 mt_min(SPAN, image->width - x), 1);
            float texels[SPAN][4];
            if (!mt_read_floats(call, &span, texels))
                return false;
            for (int i = 0; i < span.width; i++)
                if (fabsf(texels[i][alpha] - 1) > tolerance)
                    return false;
        }
    }
    return true;
}
