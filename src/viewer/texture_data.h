/* One texture as the viewer's page holds it: the `TextureData` of web/view_unpack.js. */
#ifndef MT_VIEWER_TEXTURE_DATA_H
#define MT_VIEWER_TEXTURE_DATA_H

#include "import/json.h"
#include "multum/file.h"

/* The first level that has no side over `max_size`, or else the last. */
uint32_t mt_first_shown_level(const multum_texture *shape, uint32_t max_size);

/* What the levels from `first_level` on take once decoded. */
uint64_t mt_shown_bytes(const multum_texture *shape, uint32_t first_level);

/* Reads a file, and appends it to the array `textures`. */
bool mt_add_texture_data(mt_call *call, const multum_source *source, const multum_file_info *info,
                         uint32_t max_size, json_t *textures);

#endif
