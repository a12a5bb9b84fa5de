#include "base/folder.h"

#include "base/ascii.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

bool mt_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Takes `path`, which has `length` bytes and room for PATH_MAX, one step up as the system would:
 * out of the folder that a link leads to, not back to where the link is. Returns the new length. */
static size_t step_up(char *path, size_t length) {
    char target[PATH_MAX];
    struct stat status;
    path[length] = '\0';
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target))
        memcpy(path, target, strlen(target) + 1);
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* Adds each part of `parts` to `path`, without a final '/'. False if it would not fit. */
static bool append_parts(char path[PATH_MAX], size_t *length, const char *parts) {
    for (const char *at = parts + strspn(parts, "/"); *at; at += strspn(at, "/")) {
        const size_t size = strcspn(at, "/");
        if (size == 2 && at[0] == '.' && at[1] == '.') {
            *length = step_up(path, *length);
        } else if (size > 1 || at[0] != '.') {
            if (*length + size + 2 > PATH_MAX)
                return false;
            path[(*length)++] = '/';
            memcpy(path + *length, at, size);
            *length += size;
        }
        at += size;
    }
    return true;
}

const char *mt_absolute_path(mt_call *call, const char *folder, const char *path) {
    char current[PATH_MAX];
    const char *start = path[0] == '/' ? "" : folder ? folder : getcwd(current, sizeof current);
    if (!start) {
        mt_fail_system(call, errno, "find the current folder", "give absolute paths");
        return NULL;
    }
    char whole[PATH_MAX];
    size_t length = 0;
    /* One that is too long is left for whoever opens it to report. */
    if (!append_parts(whole, &length, start) || !append_parts(whole, &length, path))
        return mt_text(call, "%s/%s", start, path);
    return mt_text(call, "/%.*s", length ? (int)length - 1 : 0, whole + 1);
}

const char *mt_as_folder(mt_call *call, const char *path) {
    return path ? mt_text(call, "%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/") : NULL;
}

const char *mt_real_folder(mt_call *call, const char *folder) {
    char real[PATH_MAX];
    return folder && realpath(folder, real) ? mt_as_folder(call, real) : folder;
}

const char *mt_folder_of(mt_call *call, const char *path) {
    return path ? mt_text(call, "%.*s", (int)(mt_file_name(path) - path), path) : NULL;
}

size_t mt_parent_length(const char *path, size_t length) {
    if (length)
        length--;
    while (length && path[length - 1] != '/')
        length--;
    return length;
}

const char *mt_relative_path(mt_call *call, const char *folder, const char *path, const char *up) {
    size_t shared = strlen(folder);
    const char *steps = "";
    while (steps && strncmp(path, folder, shared) != 0) {
        shared = mt_parent_length(folder, shared);
        steps = mt_text(call, "%s%s/", steps, up);
    }
    return steps ? mt_text(call, "%s%s", steps, path + shared) : NULL;
}

int mt_respell_last_part(char *path) {
    char *name = path + (mt_file_name(path) - path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    DIR *entries = opendir(folder);
    if (!entries)
        return 0;
    char found[sizeof((struct dirent *)0)->d_name];
    int matches = 0;
    for (const struct dirent *entry = readdir(entries); entry; entry = readdir(entries)) {
        if (mt_same_folded(entry->d_name, name)) {
            snprintf(found, sizeof found, "%s", entry->d_name);
            matches++;
        }
    }
    closedir(entries);
    if (matches == 1)
        memcpy(name, found, strlen(found) + 1);
    return matches;
}

/* A node of a binary tree in which each bit of a path's hash chooses the next branch. */
typedef struct mt_listed_folder {
    struct mt_listed_folder *branches[2];
    const char *path;
    mt_paths names; /* sorted without regard to case */
} listed_folder;

static int by_folded_name(const void *a, const void *b) {
    return mt_compare_folded(*(const char *const *)a, *(const char *const *)b, SIZE_MAX);
}

/* A folder that cannot be listed has no names. */
static void list_names(mt_call *call, const char *folder, mt_paths *names) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    const struct dirent *entry = readdir(entries);
    while (entry && mt_add_path(call, names, mt_text(call, "%s", entry->d_name)))
        entry = readdir(entries);
    closedir(entries);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_folded_name);
}

/* NULL on failure. */
static const mt_paths *cached_names(mt_folder_cache *cache, const char *folder) {
    listed_folder **link = &cache->root;
    for (uint64_t hash = XXH3_64bits(folder, strlen(folder)); *link; hash >>= 1) {
        if (strcmp((*link)->path, folder) == 0)
            return &(*link)->names;
        link = &(*link)->branches[hash & 1];
    }
    listed_folder *added = mt_allocate(cache->call, sizeof *added);
    const char *path = mt_text(cache->call, "%s", folder);
    if (!added || !path)
        return NULL;
    *added = (listed_folder){.path = path};
    list_names(cache->call, folder, &added->names);
    *link = added;
    return &added->names;
}

