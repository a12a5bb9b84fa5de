/* How a job gets its settings.
 *
 * It starts with those that it was found with, which a model's material or the names of the files
 * beside it imply. Over them go the project-wide layer, and then each matching section in order.
 *
 * A section is aimed at its files, so its options apply as they would to a bake of each alone. A
 * project-wide option was given to all sorts of textures at once, so it applies only where it has a
 * use, and never decides a role. The table of options says where each has a use. */
#include "project/config.h"

#include "bake/suit.h"
#include "base/list.h"

/* The options that a layer gives or withdraws. */
static mt_option_set mentioned_in(const mt_config_layer *layer) {
    return layer->settings.given | layer->withdrawn;
}

static void lay_over(mt_config_layer *under, const mt_config_layer *over) {
    mt_copy_settings(&under->settings, &over->settings, mentioned_in(over));
    under->withdrawn = (under->withdrawn & ~over->settings.given) | over->withdrawn;
    if (over->has_container) {
        under->has_container = true;
        under->container = over->container;
    }
    if (over->has_skip) {
        under->has_skip = true;
        under->skip = over->skip;
    }
}

bool mt_config_skips(mt_config *config, const char *name) {
    /* With `skip = yes` at the top and `skip = no` for some images, their models must be read. */
    if (config->everywhere.skip)
        return false;
    mt_config_layer sections = {.settings = mt_no_settings};
    const size_t count = mt_match_globs(&config->globs, name);
    for (size_t i = 0; i < count; i++)
        lay_over(&sections, &config->sections[config->globs.found[i]].layer);
    return sections.skip;
}

void mt_find_sheet_images(mt_config *config, const mt_project_plan *plan) {
    for (size_t i = 0; config->sheet.is_sheet && i < plan->count; i++) {
        const mt_sheet_match match = mt_match_sheet(&config->sheet, plan->jobs[i].source);
        if (match > config->best_sheet_match)
            config->best_sheet_match = match;
    }
}

/* A project-wide sprite sheet is only for the images that best match the name which it has. */
static mt_config_layer project_wide_layer(const mt_config *config, const mt_job *job) {
    mt_config_layer layer = config->everywhere;
    if (config->sheet.is_sheet &&
        (!config->best_sheet_match ||
         mt_match_sheet(&config->sheet, job->source) < config->best_sheet_match))
        mt_unset(&layer.settings, MT_OPTION(atlas.file));
    return layer;
}

/* Merges the sections that match `name`, and adds each to the job's origin. */
static mt_config_layer merge_sections(mt_call *call, mt_config *config, const char *name,
                                      mt_job *job) {
    mt_config_layer merged = {.settings = mt_no_settings};
    const size_t count = mt_match_globs(&config->globs, name);
    for (size_t i = 0; i < count && mt_ok(call); i++) {
        mt_section *section = &config->sections[config->globs.found[i]];
        section->matched = true;
        lay_over(&merged, &section->layer);
        job->origin = mt_text(call, "%s%s[%s] on line %d", job->origin, *job->origin ? ", " : "",
                              section->glob, section->line);
    }
    return merged;
}

/* Returns those of the project-wide options that have no use here. If the role is still to be
 * chosen, those that depend on it go into `where_suited`, so that the bake decides. */
static mt_option_set find_useless(mt_settings *settings, mt_option_set project_wide) {
    const multum_bake_options *options = &settings->options;
    mt_option_set useless = options->role ? mt_unsuited_options(options, project_wide) : 0;
    MT_FOR_EACH_OPTION (option, project_wide) {
        if (option->needs.holds && !option->needs.holds(options))
            useless |= mt_option_bit(option);
        else if (!options->role && mt_depends_on_role(option, options))
            MT_GIVE(settings, where_suited, options->where_suited | mt_option_bit(option));
    }
    return useless;
}

bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job) {
    const mt_config_layer sections = merge_sections(call, config, name, job);
    mt_config_layer asked = project_wide_layer(config, job);
    lay_over(&asked, &sections);
    job->container = asked.container;
    if (asked.skip) {
        job->reason = "multum.ini skips it";
        job->status = MULTUM_OK;
    }

    mt_settings *settings = &job->settings;
    const mt_settings found = *settings;
    mt_option_set replaced = mentioned_in(&asked);
    mt_copy_settings(settings, &asked.settings, replaced);
    /* A normal map that was named outright is no guess. */
    if (replaced & MT_OPTION(normal) && !(replaced & MT_OPTION(check_normal)))
        mt_unset(settings, MT_OPTION(check_normal));

    const mt_option_set project_wide = asked.settings.given & ~sections.settings.given;
    const mt_option_set useless = find_useless(settings, project_wide);
    mt_copy_settings(settings, &found, useless);
    replaced &= ~useless;

    /* What a model says of a texture is for the role that it gave, not for one that replaced it. */
    if (replaced & MT_OPTION(role) && settings->options.role)
        mt_unset(settings, mt_unsuited_options(&settings->options, ~replaced));
    return mt_ok(call);
}
