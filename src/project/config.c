#include "project/config.h"

#include "bake/options.h"
#include "base/ascii.h"
#include "base/list.h"
#include "base/maths.h"
#include "file/input.h"
#include "file/path.h"
#include "file/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>
#include <stdio.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 20, NAME_SIZE = 32 };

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

/* Checks a value and keeps a copy: "" for a flag that is on, and "none" for what is turned off.
 * Paths are from `folder`. */
static bool take_setting(mt_call *call, mt_parser p, int setting, const char *value,
                         const char *folder, mt_settings *settings) {
    static const char *const containers[] = {"ktx2", "dds", "ktx", NULL};
    const bool is_flag = setting == MT_SET_SKIP ||
                         (setting < MT_SETTING_COUNT && !mt_setting_forms[setting].has_value);
    const bool is_path = setting == MT_SET_NORMAL || setting == MT_SET_ATLAS;
    const char **kept = &settings->values[setting];
    bool on = !mt_same_folded(value, "none");
    int index;
    if (setting == MT_SET_CONTAINER)
        return mt_parse_choice(p, value, containers, &index) && (*kept = containers[index]);
    if (is_flag ? !mt_parse_flag(p, value, &on)
                : on && !mt_apply_setting(p, (mt_setting)setting, value, &(multum_bake_options){0}))
        return false;
    *kept = !on       ? "none"
            : is_flag ? ""
            : is_path ? mt_absolute_path(call, folder, value)
                      : mt_text(call, "%s", value);
    return *kept;
}

typedef struct reading {
    mt_call *call;
    mt_config *config;
    const char *folder, *at, *end;
    int line;
} reading;

static bool add_section(reading *r, const char *start, const char *end) {
    mt_config *config = r->config;
    while (end > start && *end != ']')
        end--;
    if (end == start)
        return MT_FAIL(r->call, ARGUMENT, "line %d: the section has no ']'; write it as [GLOB]",
                       r->line);
    start += 1 + strspn(start + 1, " \t");
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    char *glob = mt_text(r->call, "%.*s", (int)(end - start), start);
    if (!glob || !MT_MAKE_ROOM(r->call, config->sections, config->count))
        return false;
    for (char *slash; (slash = strchr(glob, '\\'));)
        *slash = '/';
    config->sections[config->count++] = (mt_section){glob, r->line};
    return true;
}

/* Hands inih a line. Sections are taken here, since it would cut a glob at 50 bytes or its first
 * ']'. Indents go, since it would take an indented key for more of the value above. */
static char *next_line(char *line, int size, void *stream) {
    reading *r = stream;
    if (r->at >= r->end || !mt_ok(r->call))
        return NULL;
    const char *start = r->at + strspn(r->at, " \t"), *end = start + strcspn(start, "\r\n");
    r->at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1), r->line++;
    const bool has_key = !strchr("[;#", *start);
    if (*start == '[')
        add_section(r, start, start + strcspn(start, ";#\r\n"));
    if (snprintf(line, (size_t)size, "%.*s", has_key ? (int)(end - start) : 0, start) >= size)
        mt_record_error(r->call, MULTUM_ERROR_ARGUMENT, "line %d: it is over %d bytes; shorten it",
                        r->line, size - 1);
    return line;
}

static int take_key(void *user, const char *section, const char *key, const char *text) {
    (void)section;
    reading *r = user;
    const bool quoted = (*text == '"' || *text == '\'') && strchr(text + 1, *text);
    const char *end = quoted ? strchr(text + 1, *text) : text;
    while (!quoted && *end && !(isspace((unsigned char)*end) && end[strspn(end, " \t")] == '#'))
        end++;
    const char *value = mt_text(r->call, "%.*s", (int)(end - text - quoted), text + quoted);
    bool exact;
    const int setting = nearest_setting(key, &exact);
    if (!exact)
        return MT_FAIL(r->call, ARGUMENT, "line %d: there is no key '%s'; did you mean '%s'?",
                       r->line, key, name_of(setting));
    if (value && !*value)
        return MT_FAIL(r->call, ARGUMENT, "line %d: '%s' has no value; give it one", r->line, key);
    mt_config *config = r->config;
    char problem[MULTUM_ERROR_SIZE] = "";
    return value &&
           (take_setting(r->call, (mt_parser){name_of(setting), problem}, setting, value, r->folder,
                         config->count ? &config->sections[config->count - 1].settings
                                       : &config->everywhere) ||
            MT_FAIL(r->call, ARGUMENT, "line %d: %s", r->line, problem));
}

static bool read_file(mt_call *call, mt_config *config) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){config->path}, &input))
        return false;
    const char *bytes =
        input.size <= LARGEST_FILE ? (const char *)mt_view(&input, 0, input.size) : NULL;
    mt_close_input(&input);
    if (!bytes)
        return MT_FAIL(call, LIMIT, "is over 1 MiB; is it the right file?");
    if (memchr(bytes, 0, input.size))
        return MT_FAIL(call, ARGUMENT, "is not UTF-8 text; save it as UTF-8");
    const char *text = mt_text(call, "%.*s", (int)input.size, bytes),
               *folder = mt_text(call, "%.*s", (int)(mt_file_name(config->path) - config->path),
                                 config->path);
    if (!text || !folder)
        return false;
    reading r = {call, config, folder, text + mt_mark_size(text, input.size), text + input.size};
    const int bad_line = ini_parse_stream(next_line, &r, take_key, &r);
    return mt_ok(call) &&
           (!bad_line || MT_FAIL(call, ARGUMENT,
                                 "line %d: write it as KEY = VALUE, such as flip = yes", bad_line));
}

