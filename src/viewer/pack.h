/* Texels as compressed text, for web/view_unpack.js. */
#ifndef MT_VIEWER_PACK_H
#define MT_VIEWER_PACK_H

#include "import/json.h"

/* Appends strings to the array `pieces`. Each is base64 of a zlib stream, which holds a plane of
 * differences for each byte of an RGBA texel. A `texel_size` of 0 leaves the bytes as they are. */
bool mt_pack_texels(mt_call *call, const uint8_t *bytes, size_t size, size_t texel_size,
                    json_t *pieces);

/* Takes over `value`. Fails the call if either is NULL, which is how jansson runs out of memory. */
bool mt_append_to_page(mt_call *call, json_t *array, json_t *value);

#endif
