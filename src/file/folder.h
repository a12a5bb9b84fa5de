/* Folders of files. */
#ifndef MT_FILE_FOLDER_H
#define MT_FILE_FOLDER_H

#include "base/call.h"

bool mt_is_folder(const char *path);

bool mt_is_empty_file(const char *path);

/* `path` as seen from `folder`, an absolute one or NULL for the current one, with no "." or ".."
 * and no final '/'. Links in it stay. NULL on failure. */
const char *mt_absolute_path(mt_call *call, const char *folder, const char *path);

/* Where a part of `path`, from `first_part` on, is not there but one other differs only in the case
 * of its ASCII letters, spells it as that one. */
void mt_match_letter_case(char *path, char *first_part);

/* Paths that the call owns. */
typedef struct mt_paths {
    const char **items;
    size_t count;
} mt_paths;

/* False on failure, and so for a NULL path. */
bool mt_add_path(mt_call *call, mt_paths *paths, const char *path);

/* Also drops those that repeat. mt_has_path needs them sorted. */
void mt_sort_paths(mt_paths *paths);
bool mt_has_path(const mt_paths *paths, const char *path);

/* The files under a folder, each as the folder, '/' and the rest, in strcmp's order. Hidden files
 * and folders are left out, and so is the folder `skipped`, which may be NULL. Links are followed.
 */
bool mt_list_files(mt_call *call, const char *folder, const char *skipped, mt_paths *files);

/* The same, and adds the folders that it looked in to `folders`. */
bool mt_list_tree(mt_call *call, const char *folder, const char *skipped, mt_paths *files,
                  mt_paths *folders);

/* Makes the folders that lead to a file. */
bool mt_make_parents(mt_call *call, const char *path);

#endif
