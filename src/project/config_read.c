/* From the keys of multum.ini, and from a project's own settings, to layers of typed options. Each
 * value is checked here, so a wrong one is refused by its line before anything is baked. */
#include "project/config.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/maths.h"
#include "base/path.h"
#include "project/ini.h"

#include <stdio.h>

enum { NAME_SIZE = 32 };

const char *const mt_project_containers[] = {"ktx2", "dds", "ktx", NULL};

/* The keys that a project has beside a bake's options. */
static const mt_option project_keys[] = {
    {
        .name = "container",
        .type = &mt_choice_type,
        MT_FIELD(mt_config_layer, container),
        .set_flag = offsetof(mt_config_layer, has_container),
        .choices = mt_project_containers,
    },
    {
        .name = "skip",
        .type = &mt_flag_type,
        MT_FIELD(mt_config_layer, skip),
        .set_flag = offsetof(mt_config_layer, has_skip),
    },
};

/* A bake's options come first. */
static const mt_option *key_at(int index) {
    return index < mt_option_count ? &mt_options[index] : &project_keys[index - mt_option_count];
}

/* The Levenshtein distance. `b` is shorter than NAME_SIZE. */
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

typedef struct key_match {
    const mt_option *key;
    bool is_exact, is_bake_option;
} key_match;

/* A key may be typed as on the command line, in capitals, or with underscores or spaces. */
static key_match find_nearest_key(const char *typed) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", typed + strspn(typed, "-"));
    for (char *c = name; *c; c++)
        *c = (char)(*c == '_' || *c == ' ' ? '-' : mt_fold(*c));
    int nearest = 0;
    for (int i = 1; i < mt_option_count + (int)MT_COUNT(project_keys); i++)
        if (edit_distance(name, key_at(i)->name) < edit_distance(name, key_at(nearest)->name))
            nearest = i;
    return (key_match){
        .key = key_at(nearest),
        .is_exact = strcmp(name, key_at(nearest)->name) == 0,
        .is_bake_option = nearest < mt_option_count,
    };
}

/* If it is memory that fails, the call has the error and the parser has none. */
static bool take_value(mt_call *call, mt_parser parser, key_match match, const char *value,
                       mt_config_layer *layer) {
    const mt_option *option = match.key;
    if (!match.is_bake_option)
        return mt_parse_option(parser, option, value, layer);
    bool is_on = !mt_same_folded(value, "none");
    if (mt_option_is_flag(option) && !mt_parse_flag(parser, value, &is_on))
        return false;
    if (!is_on) {
        mt_unset(&layer->settings, mt_option_bit(option));
        layer->withdrawn |= mt_option_bit(option);
        return true;
    }
    if (mt_option_is_path(option))
        value = mt_absolute_path(call, NULL, value);
    layer->settings.given |= mt_option_bit(option);
    layer->withdrawn &= ~mt_option_bit(option);
    return value && mt_parse_option(parser, option, value, &layer->settings.options);
}

static bool take_line(mt_call *call, const mt_ini_line *line, const char *folder,
                      mt_config_layer *layer) {
    const key_match match = find_nearest_key(line->key);
    if (!match.is_exact)
        return MT_FAIL(call, ARGUMENT, "line %d: there is no key '%s'; did you mean '%s'?",
                       line->number, line->key, match.key->name);
    const char *value =
        mt_option_is_path(match.key) ? mt_ini_path(call, line, folder) : mt_ini_value(call, line);
    if (!value)
        return false;
    if (!*value)
        return MT_FAIL(call, ARGUMENT, "line %d: '%s' has no value; give it one", line->number,
                       line->key);
    char problem[MULTUM_ERROR_SIZE] = "";
    if (!take_value(call, (mt_parser){match.key->name, problem}, match, value, layer))
        return MT_FAIL(call, ARGUMENT, "line %d: %s", line->number, problem);
    return true;
}

static bool read_file(mt_call *call, const char *path, mt_config *config) {
    const char *folder = mt_folder_of(call, path);
    mt_ini ini;
    if (!folder || !mt_read_ini(call, path, &ini))
        return false;
    mt_config_layer *layer = &config->everywhere;
    for (size_t i = 0; i < ini.count; i++) {
        const mt_ini_line *line = &ini.lines[i];
        if (line->section) {
            if (!MT_MAKE_ROOM(call, config->sections, config->count) ||
                !mt_add_glob(call, &config->globs, line->section))
                return false;
            mt_section *section = &config->sections[config->count++];
            *section = (mt_section){
                .glob = line->section,
                .line = line->number,
                .layer.settings = mt_no_settings,
            };
            layer = &section->layer;
        }
        if (line->key && !take_line(call, line, folder, layer))
            return false;
    }
    return true;
}

static bool take_project_setting(mt_call *call, multum_setting setting, mt_config_layer *layer) {
    if (!mt_require(call, setting.name, "a name for each setting"))
        return false;
    const key_match match = find_nearest_key(setting.name);
    char flag[NAME_SIZE + 2];
    snprintf(flag, sizeof flag, "--%s", match.key->name);
    if (!match.is_exact)
        return MT_FAIL(call, ARGUMENT, "there is no option --%s; did you mean %s?", setting.name,
                       flag);
    char problem[MULTUM_ERROR_SIZE] = "";
    const char *value = setting.value ? setting.value : "";
    if (!take_value(call, (mt_parser){flag, problem}, match, value, layer))
        return MT_FAIL(call, ARGUMENT, "%s", problem);
    return true;
}

bool mt_read_config(mt_call *call, const multum_project *project, const char *ini,
                    mt_config *config) {
    *config = (mt_config){.everywhere.settings = mt_no_settings};
    if ((ini && !read_file(call, ini, config)) || !mt_finish_globs(call, &config->globs))
        return false;
    call->subject = NULL;
    for (size_t i = 0; project->settings && i < project->setting_count; i++)
        if (!take_project_setting(call, project->settings[i], &config->everywhere))
            return false;
    const char *atlas = config->everywhere.settings.options.atlas.file.path;
    if (atlas && mt_has_extension(atlas, ".json "))
        return mt_list_sheet_images(call, atlas, &config->sheet);
    return true;
}
