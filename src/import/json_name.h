/* File names in JSON. A name is any bytes, and JSON is Unicode, so in a name that is not UTF-8 each
 * byte B past ASCII is written as the lone surrogate U+DC00 + B. That is how Python spells such
 * names, so its scripts can open them as they are. jansson refuses surrogates, and so within it the
 * private-use U+EF00 + B takes their place. */
#ifndef MT_IMPORT_JSON_NAME_H
#define MT_IMPORT_JSON_NAME_H

#include "base/call.h"

#include <jansson.h>

/* Any text, such as a file's name. mt_write_json gives it its final spelling. */
json_t *mt_json_text(const char *text);

/* The byte that the UTF-8 at `text` is the escape of; 0 if it is another character. */
unsigned mt_escaped_byte(const char *text);
enum { MT_ESCAPED_BYTE_SIZE = 3 };

/* Makes JSON with such names fit for jansson, in place. */
void mt_respell_surrogates(char *json, size_t size);

/* The name that a string so parsed holds. NULL if it is no string, and on failure. */
const char *mt_name_from_json(mt_call *call, const json_t *value);

#endif
