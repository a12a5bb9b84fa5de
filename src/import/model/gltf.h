/* The document of a glTF or GLB file: its whole JSON tree, typed access to that, and its buffers.
 * Opening one reads only the JSON. The other gltf_ files make materials and meshes of it. */
#ifndef MT_IMPORT_MODEL_GLTF_H
#define MT_IMPORT_MODEL_GLTF_H

#include "base/folder.h"
#include "base/input.h"
#include "import/json.h"

/* A range of a file, or bytes in memory. */
typedef struct mt_gltf_bytes {
    const char *file; /* NULL if they came from a data URI */
    uint64_t offset, size;
    const uint8_t *data; /* NULL until they are loaded */
} mt_gltf_bytes;

typedef struct mt_gltf {
    const char *path;
    json_t *json;
    mt_gltf_bytes chunk;    /* a GLB's binary chunk, if it has one */
    mt_gltf_bytes *buffers; /* each is zeroed until it is first needed */
    const char **damage;    /* for each buffer: the error that finding it gave, if any */
    mt_folder_cache *folders;
} mt_gltf;

bool mt_is_gltf(const char *path);

/* The call owns all but the JSON tree, so mt_close_gltf must follow if this succeeds. */
bool mt_open_gltf(mt_call *call, const char *path, mt_gltf *gltf);
void mt_close_gltf(mt_gltf *gltf);

/* ---- Typed access ---- */

/* An object of the document, with its place for messages. The functions below take one whose `json`
 * is NULL for an object with no members. A member of the wrong type fails the call, and they then
 * return their default. */
typedef struct mt_gltf_object {
    mt_call *call;
    const mt_gltf *gltf;
    const json_t *json;
    const char *list; /* the top-level list that it lies in, such as "meshes"; NULL for the root */
    size_t index;     /* in that list */
    const char *member; /* of that item, if messages are to name it */
} mt_gltf_object;

mt_gltf_object mt_gltf_root(mt_call *call, const mt_gltf *gltf);

/* Of a top-level list. `from` may be any object. */
size_t mt_gltf_count(mt_gltf_object from, const char *list);
mt_gltf_object mt_gltf_item(mt_gltf_object from, const char *list, size_t index);

mt_gltf_object mt_gltf_child(mt_gltf_object object, const char *key);
mt_gltf_object mt_gltf_extension(mt_gltf_object object, const char *name);

/* Of a member that is an array. */
size_t mt_gltf_length(mt_gltf_object object, const char *key);
mt_gltf_object mt_gltf_element(mt_gltf_object object, const char *key, size_t index);

/* The item of a top-level list that a member gives the index of. The second refuses an object
 * without the member, and the third follows one element of an array of indices. */
mt_gltf_object mt_gltf_follow(mt_gltf_object object, const char *key, const char *list);
mt_gltf_object mt_gltf_require(mt_gltf_object object, const char *key, const char *list);
mt_gltf_object mt_gltf_follow_element(mt_gltf_object object, const char *key, size_t index,
                                      const char *list);

/* As the default of a whole number that must be there. */
#define MT_GLTF_REQUIRED UINT64_MAX

/* From 0 to 2^53, which may be spelt as 2.0 or 2e0. */
uint64_t mt_gltf_whole(mt_gltf_object object, const char *key, uint64_t absent);
double mt_gltf_number(mt_gltf_object object, const char *key, double absent);
bool mt_gltf_flag(mt_gltf_object object, const char *key, bool absent);
const char *mt_gltf_text(mt_gltf_object object, const char *key, const char *absent);

/* Leaves `values` as they are, and returns false, if the member is absent. */
bool mt_gltf_numbers(mt_gltf_object object, const char *key, size_t count, double *values);

/* Fails the call with the object's place, the cause and what to do. Returns false. */
__attribute__((format(printf, 2, 3))) bool mt_gltf_refuse(mt_gltf_object object, const char *format,
                                                          ...);

/* ---- Buffers and images ---- */

/* Where the range lies that a buffer view, or an object with the same members, gives. The first
 * reads no file. The second loads the whole buffer, once. */
bool mt_locate_gltf_range(mt_gltf_object view, mt_gltf_bytes *range);
bool mt_load_gltf_range(mt_gltf_object view, mt_gltf_bytes *range);

/* An image's own file, or "MODEL#INDEX" for one that is embedded. NULL on failure. */
const char *mt_gltf_image_path(mt_gltf_object image);

/* Where a path of that second kind has its '#'; otherwise NULL. */
const char *mt_embedded_mark(const char *path);

/* The bytes of an embedded image, in the two ways of a range. */
bool mt_locate_gltf_image(mt_gltf_object image, mt_gltf_bytes *bytes);
bool mt_load_gltf_image(mt_gltf_object image, mt_gltf_bytes *bytes);

/* The same by its path, into memory that the call owns. It parses the model, so it is for one image
 * alone. */
bool mt_read_embedded_image(mt_call *call, const char *path, multum_source *image);

/* Adds the other files that hold a model's meshes and embedded images. */
bool mt_add_gltf_buffers(mt_gltf_object root, mt_paths *files);

#endif
