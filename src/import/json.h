/* JSON, through jansson. */
#ifndef MT_IMPORT_JSON_H
#define MT_IMPORT_JSON_H

#include "base/output.h"
#include "import/json_name.h"

#include <jansson.h>

/* As json_loadb, but takes any valid JSON, and passes over the byte order mark that Windows editors
 * add. Strings may hold U+0000. A value that jansson cannot hold, such as 1e999, becomes a string
 * of U+0000, "json:" and the value's text. */
json_t *mt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error);

/* Also of a number that is held as such a string. NaN for what is no number. */
double mt_json_number(const json_t *value);

/* These two take over `value`. If memory runs out, here or in making `value`, they release the
 * object or array and leave NULL in its place, so that only the end result needs a check. */
void mt_json_set(json_t **object, const char *key, json_t *value);
void mt_json_append(json_t **array, json_t *value);

/* As a string of base64. */
json_t *mt_json_bytes(const void *bytes, size_t size);

/* With '<' escaped, so that it may stand in a page's script. A NULL value is out of memory. */
bool mt_write_json(mt_output *output, const json_t *value, size_t flags);

#endif
