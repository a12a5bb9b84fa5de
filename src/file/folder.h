/* Folders of files. */
#ifndef MT_FILE_FOLDER_H
#define MT_FILE_FOLDER_H

#include "base/call.h"

bool mt_is_folder(const char *path);

/* Paths that the call owns. */
typedef struct mt_paths {
    const char **items;
    size_t count;
} mt_paths;

/* The files under a folder, each as the folder, '/' and the rest, in strcmp's order. Hidden files
 * and folders are left out, and so is the folder `skipped`, which may be NULL. Links are followed.
 */
bool mt_list_files(mt_call *call, const char *folder, const char *skipped, mt_paths *files);

/* Makes the folders that lead to a file. */
bool mt_make_parents(mt_call *call, const char *path);

#endif
