/* Reading the manifest that a project's bake leaves. docs/projects.md has its keys. */
#ifndef MT_FILE_MANIFEST_H
#define MT_FILE_MANIFEST_H

#include "file/json.h"

/* Its list of textures, each with a source. Release it with json_decref. NULL on failure. */
json_t *mt_read_manifest(mt_call *call, const char *path);

#endif
