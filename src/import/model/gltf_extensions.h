#ifndef MT_IMPORT_MODEL_GLTF_EXTENSIONS_H
#define MT_IMPORT_MODEL_GLTF_EXTENSIONS_H

#include "import/model/gltf.h"

/* Refuses, by its name, a required extension that is unknown or that stands in the way of one of
 * `purposes`, which are MT_FOR_ bits. */
bool mt_check_required_extensions(mt_gltf_object root, unsigned purposes);

/* Whether extensionsUsed has the name. */
bool mt_uses_gltf_extension(mt_gltf_object root, const char *name);

#endif
