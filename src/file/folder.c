#include "file/folder.h"

#include "base/ascii.h"
#include "base/list.h"
#include "file/input.h"
#include "file/output.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool mt_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool mt_is_empty_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

const char *mt_absolute_path(mt_call *call, const char *folder, const char *path) {
    char current[PATH_MAX] = "";
    if (!folder && path[0] != '/' && !getcwd(current, sizeof current)) {
        mt_fail_system(call, errno, "find the current folder", "give absolute paths");
        return NULL;
    }
    char *whole = mt_text(call, "/%s/%s",
                          path[0] == '/' ? ""
                          : folder       ? folder
                                         : current,
                          path),
         *out = whole;
    for (const char *at = whole; at && *(at += strspn(at, "/"));) {
        const size_t length = strcspn(at, "/");
        if (length == 2 && at[0] == '.' && at[1] == '.') {
            while (out > whole && *--out != '/')
                ;
        } else if (length > 1 || at[0] != '.') {
            *out++ = '/';
            out = (char *)memmove(out, at, length) + length;
        }
        at += length;
    }
    if (whole)
        out[out == whole] = '\0';
    return whole;
}

/* `name` is the last part of `path`. */
static bool respell(const char *path, char *name) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    char found[sizeof((struct dirent *)0)->d_name];
    int matches = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (mt_same_folded(entry->d_name, name))
            matches++, snprintf(found, sizeof found, "%s", entry->d_name);
    closedir(entries);
    if (matches == 1)
        memcpy(name, found, strlen(found) + 1);
    return matches == 1;
}

void mt_match_letter_case(char *path, char *first_part) {
    bool going = access(path, F_OK) != 0 && errno == ENOENT;
    for (char *part = first_part; going && *(part += strspn(part, "/"));) {
        char *end = part + strcspn(part, "/");
        const char after = *end;
        *end = '\0';
        going = access(path, F_OK) == 0 || respell(path, part);
        *(part = end) = after;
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

/* The folders that the walk is inside, so that a link back into one ends it. */
typedef struct ancestor {
    mt_file_id id;
    const struct ancestor *parent;
} ancestor;

static bool walk(mt_call *call, const char *folder, const ancestor *parent, mt_paths *files,
                 mt_paths *folders) {
    ancestor self = {.parent = parent};
    mt_identify_file(folder, &self.id);
    for (const ancestor *a = parent; a; a = a->parent)
        if (memcmp(&a->id, &self.id, sizeof self.id) == 0)
            return true;
    DIR *entries = opendir(folder);
    if (!entries) {
        call->subject = folder;
        return mt_fail_system(call, errno, "list it", "check that it is a folder and may be read");
    }
    mt_add_path(call, folders, folder);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; mt_ok(call) && (entry = readdir(entries));) {
        const char *path =
            entry->d_name[0] == '.' ? NULL : mt_text(call, "%s%s%s", folder, slash, entry->d_name);
        if (path && mt_is_folder(path))
            walk(call, path, &self, files, folders);
        else
            mt_add_path(call, files, path);
    }
    closedir(entries);
    return mt_ok(call);
}

bool mt_list_tree(mt_call *call, const char *folder, const char *skipped, mt_paths *files,
                  mt_paths *folders) {
    ancestor barred = {0};
    *files = (mt_paths){0};
    const bool done =
        walk(call, folder, skipped && mt_identify_file(skipped, &barred.id) ? &barred : NULL, files,
             folders);
    mt_sort_paths(files);
    return done;
}

bool mt_list_files(mt_call *call, const char *folder, const char *skipped, mt_paths *files) {
    return mt_list_tree(call, folder, skipped, files, &(mt_paths){0});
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
