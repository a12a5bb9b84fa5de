#include "audit/mend.h"

#include "audit/findings.h"
#include "bake/settings.h"
#include "base/list.h"
#include "base/parse.h"
#include "base/path.h"
#include "codec/bc/bc.h"
#include "container/write.h"
#include "project/quote.h"

typedef struct line {
    mt_call *call;
    const char *text;
} line;

/* Either may be NULL. */
static void add(line *l, const char *option, const char *value) {
    const char *word = value ? mt_shell_word(l->call, value) : "";
    if (mt_ok(l->call))
        l->text = mt_text(l->call, "%s%s%s%s%s", l->text, option ? " " : "", option ? option : "",
                          value ? " " : "", word);
}

static void add_path(line *l, const char *option, const char *path) {
    add(l, option, path && *path == '-' ? mt_text(l->call, "./%s", path) : path);
}

/* MULTUM_FORMAT_NONE is lossless. */
static multum_format mended_format(const multum_audit_report *report) {
    const multum_format format = report->texture.format;
    const mt_family family = mt_format_of(format)->family;
    const bool coarse = mt_has_fault(report, MULTUM_FAULT_COMPRESSION) ||
                        mt_has_fault(report, MULTUM_FAULT_CROSSTALK) ||
                        mt_has_fault(report, MULTUM_FAULT_MISMATCH);
    if (mt_has_fault(report, MULTUM_FAULT_MEMORY))
        return MULTUM_FORMAT_NONE;
    if (mt_is_astc(format))
        return !coarse ? format
               : format == MULTUM_FORMAT_ASTC_4X4 || format == MULTUM_FORMAT_ASTC_4X4_HDR
                   ? MULTUM_FORMAT_NONE
                   : MULTUM_FORMAT_ASTC_4X4;
    if (family != MT_FAMILY_BLOCKS)
        return family == MT_FAMILY_PLAIN && !coarse ? format : MULTUM_FORMAT_NONE;
    /* BC1's clear texels are black, and its one bit of alpha cannot keep coverage. */
    const bool needs_alpha =
        mt_has_fault(report, MULTUM_FAULT_HALO) || mt_has_fault(report, MULTUM_FAULT_COVERAGE);
    if (format == MULTUM_FORMAT_BC1 || format == MULTUM_FORMAT_BC1A)
        return coarse || needs_alpha ? MULTUM_FORMAT_BC7 : MULTUM_FORMAT_BC1;
    if (format == MULTUM_FORMAT_BC2 || (format == MULTUM_FORMAT_BC3 && coarse))
        return MULTUM_FORMAT_BC7;
    return mt_has_encoder(format) && !mt_has_fault(report, MULTUM_FAULT_COMPRESSION)
               ? format
               : MULTUM_FORMAT_NONE;
}

static void add_atlas(line *l, const multum_atlas *atlas) {
    if (atlas->file.path)
        add_path(l, "--atlas", atlas->file.path);
    if (atlas->columns)
        add(l, "--grid", mt_text(l->call, "%ux%u", atlas->columns, atlas->rows));
    if (atlas->margin)
        add(l, "--margin", mt_text(l->call, "%u", atlas->margin));
    if (atlas->spacing)
        add(l, "--spacing", mt_text(l->call, "%u", atlas->spacing));
}

static void add_widening(line *l, const multum_bake_options *meant) {
    char text[MT_ITEM_SIZE];
    add_path(l, "--normal", meant->normal.source.path);
    if (meant->has_normal_scale)
        add(l, "--normal-scale", mt_spell_real(meant->normal_scale, text));
    if (meant->has_roughness_factor)
        add(l, "--roughness-factor", mt_spell_real(meant->roughness_factor, text));
}

