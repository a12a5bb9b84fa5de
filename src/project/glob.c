/* A glob is as in a .gitignore, but that '*' also crosses folders and letter case does not count.
 * It matches a path if it matches the path itself, a folder on it, or the model that an image is
 * embedded in. Generated settings may have a section for each file, so globs without wildcards are
 * looked up in a sorted list and only the others are tried one by one. */
#include "project/glob.h"

#include "base/ascii.h"
#include "base/folder.h"
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf.h"
#include "project/ini.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct mt_glob {
    const char *pattern; /* folded, with no '/' at either end */
    size_t length, number;
    bool at_any_depth;
} mt_glob;

static void fold(char *text) {
    for (; *text; text++)
        *text = mt_fold(*text);
}

bool mt_add_glob(mt_call *call, mt_globs *globs, const char *text) {
    const bool is_rooted = text[0] == '/' || strncmp(text, "./", 2) == 0;
    char *pattern = mt_text(call, "%s", is_rooted ? strchr(text, '/') + 1 : text);
    if (!pattern)
        return false;
    fold(pattern);
    size_t length = strlen(pattern);
    if (length && pattern[length - 1] == '/')
        pattern[--length] = '\0';
    const bool is_everything = length == 0 || strcmp(pattern, ".") == 0;
    const mt_glob glob = {.pattern = is_everything ? "*" : pattern,
                          .length = is_everything ? 1 : length,
                          .number = globs->plain_count + globs->wild_count,
                          .at_any_depth = (!is_rooted && !strchr(pattern, '/')) ||
                                          strncmp(pattern, "**/", 3) == 0};
    mt_glob **list = strpbrk(glob.pattern, "*?[") ? &globs->wild : &globs->plain;
    size_t *count = list == &globs->wild ? &globs->wild_count : &globs->plain_count;
    if (!MT_MAKE_ROOM(call, *list, *count))
        return false;
    (*list)[(*count)++] = glob;
    return true;
}

static int by_pattern(const void *first, const void *second) {
    const mt_glob *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->pattern, b->pattern, a->length);
}

bool mt_finish_globs(mt_call *call, mt_globs *globs) {
    const size_t count = globs->plain_count + globs->wild_count;
    globs->found = mt_allocate(call, count * sizeof *globs->found);
    globs->is_found = mt_allocate(call, count * sizeof *globs->is_found);
    if (!globs->found || !globs->is_found)
        return false;
    memset(globs->is_found, 0, count * sizeof *globs->is_found);
    if (globs->plain_count)
        qsort(globs->plain, globs->plain_count, sizeof *globs->plain, by_pattern);
    return true;
}

static const char *next_part(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* Also letter for letter, since names such as "Set [old]" have brackets of their own. */
static bool matches_from(const char *pattern, const char *path) {
    const size_t length = strlen(pattern);
    return mt_glob_matches(pattern, path) ||
           (strncmp(pattern, path, length) == 0 && (!path[length] || path[length] == '/'));
}

static bool matches_wild(const mt_glob *glob, const char *path) {
    char pattern[MT_LONGEST_INI_LINE + 1];
    snprintf(pattern, sizeof pattern, "%s", glob->pattern);
    for (;;) {
        for (const char *at = path; at; at = glob->at_any_depth ? next_part(at) : NULL)
            if (matches_from(pattern, at))
                return true;
        /* A double star may also stand for no folder. */
        char *stars = strstr(pattern, "**/");
        if (!stars)
            return false;
        memmove(stars, stars + 3, strlen(stars + 3) + 1);
    }
}

static void add_found(mt_globs *globs, size_t *count, size_t number) {
    if (!globs->is_found[number])
        globs->found[(*count)++] = number;
    globs->is_found[number] = true;
}

static void look_up(mt_globs *globs, size_t *count, mt_glob wanted, bool is_from_root) {
    const mt_glob *end = globs->plain + globs->plain_count;
    const mt_glob *glob =
        bsearch(&wanted, globs->plain, globs->plain_count, sizeof wanted, by_pattern);
    while (glob && glob > globs->plain && by_pattern(glob - 1, &wanted) == 0)
        glob--;
    for (; glob && glob < end && by_pattern(glob, &wanted) == 0; glob++)
        if (is_from_root || glob->at_any_depth)
            add_found(globs, count, glob->number);
}

static void match_all(mt_globs *globs, size_t *count, const char *path) {
    for (size_t i = 0; i < globs->wild_count; i++)
        if (matches_wild(&globs->wild[i], path))
            add_found(globs, count, globs->wild[i].number);
    for (const char *part = path; part && globs->plain_count; part = next_part(part)) {
        const size_t length = strcspn(part, "/");
        look_up(globs, count, (mt_glob){.pattern = part, .length = length}, false);
        look_up(globs, count, (mt_glob){.pattern = path, .length = (size_t)(part - path) + length},
                true);
    }
}

static int by_number(const void *first, const void *second) {
    const size_t a = *(const size_t *)first, b = *(const size_t *)second;
    return (a > b) - (a < b);
}

size_t mt_match_globs(mt_globs *globs, const char *path) {
    char folded[PATH_MAX];
    snprintf(folded, sizeof folded, "%s", path);
    fold(folded);
    size_t count = 0;
    match_all(globs, &count, folded);
    const char *mark = mt_embedded_mark(folded);
    if (mark) {
        folded[mark - folded] = '\0';
        match_all(globs, &count, folded);
    }
    for (size_t i = 0; i < count; i++)
        globs->is_found[globs->found[i]] = false;
    qsort(globs->found, count, sizeof *globs->found, by_number);
    return count;
}
