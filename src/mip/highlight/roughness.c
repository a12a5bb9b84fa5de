/* Runs the kernels of roughness_kernels.c, which describes the method, as the rule of a cascade.
 * The cascade needs both maps at one size, so the normal map is first halved while it is much
 * larger, and then resampled bilinearly. Halving keeps the length of each mean normal in alpha, so
 * the bumps that it averages away still count. */
#include "mip/highlight/roughness.h"

#include "base/memory.h"
#include "mip/chain.h"
#include "mip/highlight/roughness_kernels.h"
#include "mip/resize.h"

/* A normal map on its way to the roughness map's size. */
typedef struct normal_map {
    mt_image image;
    mt_normal_coding coding; /* with store_length once alpha holds the length of a mean */
    void *memory;
} normal_map;

typedef struct roughness_rule {
    const mt_pyramid *pyramid;
    size_t channel;
    const mt_widening *widening;
    normal_map normals;
    mt_coding normal_load;
    const struct mt_texel_kernels *texels;
    const struct mt_roughness_kernels *kernels;
} roughness_rule;

/* The recoding from a map to the RGBA16 one that will replace it. */
static mt_recoding recoding_of(const normal_map *map, bool measures_length) {
    mt_recoding_request request = {.from = map->image.format,
                                   .to = MULTUM_FORMAT_RGBA16,
                                   .guarded = true,
                                   .normal = map->coding};
    request.normal.store_length = measures_length;
    mt_recoding recoding = mt_plan_recoding(request);
    if (mt_format_of(request.from)->channels == 2)
        recoding.store.planes = 3;
    return recoding;
}

static void replace_map(mt_call *call, normal_map *map, mt_image image, bool has_length) {
    mt_release(call, map->memory);
    *map = (normal_map){.image = image,
                        .coding = {.is_normal = true, .store_length = has_length},
                        .memory = image.data};
}

/* Halves a map until a bilinear lookup would skip no texel. The lengths keep what that loses. */
static bool shrink_map(mt_call *call, const mt_pyramid *pyramid, normal_map *map) {
    const mt_image *base = &pyramid->levels[0];
    mt_image targets[MULTUM_MAX_LEVELS];
    mt_image level = {
        .width = map->image.width, .height = map->image.height, .format = MULTUM_FORMAT_RGBA16};
    int count = 0;
    while (2 * level.width > 3 * base->width || 2 * level.height > 3 * base->height) {
        level.width = mt_max(level.width / 2, 1);
        level.height = mt_max(level.height / 2, 1);
        targets[count++] = level;
    }
    if (!count)
        return true;
    const mt_chain chain = {.source = map->image,
                            .recoding = recoding_of(map, true),
                            .filter = mt_filter_of(MULTUM_FILTER_BOX, false),
                            .wrap_u = pyramid->wrap_u,
                            .wrap_v = pyramid->wrap_v,
                            .count = count,
                            .targets = targets};
    unsigned findings = 0;
    if (!mt_allocate_image(call, &targets[count - 1]) || !mt_make_chain(call, &chain, &findings))
        return false;
    replace_map(call, map, targets[count - 1], true);
    return true;
}

static bool stretch_map(mt_call *call, const mt_pyramid *pyramid, normal_map *map) {
    const mt_image *base = &pyramid->levels[0];
    if (map->image.width == base->width && map->image.height == base->height)
        return true;
    mt_resizing job = {
        .from = map->image,
        .to = {.width = base->width, .height = base->height, .format = MULTUM_FORMAT_RGBA16},
        .recoding = recoding_of(map, false),
        .wrap_u = pyramid->wrap_u,
        .wrap_v = pyramid->wrap_v};
    unsigned findings = 0;
    if (!mt_allocate_image(call, &job.to) || !mt_enlarge(call, &job, false, &findings))
        return false;
    replace_map(call, map, job.to, map->coding.store_length);
    return true;
}

static mt_roughness_scale scale_of(const roughness_rule *rule, const mt_coding *coding) {
    const float factor = rule->widening->factor;
    const float one = mt_sample_one(coding->sample) / factor;
    if (rule->widening->gloss)
        return (mt_roughness_scale){.scale = -one, .offset = one, .low = 1 - factor, .high = 1};
    return (mt_roughness_scale){.scale = one, .high = factor};
}

static void load_row(mt_cascade *cascade, const mt_loading *loading) {
    const mt_planes scratch = loading->scratch;
    const mt_planes out = loading->out;
    const int row = loading->row;
    const roughness_rule *rule = cascade->rule;
    const mt_image *base = &rule->pyramid->levels[0];
    const mt_image *normals = &rule->normals.image;
    const mt_coding raw = mt_raw_coding(base->format);
    const size_t count = (size_t)base->width;
    rule->texels->load(&rule->normal_load, mt_row(normals, row), count, normals->pitch, out);
    rule->texels->load(&raw, mt_row(base, row), count, base->pitch, scratch);
    rule->kernels->start(scratch.data + rule->channel * scratch.stride, scale_of(rule, &raw),
                         rule->normals.coding.store_length ? out.data + 3 * out.stride : NULL,
                         count, rule->widening->toksvig, out);
}

static void halve_row(mt_cascade *cascade, const mt_window *window) {
    const roughness_rule *rule = cascade->rule;
    rule->kernels->halve(window, rule->widening->toksvig);
}

static void store_row(mt_cascade *cascade, const mt_finished_row *row, mt_planes scratch) {
    const roughness_rule *rule = cascade->rule;
    const mt_image *level = &rule->pyramid->levels[row->level];
    const mt_coding raw = mt_raw_coding(level->format);
    uint8_t *texels = mt_row(level, row->row);
    if (raw.channels > 1) /* the other channels are stored back as they are */
        rule->texels->load(&raw, texels, row->count, level->pitch, scratch);
    rule->kernels->finish(row, rule->widening->toksvig, scale_of(rule, &raw),
                          scratch.data + rule->channel * scratch.stride);
    const float *planes[4];
    for (size_t c = 0; c < 4; c++)
        planes[c] = scratch.data + c * scratch.stride;
    rule->texels->store(&raw, planes, row->count, level->pitch, texels);
}

bool mt_widen_roughness(mt_call *call, const mt_pyramid *pyramid, int channel,
                        const mt_widening *widening) {
    /* No stored value can move the material's roughness by a step of 8 bits. */
    if (widening->factor < 0x1p-9F)
        return true;
    roughness_rule rule = {.pyramid = pyramid,
                           .channel = (size_t)channel,
                           .widening = widening,
                           .normals = {.image = widening->normals, .coding = widening->coding},
                           .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
                           .kernels = MT_KERNELS(mt_roughness_kernels, call->cpu)};
    rule.normals.coding.store_length = false;
    if (!shrink_map(call, pyramid, &rule.normals) || !stretch_map(call, pyramid, &rule.normals))
        return false;
    rule.normal_load = recoding_of(&rule.normals, false).load;
    mt_cascade cascade = {.stage = "roughness",
                          .width = pyramid->levels[0].width,
                          .height = pyramid->levels[0].height,
                          .count = pyramid->count - 1,
                          .wrap_u = pyramid->wrap_u,
                          .wrap_v = pyramid->wrap_v,
                          .planes = widening->toksvig ? MT_TOKSVIG_PLANES : MT_LOBE_PLANES,
                          .load = load_row,
                          .halve = halve_row,
                          .store = store_row,
                          .rule = &rule};
    const bool done = mt_run_cascade(call, &cascade);
    mt_release(call, rule.normals.memory);
    return done;
}
