/* Draco's mesh decoder, which has only a C++ interface. Nothing here throws. */
#ifndef MT_IMPORT_MODEL_DRACO_BRIDGE_H
#define MT_IMPORT_MODEL_DRACO_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mt_draco_mesh mt_draco_mesh;

/* NULL on failure, with the library's words in `error`. */
mt_draco_mesh *mt_decode_draco(const uint8_t *data, size_t size, char *error, size_t error_size);
void mt_free_draco(mt_draco_mesh *mesh);

size_t mt_draco_vertex_count(const mt_draco_mesh *mesh);
size_t mt_draco_triangle_count(const mt_draco_mesh *mesh);

/* Three for each triangle. */
void mt_draco_indices(const mt_draco_mesh *mesh, uint32_t *indices);

/* Gives `components` values for each vertex, with integers divided by `one`. False if the mesh has
 * no attribute of that ID and size. */
bool mt_draco_attribute(mt_draco_mesh *mesh, uint32_t id, int components, float one, float *values);

#ifdef __cplusplus
}
#endif
#endif
