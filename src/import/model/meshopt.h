/* Buffer views that EXT_meshopt_compression or KHR_meshopt_compression has compressed. */
#ifndef MT_IMPORT_MODEL_MESHOPT_H
#define MT_IMPORT_MODEL_MESHOPT_H

#include "import/model/gltf.h"

/* `extension` is the view's. The call owns the result. */
bool mt_decode_meshopt(mt_gltf_object extension, mt_gltf_bytes *decoded);

#endif