static void add_meaning(line *l, const mt_pair *pair) {
    const multum_bake_options *meant = &pair->options.meant;
    const multum_audit_report *report = &pair->result.report;
    const multum_meaning *channels = pair->result.channels;
    add(l, "--role", mt_role_names[report->role]);
    if (report->role == MULTUM_ROLE_DATA || meant->channels[0] || meant->channels[1] ||
        meant->channels[2] || meant->channels[3]) {
        const char *list = mt_meaning_names[channels[0]];
        bool plain = channels[0] == MULTUM_MEANING_MEAN;
        for (int c = 1; c < 4 && channels[c] && list; c++) {
            list = mt_text(l->call, "%s,%s", list, mt_meaning_names[channels[c]]);
            plain &= channels[c] == MULTUM_MEANING_MEAN;
        }
        if (!plain)
            add(l, "--channels", list);
    }
    if (!isnan(report->coverage))
        add(l, "--cutoff",
            mt_spell_real(meant->cutoff > 0 ? meant->cutoff : 0.5F, (char[MT_ITEM_SIZE]){0}));
    if (pair->result.widens && meant->normal.source.path)
        add_widening(l, meant);
    add(l, "--wrap",
        report->wrap_u == report->wrap_v ? mt_wrap_names[report->wrap_u]
                                         : mt_text(l->call, "%s,%s", mt_wrap_names[report->wrap_u],
                                                   mt_wrap_names[report->wrap_v]));
    if (meant->swizzle[0])
        add(l, "--swizzle", meant->swizzle);
    if (meant->alpha)
        add(l, "--alpha", mt_alpha_names[meant->alpha]);
    if (meant->transfer)
        add(l, "--transfer", mt_transfer_names[meant->transfer]);
    if (meant->ignore_orientation)
        add(l, "--ignore-orientation", NULL);
    add_atlas(l, &meant->atlas);
}

static void add_storage(line *l, const mt_pair *pair, multum_format format) {
    const multum_audit_report *report = &pair->result.report;
    const multum_texture *shape = &report->texture;
    const mt_reading *reading = &pair->result.reading;
    if (pair->result.is_smaller)
        add(l, "--max-size", mt_text(l->call, "%d", mt_max((int)shape->width, (int)shape->height)));
    if (pair->result.is_stretched && shape->width % 4 == 0 && shape->height % 4 == 0 &&
        !mt_atlas_is_given(&pair->options.meant.atlas))
        add(l, "--resize", NULL);
    if (reading->flipped)
        add(l, "--flip", NULL);
    if (reading->flip_green)
        add(l, "--flip-green", NULL);
    if (reading->product && report->role != MULTUM_ROLE_CUTOUT)
        add(l, "--premultiply", NULL);
    if (report->role == MULTUM_ROLE_NORMAL && !reading->rebuild_z &&
        mt_format_of(format)->normal_swizzle)
        add(l, "--keep-z", NULL);
}

const char *mt_mend_command(mt_call *call, const mt_pair *pair) {
    const multum_audit_report *report = &pair->result.report;
    const char *baked = pair->entry.baked;
    const int stem = (int)(mt_extension(baked) - baked);
    const multum_format format = mended_format(report);
    const multum_container container = mt_container_for(baked);
    const bool is_flat = mt_is_single_2d(&report->texture),
               keeps_name = container == MULTUM_CONTAINER_KTX2 ||
                            container == MULTUM_CONTAINER_DDS || container == MULTUM_CONTAINER_KTX1;
    line l = {call, "multum bake"};
    /* The source is only one image of an array, so that is rebuilt from its own level 0. */
    add_path(&l, NULL, is_flat ? pair->entry.source : baked);
    add_path(&l, "-o",
             !is_flat     ? mt_text(call, "%.*s_mended.ktx2", stem, baked)
             : keeps_name ? baked
                          : mt_text(call, "%.*s.ktx2", stem, baked));
    add_meaning(&l, pair);
    if (format)
        add(&l, "--format", multum_format_name(format));
    if (is_flat)
        add_storage(&l, pair, format);
    if (pair->has_zstd)
        add(&l, "--zstd", "3");
    return mt_ok(call) ? l.text : NULL;
}
