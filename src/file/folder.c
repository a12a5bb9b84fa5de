#include "file/folder.h"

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

bool mt_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The folders that the walk is inside, so that a link back into one ends it. */
typedef struct ancestor {
    mt_file_id id;
    const struct ancestor *parent;
} ancestor;

static bool walk(mt_call *call, const char *folder, const ancestor *parent, mt_paths *files) {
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
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; mt_ok(call) && (entry = readdir(entries));) {
        const char *path =
            entry->d_name[0] == '.' ? NULL : mt_text(call, "%s%s%s", folder, slash, entry->d_name);
        if (path && mt_is_folder(path))
            walk(call, path, &self, files);
        else if (path && MT_MAKE_ROOM(call, files->items, files->count))
            files->items[files->count++] = path;
    }
    closedir(entries);
    return mt_ok(call);
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool mt_list_files(mt_call *call, const char *folder, const char *skipped, mt_paths *files) {
    ancestor barred = {0};
    *files = (mt_paths){0};
    if (!walk(call, folder, skipped && mt_identify_file(skipped, &barred.id) ? &barred : NULL,
              files))
        return false;
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, by_path);
    return true;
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
