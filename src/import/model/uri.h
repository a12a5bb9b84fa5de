/* The names by which a model refers to its other files. */
#ifndef MT_IMPORT_MODEL_URI_H
#define MT_IMPORT_MODEL_URI_H

#include "base/folder.h"

/* The file that `name` leads to from the folder of the file `beside`. Names from Windows have
 * backslashes, and may be in another letter case. NULL on failure. */
char *mt_resolve_file_name(mt_call *call, mt_folder_cache *folders, const char *beside,
                           const char *name);

/* The same for a URI, which is refused unless it is relative or a file URI. */
char *mt_resolve_uri(mt_call *call, mt_folder_cache *folders, const char *beside, const char *uri);

bool mt_is_data_uri(const char *uri);

/* The call owns the bytes. NULL on failure. */
uint8_t *mt_decode_data_uri(mt_call *call, const char *uri, uint64_t *size);

#endif
