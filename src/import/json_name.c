#include "import/json_name.h"

#include "base/ascii.h"
#include "base/list.h"

#include <stdlib.h>
#include <string.h>

unsigned mt_escaped_byte(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] != 0xEE || (at[1] & 0xFE) != 0xBE || (at[2] & 0xC0) != 0x80)
        return 0;
    return (at[1] & 3U) << 6 | (at[2] & 0x3FU);
}

static bool has_escaped_byte(const char *text) {
    while (*text && !mt_escaped_byte(text))
        text++;
    return *text;
}

json_t *mt_json_text(const char *text) {
    json_t *value = has_escaped_byte(text) ? NULL : json_string(text);
    if (value)
        return value;
    char *spelt = malloc(MT_ESCAPED_BYTE_SIZE * strlen(text) + 1);
    if (!spelt)
        return NULL;
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < 0x80) {
            spelt[length++] = (char)*at;
            continue;
        }
        spelt[length++] = (char)0xEE;
        spelt[length++] = (char)(0xBC | *at >> 6);
        spelt[length++] = (char)(0x80 | (*at & 0x3F));
    }
    value = json_stringn(spelt, length);
    free(spelt);
    return value;
}

void mt_respell_surrogates(char *json, size_t size) {
    enum { ESCAPE_SIZE = 6 };
    for (size_t at = 0; at + ESCAPE_SIZE <= size; at++) {
        if (json[at] != '\\')
            continue;
        char *escape = &json[++at];
        const bool is_surrogate = mt_compare_folded(escape, "ud", 2) == 0;
        if (is_surrogate && mt_fold(escape[2]) == 'c') {
            escape[1] = 'e';
            escape[2] = 'f';
        } else if (is_surrogate && escape[2] >= '8') {
            at += ESCAPE_SIZE; /* the first of a pair; its second is not alone */
        }
    }
}

const char *mt_name_from_json(mt_call *call, const json_t *value) {
    char *name = json_is_string(value) ? mt_text(call, "%s", json_string_value(value)) : NULL;
    if (!name)
        return NULL;
    char *out = name;
    for (const char *at = name; *at;) {
        const unsigned byte = mt_escaped_byte(at);
        *out++ = (char)(byte ? byte : (unsigned char)*at);
        at += byte ? MT_ESCAPED_BYTE_SIZE : 1;
    }
    *out = '\0';
    return name;
}
