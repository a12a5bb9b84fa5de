#include "audit/chain.h"

#include "base/memory.h"
#include "codec/decode.h"
#include "mip/chain.h"

/* Level 1 would be three quarters of the memory, and is quickly worked out for each lookup. */
enum { FIRST_STORED_MEANS = 2 };

/* Below this, decoding a whole level is quicker than finding out which blocks are wanted. */
enum { MIN_SPARSE_TEXELS = 1 << 20 };

/* How to load texels of a format as floats in which white is 1. */
static mt_coding coding_of(multum_format format, mt_averaging how) {
    format = mt_decoded_format(format);
    const mt_recoding recoding = mt_plan_recoding((mt_recoding_request){
        .from = format,
        .to = format,
        .from_srgb = how.srgb,
        .srgb_channels = how.srgb_channels,
        .weighting = how.weighted ? MT_WEIGHT_MULTIPLY : MT_WEIGHT_NONE,
        .guarded = true,
    });
    const float one = mt_sample_one(recoding.store.sample);
    mt_coding coding = recoding.load;
    coding.planes = how.opaque ? mt_min(coding.planes, 3) : coding.planes;
    coding.color_scale = recoding.store.color_scale / one;
    coding.alpha_scale = recoding.store.alpha_scale / one;
    return coding;
}

bool mt_view_chain(mt_call *call, const multum_texture *texture, mt_audited_chain *chain) {
    const mt_coding coding = coding_of(texture->format, (mt_averaging){.srgb = texture->srgb});
    mt_swizzle swizzle;
    if (!mt_texture_swizzle(call, texture, &swizzle))
        return false;
    chain->count = (int)texture->level_count;
    chain->swizzle = mt_compose_swizzles(mt_native_swizzle(coding.planes), swizzle);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const mt_image stored = mt_level_image(texture, i);
        mt_audited_level *level = &chain->levels[i];
        *level = (mt_audited_level){.image = stored, .coding = coding};
        if (!mt_has_blocks(stored.format))
            continue;
        level->image = (mt_image){.width = stored.width,
                                  .height = stored.height,
                                  .format = mt_decoded_format(stored.format)};
        if (stored.width * stored.height >= MIN_SPARSE_TEXELS)
            level->sparse = mt_make_sparse(call, &stored, texture->srgb);
        else if (mt_ok(call))
            mt_decode_blocks(call, &stored, texture->srgb, &level->image);
    }
    return mt_ok(call);
}

int mt_sparse_level_count(const mt_audited_chain *chain) {
    int count = 0;
    while (count < chain->count && chain->levels[count].sparse)
        count++;
    return count;
}

bool mt_supply_missed_blocks(mt_call *call, const mt_audited_chain *chain) {
    bool supplied = false;
    for (int i = 0; i < mt_sparse_level_count(chain) && mt_ok(call); i++)
        if (chain->levels[i].sparse->lacks_blocks)
            supplied = mt_decode_wanted(call, chain->levels[i].sparse);
    return supplied && mt_ok(call);
}

/* How to store the means: as the linear values that lookups give, so that they need no decoding. */
static mt_coding storing_of(multum_format format, const mt_coding *load) {
    mt_coding store = coding_of(format, (mt_averaging){.opaque = load->planes == 3});
    const float one = mt_sample_one(store.sample);
    store.color_scale = load->color_scale * one;
    store.alpha_scale = load->alpha_scale * one;
    return store;
}

bool mt_make_box_chain(mt_call *call, const mt_image *image, mt_averaging how,
                       mt_audited_chain *chain, unsigned *seen) {
    const mt_coding load = coding_of(image->format, how);
    const mt_sample deep = mt_is_float(load.sample) ? MT_F32 : MT_U16;
    multum_texture means = {.format = mt_plain_format(deep, load.channels),
                            .width = (uint32_t)image->width,
                            .height = (uint32_t)image->height};
    mt_release(call, chain->levels[FIRST_STORED_MEANS].image.data);
    if (!mt_layout(call, &means) || (means.level_count > FIRST_STORED_MEANS &&
                                     !mt_allocate_levels(call, &means, FIRST_STORED_MEANS)))
        return false;
    *chain = (mt_audited_chain){.levels = {{.image = *image, .coding = load},
                                           {.image = *image, .coding = load, .halves = true}},
                                .count = (int)means.level_count,
                                .swizzle = mt_native_swizzle(load.planes)};
    const mt_coding stored = coding_of(means.format, (mt_averaging){.opaque = how.opaque});
    mt_image targets[MULTUM_MAX_LEVELS] = {{0}};
    for (uint32_t i = FIRST_STORED_MEANS; i < means.level_count; i++) {
        targets[i - 1] = mt_level_image(&means, i);
        chain->levels[i] = (mt_audited_level){.image = targets[i - 1], .coding = stored};
    }
    const mt_chain box = {.source = *image,
                          .recoding = {.load = load, .store = storing_of(means.format, &load)},
                          .filter = mt_filter_of(MULTUM_FILTER_BOX, false),
                          .count = chain->count - 1,
                          .targets = targets};
    *seen = 0;
    return !box.count || mt_make_chain(call, &box, seen);
}
