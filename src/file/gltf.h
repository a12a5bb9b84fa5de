/* The images of a glTF or GLB file, and how its materials use them. Only its JSON is read, so the
 * size of its meshes does not matter. */
#ifndef MT_FILE_GLTF_H
#define MT_FILE_GLTF_H

#include "file/folder.h"
#include "file/input.h"

#include <jansson.h>

bool mt_is_gltf(const char *path);

/* Release it with json_decref. NULL on failure. */
json_t *mt_read_gltf(mt_call *call, const char *path);

/* The item of a top-level list that `index` names; NULL if there is none. */
const json_t *mt_gltf_item(const json_t *gltf, const char *list, const json_t *index);

/* The file that a model names: a glTF's names are URIs, and those from Windows have backslashes
 * and may be in another letter case. */
char *mt_resolve_model_name(mt_call *call, const char *model, const char *name);

/* Adds the other files that hold a model's meshes and embedded images. The second reads the model,
 * and adds none for a file of another kind. */
bool mt_add_gltf_buffers(mt_call *call, const char *model, const json_t *gltf, mt_paths *files);
bool mt_add_buffers_of(mt_call *call, const char *path, mt_paths *files);

/* An image's own file, or "MODEL#INDEX" for one that is embedded. NULL on failure. */
const char *mt_gltf_image_path(mt_call *call, const char *model, const json_t *gltf, size_t index);

/* Where a path of that second kind has its '#'; otherwise NULL. */
const char *mt_embedded_mark(const char *path);

/* The bytes of such an image, which the call owns. */
bool mt_read_embedded_image(mt_call *call, const char *path, multum_source *image);

/* glTF may spell 2 as 2.0. What is no number gives 0. */
json_int_t mt_gltf_whole(const json_t *value);

#endif
