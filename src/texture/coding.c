#include "texture/coding.h"

mt_coding mt_raw_coding(multum_format format) {
    const mt_format *row = mt_format_of(format);
    return (mt_coding){.sample = row->sample,
                       .channels = row->channels,
                       .planes = row->channels,
                       .color_scale = 1,
                       .alpha_scale = 1};
}

static void code_as_normals(mt_coding *coding, mt_normal_coding normal) {
    coding->normal = normal;
    coding->normal.is_signed &= mt_is_float(coding->sample);
    coding->normal.rebuild_z |= coding->channels == 2;
    coding->planes = mt_decoded_planes(*coding);
    if (coding->normal.is_signed)
        coding->low = -coding->high;
}

/* The plane value of white after a load, before any weighting by alpha. */
static double loaded_white(const mt_coding *load) {
    switch (load->curve) {
    case MT_CURVE_NONE: return mt_sample_one(load->sample);
    case MT_CURVE_SRGB_8BIT: return MT_SRGB_8BIT_WHITE;
    default: return 1;
    }
}

/* The largest value that a sample can hold, where 1 is white. */
static float largest_value(mt_sample sample) {
    switch (sample) {
    case MT_F32: return MT_FLOAT_MAX;
    case MT_F16: return MT_HALF_MAX;
    default: return 1;
    }
}

mt_recoding mt_plan_recoding(mt_recoding_request request) {
    mt_coding load = mt_raw_coding(request.from);
    mt_coding store = mt_raw_coding(request.to);
    if (request.from_srgb)
        load.curve =
            load.sample == MT_U8 && store.sample == MT_U8 ? MT_CURVE_SRGB_8BIT : MT_CURVE_SRGB;
    if (request.to_srgb)
        store.curve = store.sample == MT_U8 ? MT_CURVE_SRGB_8BIT : MT_CURVE_SRGB;
    load.srgb_channels = store.srgb_channels = request.srgb_channels;
    load.weighted =
        request.weighting == MT_WEIGHT_IN_PLANES || request.weighting == MT_WEIGHT_MULTIPLY;
    store.weighted =
        request.weighting == MT_WEIGHT_IN_PLANES || request.weighting == MT_WEIGHT_DIVIDE;

    const double opaque = mt_sample_one(load.sample);
    double white = loaded_white(&load);
    if (request.weighting == MT_WEIGHT_MULTIPLY)
        white *= opaque;
    if (request.weighting == MT_WEIGHT_DIVIDE)
        white /= opaque;
    const double stored_one = mt_sample_one(store.sample);
    store.color_scale = (float)((store.curve == MT_CURVE_NONE ? stored_one : 1) / white);
    store.alpha_scale = (float)(stored_one / opaque);

    load.guarded = store.guarded = request.guarded;
    load.high = store.high = largest_value(store.sample);
    load.low = store.low = mt_is_float(store.sample) ? -store.high : 0;
    if (request.normal.is_normal) {
        code_as_normals(&load, request.normal);
        code_as_normals(&store, request.normal);
    }
    return (mt_recoding){.load = load, .store = store};
}