bool mt_read_config(mt_call *call, const multum_project *project, const char *root,
                    mt_config *config) {
    *config = (mt_config){mt_absolute_path(call, project->config ? NULL : root,
                                           project->config ? project->config : "multum.ini")};
    if (!config->path)
        return false;
    if (!project->config && access(config->path, F_OK) != 0)
        config->path = NULL;
    if (config->path && !mt_is_empty_file(config->path) && !read_file(call, config))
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
        if (!take_setting(call, (mt_parser){flag, problem}, setting, s->value ? s->value : "", NULL,
                          &config->everywhere))
            return MT_FAIL(call, ARGUMENT, "%s", problem);
    }
    return true;
}

static char *fold(char *text) {
    for (char *c = text; c && *c; c++)
        *c = mt_fold(*c);
    return text;
}

/* As in a .gitignore, but that '*' also crosses folders and letter case does not count. `name` is
 * folded. */
static bool matches(const char *glob, const char *name) {
    char pattern[1024];
    const bool rooted = glob[0] == '/' || strncmp(glob, "./", 2) == 0;
    const int length =
        snprintf(pattern, sizeof pattern, "%s", rooted ? strchr(glob, '/') + 1 : glob);
    if (length > 0 && length < (int)sizeof pattern && pattern[length - 1] == '/')
        pattern[length - 1] = '\0';
    const bool anywhere = (!rooted && !strchr(pattern, '/')) || strncmp(pattern, "**/", 3) == 0;
    for (char *any_depth = fold(pattern); any_depth;) {
        for (const char *at = name; at;
             at = anywhere && strchr(at, '/') ? strchr(at, '/') + 1 : NULL)
            if (fnmatch(pattern, at, FNM_LEADING_DIR) == 0)
                return true;
        /* A double star may also stand for no folder. */
        if ((any_depth = strstr(pattern, "**/")))
            memmove(any_depth, any_depth + 3, strlen(any_depth + 3) + 1);
    }
    return false;
}

static void lay_over(mt_settings *settings, const mt_settings *over) {
    for (int i = 0; i < MT_PROJECT_SETTINGS; i++)
        if (over->values[i])
            settings->values[i] = strcmp(over->values[i], "none") ? over->values[i] : NULL;
}

/* Whether a setting that was not aimed at this texture applies to it. */
static bool suits(int setting, const multum_bake_options *o) {
    const multum_role role = o->role;
    const bool is_numbers =
        role == MULTUM_ROLE_DATA || role == MULTUM_ROLE_ROUGHNESS || role == MULTUM_ROLE_ORM;
    bool tested = role == MULTUM_ROLE_CUTOUT, rough = is_numbers && role != MULTUM_ROLE_DATA;
    for (int c = 0; c < 4 && is_numbers; c++)
        tested |= o->channels[c] == MULTUM_MEANING_COVERAGE,
            rough |=
            o->channels[c] == MULTUM_MEANING_ROUGHNESS || o->channels[c] == MULTUM_MEANING_GLOSS;
    switch (setting) {
    case MT_SET_CUTOFF: return !role || tested;
    case MT_SET_NORMAL: return !role || rough;
    case MT_SET_CHANNELS: return !role || is_numbers;
    case MT_SET_FLIP_GREEN:
    case MT_SET_OBJECT_SPACE:
    case MT_SET_STORE_LENGTH: return !role || role == MULTUM_ROLE_NORMAL;
    case MT_SET_PREMULTIPLY:
        return (!role || role == MULTUM_ROLE_COLOR || role == MULTUM_ROLE_HDR) &&
               o->alpha != MULTUM_ALPHA_DATA;
    case MT_SET_ALPHA: return role != MULTUM_ROLE_CUTOUT || o->alpha != MULTUM_ALPHA_DATA;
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

bool mt_configure_job(mt_call *call, mt_config *config, const char *name, mt_job *job) {
    mt_settings aimed = {0};
    if (!(name = fold(mt_text(call, "%s", name))))
        return false;
    lay_over(&job->settings, &config->everywhere);
    for (mt_section *s = config->sections; s && s < config->sections + config->count; s++) {
        if (!matches(s->glob, name))
            continue;
        s->matched = true;
        lay_over(&job->settings, &s->settings), lay_over(&aimed, &s->settings);
        if (!(job->origin = mt_text(call, "%s%s[%s] on line %d", job->origin,
                                    *job->origin ? ", " : "", s->glob, s->line)))
            return false;
    }
    /* A normal map that was named outright is no guess. */
    if ((aimed.values[MT_SET_NORMAL] || config->everywhere.values[MT_SET_NORMAL]) &&
        !aimed.values[MT_SET_CHECK_NORMAL])
        job->settings.values[MT_SET_CHECK_NORMAL] = NULL;
    mt_apply_job_settings(job);
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (!aimed.values[i] && !suits(i, &job->options))
            job->settings.values[i] = NULL;
    mt_apply_job_settings(job);
    return true;
}