/* Whether just one name fits the last part, which is then spelt as that. */
static bool respell(mt_folder_cache *cache, char *path) {
    if (!cache)
        return mt_respell_last_part(path) == 1;
    char *name = path + (mt_file_name(path) - path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    const mt_paths *names = cached_names(cache, folder);
    if (!names || !names->count)
        return false;
    const char **found = bsearch(&name, names->items, names->count, sizeof name, by_folded_name);
    if (!found || (found > names->items && mt_same_folded(found[-1], name)) ||
        (found + 1 < names->items + names->count && mt_same_folded(found[1], name)))
        return false;
    memcpy(name, *found, strlen(*found) + 1);
    return true;
}

void mt_match_letter_case(char *path, char *first_part) {
    mt_match_letter_case_cached(NULL, path, first_part);
}

void mt_match_letter_case_cached(mt_folder_cache *cache, char *path, char *first_part) {
    bool going = access(path, F_OK) != 0 && errno == ENOENT;
    for (char *part = first_part + strspn(first_part, "/"); going && *part;) {
        char *end = part + strcspn(part, "/");
        const char after = *end;
        *end = '\0';
        going = access(path, F_OK) == 0 || respell(cache, path);
        *end = after;
        part = end + strspn(end, "/");
    }
}

bool mt_add_path(mt_call *call, mt_paths *paths, const char *path) {
    if (!path || !MT_MAKE_ROOM(call, paths->items, paths->count))
        return false;
    paths->items[paths->count++] = path;
    return true;
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void mt_sort_paths(mt_paths *paths) {
    if (!paths->count)
        return;
    qsort(paths->items, paths->count, sizeof *paths->items, by_path);
    size_t kept = 1;
    for (size_t i = 1; i < paths->count; i++)
        if (strcmp(paths->items[i], paths->items[kept - 1]) != 0)
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
}

bool mt_has_path(const mt_paths *paths, const char *path) {
    return paths->count && bsearch(&path, paths->items, paths->count, sizeof path, by_path);
}

bool mt_add_to_file_set(mt_call *call, mt_file_set *set, const char *path) {
    mt_file_id id;
    if (!mt_identify_file(path, &id))
        return true;
    if (!MT_MAKE_ROOM(call, set->ids, set->count))
        return false;
    set->ids[set->count++] = id;
    return true;
}

void mt_sort_file_set(mt_file_set *set) {
    if (set->count)
        qsort(set->ids, set->count, sizeof *set->ids, mt_compare_file_ids);
}

bool mt_is_in_file_set(const mt_file_set *set, const char *path) {
    mt_file_id id;
    return set->count && mt_identify_file(path, &id) &&
           bsearch(&id, set->ids, set->count, sizeof id, mt_compare_file_ids);
}

/* The folders that the walk is inside, so that a link back into one ends it. */
typedef struct ancestor {
    mt_file_id id;
    const struct ancestor *parent;
} ancestor;

static bool walk(mt_call *call, const char *folder, const ancestor *parent, mt_tree *tree) {
    ancestor self = {.parent = parent};
    mt_identify_file(folder, &self.id);
    for (const ancestor *a = parent; a; a = a->parent)
        if (mt_compare_file_ids(&a->id, &self.id) == 0)
            return true;
    DIR *entries = opendir(folder);
    if (!entries)
        return mt_add_path(call, &tree->closed, folder);
    mt_add_path(call, &tree->folders, folder);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry = readdir(entries); entry && mt_advance(call, 0);
         entry = readdir(entries)) {
        if (entry->d_name[0] == '.')
            continue;
        const char *path = mt_text(call, "%s%s%s", folder, slash, entry->d_name);
        if (path && entry->d_type != DT_REG && mt_is_folder(path))
            walk(call, path, &self, tree);
        else
            mt_add_path(call, &tree->files, path);
    }
    closedir(entries);
    return mt_ok(call);
}

bool mt_list_tree(mt_call *call, const char *folder, mt_tree *tree) {
    *tree = (mt_tree){0};
    const bool done = walk(call, folder, NULL, tree);
    mt_sort_paths(&tree->files);
    return done;
}

bool mt_list_files(mt_call *call, const char *folder, mt_paths *files) {
    mt_tree tree;
    if (!mt_list_tree(call, folder, &tree))
        return false;
    *files = tree.files;
    if (!tree.closed.count)
        return true;
    call->subject = tree.closed.items[0];
    return MT_FAIL(call, IO, "cannot list it; check that it is a folder and may be read");
}

bool mt_make_parents(mt_call *call, const char *path) {
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0777) != 0 && !mt_is_folder(folder)) {
            call->subject = path;
            return mt_fail_system(call, errno, "make its folder",
                                  "check that no file has that name, and that it may be written");
        }
    }
    return true;
}

bool mt_make_folder(mt_call *call, const char *path) {
    call->subject = path;
    return mt_is_folder(path) || mkdir(path, 0777) == 0 ||
           mt_fail_system(call, errno, "make the folder",
                          "check that its parent exists and may be written to");
}

bool mt_glob_matches(const char *glob, const char *path) {
    return fnmatch(glob, path, FNM_LEADING_DIR) == 0;
}

bool mt_identify_by_glob(const char *pattern, mt_file_id *id) {
    glob_t found;
    if (glob(pattern, GLOB_NOESCAPE, NULL, &found) != 0)
        return false;
    const bool is_found = found.gl_pathc == 1 && mt_identify_file(found.gl_pathv[0], id);
    globfree(&found);
    return is_found;
}
