/* Folders of files. */
#ifndef MT_BASE_FOLDER_H
#define MT_BASE_FOLDER_H

#include "base/disk.h"

bool mt_is_folder(const char *path);

/* `path` as seen from `folder`, an absolute one or NULL for the current one, with no "." or ".."
 * and no final '/'. Links in it stay, but for one that a ".." steps out of. NULL on failure. */
const char *mt_absolute_path(mt_call *call, const char *folder, const char *path);

/* With a final '/'; the second also has its links resolved, if it exists. NULL stays NULL. */
const char *mt_as_folder(mt_call *call, const char *path);
const char *mt_real_folder(mt_call *call, const char *folder);

/* The folder that holds a file, with its final '/'; "" for a bare name. NULL stays NULL. */
const char *mt_folder_of(mt_call *call, const char *path);

/* The length, with its final '/', of the folder that holds the first `length` bytes of an absolute
 * path. It is 0 above the top. */
size_t mt_parent_length(const char *path, size_t length);

/* The way from one absolute folder, which ends in '/', to an absolute path. `up` is written for
 * each step up. */
const char *mt_relative_path(mt_call *call, const char *folder, const char *path, const char *up);

/* Counts the files whose names differ from this one's only in the case of their ASCII letters, and
 * if there is just one, spells the path as that. */
int mt_respell_last_part(char *path);

/* Where a part of `path`, from `first_part` on, is not there but one other differs only in the case
 * of its ASCII letters, spells it as that one. */
void mt_match_letter_case(char *path, char *first_part);

/* The folders that have been listed, for one who matches many paths. Starts with its call alone,
 * which then owns the lists, and fails if there is no memory for them. */
typedef struct mt_folder_cache {
    mt_call *call;
    struct mt_listed_folder *root;
} mt_folder_cache;

/* As mt_match_letter_case, but lists each folder only once. */
void mt_match_letter_case_cached(mt_folder_cache *cache, char *path, char *first_part);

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

/* Files, whatever they are called. Starts zeroed. */
typedef struct mt_file_set {
    mt_file_id *ids;
    size_t count;
} mt_file_set;

/* A path with no file adds nothing. mt_is_in_file_set needs the set sorted. */
bool mt_add_to_file_set(mt_call *call, mt_file_set *set, const char *path);
void mt_sort_file_set(mt_file_set *set);
bool mt_is_in_file_set(const mt_file_set *set, const char *path);

/* What lies under a folder, each as the folder, '/' and the rest. Hidden files and folders are left
 * out. Links are followed. */
typedef struct mt_tree {
    mt_paths files; /* in strcmp's order */
    mt_paths folders;
    mt_paths closed; /* folders that could not be listed */
} mt_tree;

bool mt_list_tree(mt_call *call, const char *folder, mt_tree *tree);

/* Only the files; a folder that cannot be listed fails the call. */
bool mt_list_files(mt_call *call, const char *folder, mt_paths *files);

/* Makes the folders that lead to a file. */
bool mt_make_parents(mt_call *call, const char *path);

/* Makes one folder, unless it is there. */
bool mt_make_folder(mt_call *call, const char *path);

/* Whether a shell's glob matches a path or a folder on it. '*' also crosses folders. */
bool mt_glob_matches(const char *glob, const char *path);

/* False unless just one file on disk matches. */
bool mt_identify_by_glob(const char *pattern, mt_file_id *id);

#endif
