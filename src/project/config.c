#include "project/config.h"

#include "bake/options.h"
#include "bake/suit.h"
#include "base/ascii.h"
#include "base/list.h"
#include "base/maths.h"
#include "base/path.h"
#include "project/ini.h"

#include <stdio.h>

enum { NAME_SIZE = 32 };

static bool is_path(int setting) {
    return setting == MT_SET_NORMAL || setting == MT_SET_ATLAS;
}

static const char *name_of(int setting) {
    return setting == MT_SET_CONTAINER ? "container"
           : setting == MT_SET_SKIP    ? "skip"
                                       : mt_setting_forms[setting].name;
}

/* Levenshtein's, for words shorter than NAME_SIZE. */
static int edit_distance(const char *a, const char *b) {
    int row[NAME_SIZE];
    const int length = (int)strlen(b);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = mt_min(replaced, mt_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* The key may be spelt as on the command line, in capitals, or with underscores. */
static int nearest_setting(const char *key, bool *exact) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", key + strspn(key, "-"));
    for (char *c = name; *c; c++)
        *c = (char)(*c == '_' || *c == ' ' ? '-' : mt_fold(*c));
    int nearest = 0;
    for (int i = 1; i < MT_PROJECT_SETTINGS; i++)
        if (edit_distance(name, name_of(i)) < edit_distance(name, name_of(nearest)))
            nearest = i;
    *exact = strcmp(name, name_of(nearest)) == 0;
    return nearest;
}

/* Checks a value and keeps a copy: "" for a flag that is on, and "none" for what is turned off. */
static bool take_setting(mt_call *call, mt_parser p, int setting, const char *value,
                         mt_settings *settings) {
    static const char *const containers[] = {"ktx2", "dds", "ktx", NULL};
    const bool is_flag = setting == MT_SET_SKIP ||
                         (setting < MT_SETTING_COUNT && !mt_setting_forms[setting].has_value);
    const char **kept = &settings->values[setting];
    bool on = !mt_same_folded(value, "none");
    int index;
    if (setting == MT_SET_CONTAINER)
        return mt_parse_choice(p, value, containers, &index) && (*kept = containers[index]);
    if (is_flag ? !mt_parse_flag(p, value, &on)
                : on && !mt_apply_setting(p, (mt_setting)setting, value, &(multum_bake_options){0}))
        return false;
    *kept = !on                ? "none"
            : is_flag          ? ""
            : is_path(setting) ? mt_absolute_path(call, NULL, value)
                               : mt_text(call, "%s", value);
    return *kept;
}

static bool take_key(mt_call *call, const mt_ini_line *line, const char *folder,
                     mt_settings *settings) {
    bool exact;
    const int setting = nearest_setting(line->key, &exact);
    if (!exact)
        return MT_FAIL(call, ARGUMENT, "line %d: there is no key '%s'; did you mean '%s'?",
                       line->number, line->key, name_of(setting));
    const char *value =
        is_path(setting) ? mt_ini_path(call, line, folder) : mt_ini_value(call, line);
    if (!value)
        return false;
    if (!*value)
        return MT_FAIL(call, ARGUMENT, "line %d: '%s' has no value; give it one", line->number,
                       line->key);
    char problem[MULTUM_ERROR_SIZE] = "";
    return take_setting(call, (mt_parser){name_of(setting), problem}, setting, value, settings) ||
           MT_FAIL(call, ARGUMENT, "line %d: %s", line->number, problem);
}

static bool read_file(mt_call *call, const char *path, mt_config *config) {
    const char *folder = mt_folder_of(call, path);
    mt_ini ini;
    if (!folder || !mt_read_ini(call, path, &ini))
        return false;
    mt_settings *settings = &config->everywhere;
    for (size_t i = 0; i < ini.count; i++) {
        const mt_ini_line *line = &ini.lines[i];
        if (line->section) {
            if (!MT_MAKE_ROOM(call, config->sections, config->count) ||
                !mt_add_glob(call, &config->globs, line->section))
                return false;
            mt_section *section = &config->sections[config->count++];
            *section = (mt_section){.glob = line->section, .line = line->number};
            settings = &section->settings;
        }
        if (line->key && !take_key(call, line, folder, settings))
            return false;
    }
    return true;
}

bool mt_read_config(mt_call *call, const multum_project *project, const char *ini,
                    mt_config *config) {
    *config = (mt_config){0};
    if ((ini && !read_file(call, ini, config)) || !mt_finish_globs(call, &config->globs))
        return false;
    call->subject = NULL;
    for (const multum_setting *s = project->settings;
         s && s < project->settings + project->setting_count; s++) {
        char flag[NAME_SIZE + 2], problem[MULTUM_ERROR_SIZE] = "";
        bool exact;
        if (!mt_require(call, s->name, "a name for each setting"))
            return false;
        const int setting = nearest_setting(s->name, &exact);
        snprintf(flag, sizeof flag, "--%s", name_of(setting));
        if (!exact)
            return MT_FAIL(call, ARGUMENT, "there is no option --%s; did you mean %s?", s->name,
                           flag);
        if (!take_setting(call, (mt_parser){flag, problem}, setting, s->value ? s->value : "",
                          &config->everywhere))
            return MT_FAIL(call, ARGUMENT, "%s", problem);
    }
    const char *atlas = config->everywhere.values[MT_SET_ATLAS];
    return !atlas || !mt_has_extension(atlas, ".json ") ||
           mt_list_sheet_images(call, atlas, &config->sheet);
}

static void lay_over(mt_settings *settings, const mt_settings *over) {
    for (int i = 0; i < MT_PROJECT_SETTINGS; i++)
        if (over->values[i])
            settings->values[i] = strcmp(over->values[i], "none") ? over->values[i] : NULL;
}

/* Whether a setting for the whole project has a use beside a job's other settings. */
static bool fits_the_rest(int setting, const multum_bake_options *o) {
    switch (setting) {
    case MT_SET_PREMULTIPLY: return o->alpha != MULTUM_ALPHA_DATA;
    case MT_SET_ASTC_BLOCKS:
    case MT_SET_QUALITY_FLOOR: return mt_wants_any_astc(o);
    case MT_SET_ATLAS: return !o->atlas.columns;
    case MT_SET_RESIZE: return !o->atlas.file.path && !o->atlas.columns;
    case MT_SET_STOP_WHEN_MIXED: return o->atlas.file.path || o->atlas.columns;
    default: return true;
    }
}

void mt_apply_job_settings(mt_job *job) {
    char unused[MULTUM_ERROR_SIZE]; /* each was checked as it was read */
    job->options = (multum_bake_options){.detect_wrap = true};
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (job->settings.values[i])
            mt_apply_setting((mt_parser){"", unused}, (mt_setting)i, job->settings.values[i],
                             &job->options);
}

/* Where the role is known, a setting that does not suit it gives way to what the job was found
 * with. Where it is not, the bake is told which settings must wait for it. */
static bool narrow_wide_settings(mt_call *call, uint64_t wide, const mt_settings *found,
                                 mt_job *job) {
    const char **values = job->settings.values;
    mt_apply_job_settings(job);
    const uint64_t unsuited = job->options.role ? mt_unsuited_settings(&job->options, wide) : 0;
    const char *waiting = values[MT_SET_WHERE_SUITED];
    for (int i = 0; i < MT_SETTING_COUNT; i++) {
        if (!(wide & MT_SETTING_BIT(i)))
            continue;
        if (unsuited & MT_SETTING_BIT(i) || !fits_the_rest(i, &job->options))
            values[i] = found->values[i];
        else if (!job->options.role && mt_depends_on_role((mt_setting)i, &job->options))
            waiting =
                mt_text(call, "%s%s%s", waiting ? waiting : "", waiting ? "," : "", name_of(i));
    }
    values[MT_SET_WHERE_SUITED] = waiting;
    /* What a model says of a texture is for the role that it gave, not for one that replaced it. */
    mt_apply_job_settings(job);
    const uint64_t outdated =
        job->options.role ? mt_unsuited_settings(&job->options, UINT64_MAX) : 0;
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (outdated & MT_SETTING_BIT(i) && values[i] == found->values[i] &&
            values[MT_SET_ROLE] != found->values[MT_SET_ROLE])
            values[i] = NULL;
    mt_apply_job_settings(job);
    return mt_ok(call);
}

bool mt_config_skips(mt_config *config, const char *name) {
    mt_settings settings = {0};
    lay_over(&settings, &config->everywhere);
    const size_t count = mt_match_globs(&config->globs, name);
    for (size_t i = 0; i < count; i++)
        lay_over(&settings, &config->sections[config->globs.found[i]].settings);
    /* With `skip = yes` at the top and `skip = no` for some images, their models must be read. */
    return settings.values[MT_SET_SKIP] && !config->everywhere.values[MT_SET_SKIP];
}

void mt_find_sheet_images(mt_config *config, const mt_project_plan *plan) {
    for (size_t i = 0; config->sheet.is_sheet && i < plan->count; i++) {
        const mt_sheet_match match = mt_match_sheet(&config->sheet, plan->jobs[i].source);
        if (match > config->best_sheet_match)
            config->best_sheet_match = match;
    }
}

bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job) {
    const mt_settings found = job->settings;
    mt_settings everywhere = config->everywhere;
    if (config->sheet.is_sheet &&
        (!config->best_sheet_match ||
         mt_match_sheet(&config->sheet, job->source) < config->best_sheet_match))
        everywhere.values[MT_SET_ATLAS] = NULL;
    lay_over(&job->settings, &everywhere);
    mt_settings aimed = {0};
    const size_t count = mt_match_globs(&config->globs, name);
    for (size_t i = 0; i < count && mt_ok(call); i++) {
        mt_section *section = &config->sections[config->globs.found[i]];
        section->matched = true;
        lay_over(&job->settings, &section->settings);
        lay_over(&aimed, &section->settings);
        job->origin = mt_text(call, "%s%s[%s] on line %d", job->origin, *job->origin ? ", " : "",
                              section->glob, section->line);
    }
    /* A normal map that was named outright is no guess. */
    if ((aimed.values[MT_SET_NORMAL] || everywhere.values[MT_SET_NORMAL]) &&
        !aimed.values[MT_SET_CHECK_NORMAL] && !everywhere.values[MT_SET_CHECK_NORMAL])
        job->settings.values[MT_SET_CHECK_NORMAL] = NULL;
    uint64_t wide = 0;
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (everywhere.values[i] && job->settings.values[i] && !aimed.values[i])
            wide |= MT_SETTING_BIT(i);
    return mt_ok(call) && narrow_wide_settings(call, wide, &found, job);
}
