/* The fix for an audit's findings: a `multum bake` command. Its options are those that say how the
 * texture is used, completed by what the audit found out, and those that keep the way it is
 * stored. */
#include "audit/fix.h"

#include "audit/findings.h"
#include "bake/options.h"
#include "base/list.h"
#include "base/path.h"
#include "container/write.h"
#include "project/quote.h"
#include "texture/format.h"

#include <math.h>

static const float DEFAULT_CUTOFF = 0.5F;

/* A file does not record its zstd level, so the fix has a fast one. */
enum { ZSTD_LEVEL = 3 };

/* The file's own format, or a finer one if that is at fault. MULTUM_FORMAT_NONE is lossless. */
static multum_format choose_format(const multum_audit_report *report) {
    const multum_format format = report->texture.format;
    const bool is_too_coarse = mt_has_fault(report, MULTUM_FAULT_COMPRESSION) ||
                               mt_has_fault(report, MULTUM_FAULT_CROSSTALK) ||
                               mt_has_fault(report, MULTUM_FAULT_MISMATCH);
    if (mt_has_fault(report, MULTUM_FAULT_MEMORY))
        return MULTUM_FORMAT_NONE;
    if (mt_is_astc(format) && !is_too_coarse)
        return format;
    if (mt_is_astc(format)) {
        const bool is_finest =
            format == MULTUM_FORMAT_ASTC_4X4 || format == MULTUM_FORMAT_ASTC_4X4_HDR;
        return is_finest ? MULTUM_FORMAT_NONE : MULTUM_FORMAT_ASTC_4X4;
    }
    const mt_family family = mt_format_of(format)->family;
    if (family != MT_FAMILY_BLOCKS)
        return family == MT_FAMILY_PLAIN && !is_too_coarse ? format : MULTUM_FORMAT_NONE;
    /* BC1's clear texels are black, and its one bit of alpha cannot keep coverage. */
    const bool needs_alpha =
        mt_has_fault(report, MULTUM_FAULT_HALO) || mt_has_fault(report, MULTUM_FAULT_COVERAGE);
    if (format == MULTUM_FORMAT_BC1 || format == MULTUM_FORMAT_BC1A)
        return is_too_coarse || needs_alpha ? MULTUM_FORMAT_BC7 : MULTUM_FORMAT_BC1;
    if (format == MULTUM_FORMAT_BC2 || (format == MULTUM_FORMAT_BC3 && is_too_coarse))
        return MULTUM_FORMAT_BC7;
    if (!mt_has_encoder(format) || mt_has_fault(report, MULTUM_FAULT_COMPRESSION))
        return MULTUM_FORMAT_NONE;
    return format;
}

/* Plain means are what data gets anyway, so they are left unsaid. */
static void give_channels(mt_settings *settings, const mt_pair *pair) {
    const multum_meaning *channels = pair->result.channels;
    const bool has_own_meanings =
        pair->result.report.role == MULTUM_ROLE_DATA || settings->given & MT_OPTION(channels);
    bool is_plain = channels[0] == MULTUM_MEANING_MEAN;
    for (int c = 1; c < 4 && channels[c]; c++)
        is_plain &= channels[c] == MULTUM_MEANING_MEAN;
    mt_unset(settings, MT_OPTION(channels));
    if (has_own_meanings && !is_plain)
        mt_give_channels(settings, channels);
}

static mt_settings describe_use(const mt_pair *pair) {
    const multum_bake_options *meant = &pair->options.meant;
    const multum_audit_report *report = &pair->result.report;
    mt_settings settings = mt_settings_of_use(meant);
    MT_GIVE(&settings, role, report->role);
    mt_give_wrap(&settings, report->wrap_u, report->wrap_v);
    give_channels(&settings, pair);
    if (isnan(report->coverage))
        mt_unset(&settings, MT_OPTION(cutoff));
    else
        MT_GIVE(&settings, cutoff, meant->cutoff > 0 ? meant->cutoff : DEFAULT_CUTOFF);
    if (!pair->result.widens || !meant->normal.source.path)
        mt_unset(&settings,
                 MT_OPTION(normal) | MT_OPTION(normal_scale) | MT_OPTION(roughness_factor));
    /* Whether it is premultiplied is for keep_storage to say. */
    mt_unset(&settings, MT_OPTION(premultiply));
    return settings;
}

static void keep_storage(mt_settings *settings, const mt_pair *pair) {
    const multum_audit_report *report = &pair->result.report;
    const multum_texture *shape = &report->texture;
    const mt_reading *reading = &pair->result.reading;
    if (pair->result.is_smaller)
        MT_GIVE(settings, max_size, shape->width > shape->height ? shape->width : shape->height);
    if (pair->result.is_stretched && shape->width % 4 == 0 && shape->height % 4 == 0 &&
        !mt_atlas_is_given(&pair->options.meant.atlas))
        MT_GIVE(settings, resize, true);
    if (reading->flipped)
        MT_GIVE(settings, flip, true);
    if (reading->flip_green)
        MT_GIVE(settings, flip_green, true);
    if (reading->product && report->role != MULTUM_ROLE_CUTOUT)
        MT_GIVE(settings, premultiply, true);
    if (report->role == MULTUM_ROLE_NORMAL && !reading->rebuild_z &&
        mt_format_of(settings->options.format)->normal_swizzle)
        MT_GIVE(settings, keep_z, true);
}

static const char *name_output(mt_call *call, const char *baked, bool is_single_image) {
    const int stem = (int)(mt_extension(baked) - baked);
    if (!is_single_image)
        return mt_text(call, "%.*s_mended.ktx2", stem, baked);
    const multum_container container = mt_container_for(baked);
    const bool takes_any_format = container == MULTUM_CONTAINER_KTX2 ||
                                  container == MULTUM_CONTAINER_DDS ||
                                  container == MULTUM_CONTAINER_KTX1;
    return takes_any_format ? baked : mt_text(call, "%.*s.ktx2", stem, baked);
}

const char *mt_fix_command(mt_call *call, const mt_pair *pair) {
    const multum_audit_report *report = &pair->result.report;
    const bool is_single_image = mt_is_single_2d(&report->texture);
    mt_settings settings = describe_use(pair);
    const multum_format format = choose_format(report);
    if (format)
        MT_GIVE(&settings, format, format);
    if (is_single_image)
        keep_storage(&settings, pair);
    if (pair->has_zstd)
        MT_GIVE(&settings, zstd, ZSTD_LEVEL);

    /* The source is only one image of an array, so an array is rebuilt from its own level 0. */
    const char *input = is_single_image ? pair->entry.source : pair->entry.baked;
    const char *output = name_output(call, pair->entry.baked, is_single_image);
    if (!output)
        return NULL;
    input = mt_shell_path(call, input);
    output = mt_shell_path(call, output);
    const char *options = mt_shell_options(call, &settings);
    return mt_ok(call) ? mt_text(call, "multum bake %s -o %s%s", input, output, options) : NULL;
}
