/* JSON out, through jansson. */
#ifndef MT_FILE_JSON_H
#define MT_FILE_JSON_H

#include "file/output.h"

#include <jansson.h>

/* Any text, such as a file's name. In one that is not UTF-8, bytes past ASCII become '?'. */
json_t *mt_json_text(const char *text);

/* As a string of base64. */
json_t *mt_json_bytes(const void *bytes, size_t size);

/* With '<' escaped, so that it may stand in a page's script. A NULL value is out of memory. */
bool mt_write_json(mt_output *output, const json_t *value, size_t flags);

#endif
