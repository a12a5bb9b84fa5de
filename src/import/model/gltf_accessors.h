/* A glTF's accessors, decoded. */
#ifndef MT_IMPORT_MODEL_GLTF_ACCESSORS_H
#define MT_IMPORT_MODEL_GLTF_ACCESSORS_H

#include "import/model/gltf.h"

typedef struct mt_floats {
    const float *values; /* NULL if there are none */
    size_t count;        /* of elements */
    int components;      /* in each; a matrix is in columns */
} mt_floats;

/* Keeps what it has decoded, since primitives share accessors and views. The call owns that. */
typedef struct mt_accessor_cache {
    mt_gltf_bytes *views;
    mt_floats *accessors;
} mt_accessor_cache;

bool mt_start_accessor_cache(mt_gltf_object root, mt_accessor_cache *cache);

/* What an accessor says of its elements, whatever holds them. */
typedef struct mt_accessor_form {
    uint64_t count;
    uint64_t component_type;
    int rows, columns;
    float one; /* the integer that stands for 1; 1 unless it is normalised */
} mt_accessor_form;

bool mt_read_accessor_form(mt_gltf_object accessor, mt_accessor_form *form);

/* Of any component type. The values are NULL on failure, and for an absent accessor. */
mt_floats mt_read_accessor(const mt_accessor_cache *cache, mt_gltf_object accessor);

/* A new block of the call; NULL on failure. `largest` gets the most that their type can hold. */
uint32_t *mt_read_indices(const mt_accessor_cache *cache, mt_gltf_object accessor, size_t *count,
                          uint32_t *largest);

#endif
