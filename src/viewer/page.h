/* Self-contained web pages, made from the files of web/ and shaders/. */
#ifndef MT_VIEWER_PAGE_H
#define MT_VIEWER_PAGE_H

#include "import/json.h"

typedef struct mt_asset {
    const char *name;
    const unsigned char *text;
} mt_asset;

/* Made by the build. A row with no name ends it. */
extern const mt_asset mt_assets[];

/* Refuses a name that a browser would not open as a page. */
bool mt_check_page_name(mt_call *call, const char *path);

/* Writes the asset `name`, with each {{file.ext}} in it replaced by that asset and {{data}} by the
 * JSON. Users' text reaches a page only through that JSON. */
bool mt_write_page(mt_output *output, const char *name, const json_t *data);

#endif
