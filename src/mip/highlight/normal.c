/* Runs the kernels of normal_kernels.c, which describes the method, as the rule of a cascade. 8-bit
 * sources with even sides skip level 0's floats, and are halved as they are loaded. */
#include "mip/highlight/normal.h"

#include "mip/highlight/normal_kernels.h"

typedef struct normal_rule {
    const mt_chain *chain;
    const struct mt_texel_kernels *texels;
    const struct mt_normal_kernels *kernels;
    mt_coding load;
    bool with_alpha;
    atomic_uint findings;
} normal_rule;

/* Storing level 1 while the source streams in is all but free. */
static bool stores_while_loading(const mt_cascade *cascade) {
    const normal_rule *rule = cascade->rule;
    return cascade->loaded_level == 1 && rule->chain->recoding.store.sample == MT_U8 &&
           rule->chain->targets->data;
}

static unsigned load_halved(const mt_cascade *cascade, const mt_loading *loading) {
    const normal_rule *rule = cascade->rule;
    const mt_image *source = &rule->chain->source;
    const mt_image *target = rule->chain->targets;
    const bool stores = loading->is_own && stores_while_loading(cascade);
    const mt_byte_rows rows = {.top = mt_row(source, 2 * loading->row),
                               .target = stores ? mt_row(target, loading->row) : NULL,
                               .pitch = source->pitch,
                               .target_pitch = target->pitch,
                               .count = (size_t)source->width / 2};
    const bool opaque = rule->kernels->halve_bytes(&rows, rule->with_alpha, loading->out);
    return opaque ? 0 : MT_SAW_TRANSLUCENT;
}

static void load_row(mt_cascade *cascade, const mt_loading *loading) {
    normal_rule *rule = cascade->rule;
    const mt_image *source = &rule->chain->source;
    const unsigned findings =
        cascade->loaded_level == 1
            ? load_halved(cascade, loading)
            : rule->texels->load(&rule->load, mt_row(source, loading->row), (size_t)source->width,
                                 source->pitch, loading->out);
    if (findings & ~rule->findings) /* so that threads seldom write to what they share */
        rule->findings |= findings;
    if (findings & MT_SAW_TRANSLUCENT && !rule->with_alpha)
        cascade->given_up = true;
}

static void halve_row(mt_cascade *cascade, const mt_window *window) {
    const normal_rule *rule = cascade->rule;
    rule->kernels->halve(window, rule->with_alpha);
}

static void store_row(mt_cascade *cascade, const mt_finished_row *row, mt_planes scratch) {
    const normal_rule *rule = cascade->rule;
    const mt_coding *store = &rule->chain->recoding.store;
    const mt_image *target = &rule->chain->targets[row->level - 1];
    if (!target->data || (row->level == 1 && stores_while_loading(cascade)))
        return;
    /* Level 1 is drawn blended with level 0, which is already too sharp. */
    const bool sharpens = row->level > 1;
    if (sharpens)
        rule->kernels->sharpen(row, store->normal.object_space, scratch);
    const float *planes[4];
    for (size_t c = 0; c < 4; c++)
        planes[c] =
            sharpens && c < 3 ? scratch.data + c * scratch.stride : row->middle + c * row->stride;
    rule->texels->store(store, planes, row->count, target->pitch, mt_row(target, row->row));
}

static bool can_halve_bytes(const mt_chain *chain) {
    const mt_coding *load = &chain->recoding.load;
    const mt_image *source = &chain->source;
    return load->sample == MT_U8 && !load->normal.rebuild_z && source->width >= 2 * MT_MAX_LANES &&
           source->width % 2 == 0 && source->height % 2 == 0;
}

bool mt_fit_normals(mt_call *call, const mt_chain *chain, unsigned *findings) {
    /* A shader that widens by the stored length expects it and the normal to be the plain mean's.
     */
    if (chain->recoding.store.normal.store_length) {
        mt_chain box = *chain;
        box.filter = mt_filter_of(MULTUM_FILTER_BOX, false);
        return mt_make_chain(call, &box, findings);
    }
    normal_rule rule = {.chain = chain,
                        .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
                        .kernels = MT_KERNELS(mt_normal_kernels, call->cpu),
                        .load = chain->recoding.load,
                        .with_alpha = chain->recoding.load.planes == 4};
    rule.load.normal.keeps_length = true;
    mt_cascade cascade = {.stage = "filter",
                          .width = chain->source.width,
                          .height = chain->source.height,
                          .count = chain->count,
                          .wrap_u = chain->wrap_u,
                          .wrap_v = chain->wrap_v,
                          .planes = MT_NORMAL_PLANES,
                          .loaded_level = can_halve_bytes(chain),
                          .load = load_row,
                          .halve = halve_row,
                          .store = store_row,
                          .rule = &rule};
    const bool done = mt_run_cascade(call, &cascade);
    *findings = rule.findings;
    return done;
}
