#include "texture/coding.h"

mt_coding mt_raw_coding(multum_format format) {
    const mt_format *row = mt_format_of(format);
    return (mt_coding){.sample = row->sample,
                       .channels = row->channels,
                       .planes = row->channels,
                       .color_scale = 1,
                       .alpha_scale = 1};
}

mt_recoding mt_plan_recoding(mt_recoding_request request) {
    mt_coding load = mt_raw_coding(request.from), store = mt_raw_coding(request.to);
    if (request.from_srgb)
        load.curve =
            load.sample == MT_U8 && store.sample == MT_U8 ? MT_CURVE_SRGB_8BIT : MT_CURVE_SRGB;
    if (request.to_srgb)
        store.curve = store.sample == MT_U8 ? MT_CURVE_SRGB_8BIT : MT_CURVE_SRGB;
    load.weighted =
        request.weighting == MT_WEIGHT_IN_PLANES || request.weighting == MT_WEIGHT_MULTIPLY;
    store.weighted =
        request.weighting == MT_WEIGHT_IN_PLANES || request.weighting == MT_WEIGHT_DIVIDE;

    const double opaque = mt_sample_one(load.sample);
    double white = load.curve == MT_CURVE_NONE        ? opaque
                   : load.curve == MT_CURVE_SRGB_8BIT ? MT_SRGB_8BIT_WHITE
                                                      : 1;
    if (request.weighting == MT_WEIGHT_MULTIPLY)
        white *= opaque;
    if (request.weighting == MT_WEIGHT_DIVIDE)
        white /= opaque;
    const double stored_one = mt_sample_one(store.sample);
    store.color_scale = (float)((store.curve == MT_CURVE_NONE ? stored_one : 1) / white);
    store.alpha_scale = (float)(stored_one / opaque);

    load.guarded = store.guarded = request.guarded;
    store.high = store.sample == MT_F32 ? MT_FLOAT_MAX : store.sample == MT_F16 ? MT_HALF_MAX : 1;
    store.low = mt_is_float(store.sample) ? -store.high : 0;
    load.low = store.low, load.high = store.high;
    return (mt_recoding){load, store};
}
