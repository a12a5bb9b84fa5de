/* Reading the manifest that a project's bake leaves. docs/projects.md has its keys. */
#ifndef MT_FILE_MANIFEST_H
#define MT_FILE_MANIFEST_H

#include "file/json.h"

/* Each of its textures has a source. Names in it are for mt_name_from_json. Release it with
 * json_decref. NULL on failure, with MULTUM_ERROR_UNSUPPORTED if it is of a later version. */
json_t *mt_read_manifest_document(mt_call *call, const char *path);

/* Only its list of textures, with names as they are on disk. */
json_t *mt_read_manifest(mt_call *call, const char *path);

#endif
