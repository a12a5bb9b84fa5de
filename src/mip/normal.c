#include "mip/normal.h"

#include "mip/normal_kernels.h"

typedef struct normal_rule {
    const mt_chain *chain;
    const struct mt_texel_kernels *texels;
    const struct mt_normal_kernels *kernels;
    bool with_alpha;
    atomic_uint findings;
} normal_rule;

static void load_row(mt_cascade *cascade, int row, mt_planes scratch, mt_planes out) {
    (void)scratch;
    normal_rule *rule = cascade->rule;
    const mt_image *source = &rule->chain->source;
    const size_t width = (size_t)source->width;
    unsigned findings = 0;
    if (cascade->loaded_level == 0)
        findings = rule->texels->load(&rule->chain->recoding.load, mt_row(source, row), width,
                                      source->pitch, out);
    else if (!rule->kernels->halve_bytes(mt_row(source, 2 * row), source->pitch, width / 2,
                                         rule->with_alpha, out))
        findings = MT_SAW_TRANSLUCENT;
    if (findings & ~rule->findings)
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
    if (!target->data)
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
    /* A shader that widens by the length takes the two for the plain mean. */
    if (chain->recoding.store.normal.store_length) {
        mt_chain box = *chain;
        box.filter = mt_filter_of(MULTUM_FILTER_BOX, false);
        return mt_make_chain(call, &box, findings);
    }
    normal_rule rule = {chain, MT_KERNELS(mt_texel_kernels, call->cpu),
                        MT_KERNELS(mt_normal_kernels, call->cpu), chain->recoding.load.planes == 4,
                        0};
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
