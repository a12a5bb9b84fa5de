#include "bake/channels.h"

#include "mip/coverage.h"
#include "mip/roughness.h"

bool mt_refines_channels(const mt_plan *plan) {
    return mt_plan_widens(plan) || mt_plan_has(plan, MULTUM_MEANING_COVERAGE);
}

bool mt_refine_channels(mt_call *call, const mt_base *base, const mt_pyramid *pyramid) {
    const multum_bake_options *options = &base->plan.options;
    for (int c = 0; c < 4 && pyramid->count > 1 && mt_ok(call); c++) {
        const multum_meaning meaning = options->channels[c];
        const mt_widening widening = {base->normals, base->normal_coding,
                                      meaning == MULTUM_MEANING_GLOSS,
                                      options->widening == MULTUM_WIDENING_TOKSVIG};
        if (meaning == MULTUM_MEANING_COVERAGE)
            mt_keep_coverage(call, pyramid, c, options->cutoff);
        if ((meaning == MULTUM_MEANING_ROUGHNESS || widening.gloss) && base->normals.data)
            mt_widen_roughness(call, pyramid, c, &widening);
    }
    return mt_ok(call);
}
