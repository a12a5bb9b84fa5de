#include "bake/options.h"

#include "bake/analyse/role.h"
#include "bake/atlas.h"
#include "bake/suit.h"

#include <math.h>

static bool check_role_options(mt_call *call, const multum_bake_options *options) {
    const multum_role role = options->role;
    bool rough = role == MULTUM_ROLE_ROUGHNESS || role == MULTUM_ROLE_ORM, tested = false;
    for (int c = 0; c < 4; c++) {
        const multum_meaning meaning = options->channels[c];
        if ((unsigned)meaning > MULTUM_MEANING_NEAREST)
            return MT_FAIL(call, ARGUMENT,
                           "a meaning is outside its enum; start from zeroed options");
        if (meaning && (mt_role_is_light(role) || role == MULTUM_ROLE_NORMAL))
            return MT_FAIL(call, ARGUMENT,
                           "--channels is for roles data, roughness and orm; leave --role out");
        rough |= meaning == MULTUM_MEANING_ROUGHNESS || meaning == MULTUM_MEANING_GLOSS;
        tested |= meaning == MULTUM_MEANING_COVERAGE;
    }
    if (!(options->cutoff >= 0 && options->cutoff <= 1))
        return MT_FAIL(call, ARGUMENT, "the cutoff is a share of full alpha; give one up to 1");
    if (options->premultiply &&
        (options->alpha == MULTUM_ALPHA_DATA || (role && !mt_role_is_light(role))))
        return MT_FAIL(call, ARGUMENT, "data cannot be premultiplied; leave --premultiply out");
    if (role == MULTUM_ROLE_CUTOUT && (options->premultiply || options->alpha == MULTUM_ALPHA_DATA))
        return MT_FAIL(call, ARGUMENT,
                       "a cutout has straight alpha; leave --premultiply and --alpha data out");
    if (!role)
        return true;
    if (options->cutoff > 0 && role != MULTUM_ROLE_CUTOUT && !tested)
        return MT_FAIL(call, ARGUMENT,
                       "--cutoff needs --role cutout, or a coverage channel in --channels");
    if (mt_input_is_given(&options->normal) && !rough)
        return MT_FAIL(call, ARGUMENT,
                       "--normal needs --role roughness or orm, or a roughness or gloss channel in "
                       "--channels");
    if ((options->flip_green || options->object_space || options->store_length) &&
        role != MULTUM_ROLE_NORMAL && !mt_input_is_given(&options->normal))
        return MT_FAIL(call, ARGUMENT,
                       "--flip-green, --object-space and --store-length need --role normal");
    return true;
}

bool mt_check_bake_options(mt_call *call, const multum_bake_options *options) {
    if (!options)
        return true;
    if ((unsigned)options->role > MULTUM_ROLE_ORM ||
        (unsigned)options->filter > MULTUM_FILTER_FIT ||
        (unsigned)options->target > MULTUM_TARGET_MOBILE ||
        (unsigned)options->widening > MULTUM_WIDENING_TOKSVIG ||
        (unsigned)options->wrap_u > MULTUM_WRAP_MIRROR ||
        (unsigned)options->wrap_v > MULTUM_WRAP_MIRROR ||
        (unsigned)options->alpha > MULTUM_ALPHA_DATA ||
        (unsigned)options->transfer > MULTUM_TRANSFER_PROFILE ||
        (unsigned)options->effort > MULTUM_EFFORT_BEST)
        return MT_FAIL(call, ARGUMENT, "an option is outside its enum; start from zeroed options");
    const mt_family family = mt_format_of(options->format)->family;
    if (options->format && options->format != MULTUM_FORMAT_ANY_ASTC && family != MT_FAMILY_PLAIN &&
        !mt_has_encoder(options->format))
        return MT_FAIL(
            call, ARGUMENT,
            "this version cannot bake to %s; use a format such as rgba8, bc7 or astc-6x6",
            multum_format_name(options->format));
    if (options->astc_blocks >= 2 * MULTUM_ASTC_BIT(MULTUM_FORMAT_ASTC_12X12) ||
        !(options->quality_floor >= 0))
        return MT_FAIL(
            call, ARGUMENT,
            "astc_blocks takes MULTUM_ASTC_BIT of LDR formats, and quality_floor decibels above 0");
    if ((options->astc_blocks || options->quality_floor > 0) && !mt_wants_any_astc(options))
        return MT_FAIL(call, ARGUMENT,
                       "--astc-blocks and --quality-floor need --format astc, or --target mobile "
                       "with no --format");
    if (!(fabsf(mt_normal_scale(options)) <= MT_MAX_NORMAL_SCALE) ||
        !(mt_roughness_factor(options) >= 0 && mt_roughness_factor(options) <= 1))
        return MT_FAIL(call, ARGUMENT,
                       "normal_scale takes a number up to a million either way, and "
                       "roughness_factor one from 0 to 1");
    if (options->resize && mt_atlas_is_given(&options->atlas))
        return MT_FAIL(call, ARGUMENT,
                       "--resize would move an atlas's regions; pack it at multiples of 4");
    mt_swizzle swizzle;
    if (!mt_parse_swizzle(options->swizzle, &swizzle))
        return MT_FAIL(call, ARGUMENT, "a swizzle is four of r g b a 0 1, such as bgr1");
    multum_bake_options suited = *options;
    if (suited.role)
        mt_drop_unsuited(&suited);
    return check_role_options(call, &suited) && mt_check_atlas(call, &options->atlas);
}
