/* The report's pictures of one texture. Each has the baked texture above and the reference below.
 */
#ifndef MT_AUDIT_PICTURES_H
#define MT_AUDIT_PICTURES_H

#include "audit/workspace.h"

#include <jansson.h>

/* Makes {"floor", "strip"}: WebP files of at most 24 KiB each, in base64. */
bool mt_draw_pictures(mt_workspace *workspaces, int workers, json_t **pictures);

#endif
