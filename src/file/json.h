/* JSON, through jansson. */
#ifndef MT_FILE_JSON_H
#define MT_FILE_JSON_H

#include "file/json_name.h"
#include "file/output.h"

#include <jansson.h>

/* As json_loadb, but passes over the byte order mark that Windows editors add. */
json_t *mt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error);

/* As a string of base64. */
json_t *mt_json_bytes(const void *bytes, size_t size);

/* With '<' escaped, so that it may stand in a page's script. A NULL value is out of memory. */
bool mt_write_json(mt_output *output, const json_t *value, size_t flags);

#endif
