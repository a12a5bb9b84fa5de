#include "file/json.h"

#include "file/text.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

json_t *mt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error) {
    const size_t mark = mt_mark_size(text, size);
    return json_loadb(text + mark, size - mark, flags, error);
}

json_t *mt_json_text(const char *text) {
    json_t *value = json_string(text);
    char *mended = value ? NULL : strdup(text);
    for (char *at = mended; at && *at; at++)
        if (*at & 0x80)
            *at = '?';
    value = value ? value : json_string(mended);
    free(mended);
    return value;
}

json_t *mt_json_bytes(const void *bytes, size_t size) {
    char *text = malloc(BASE64_ENCODE_RAW_LENGTH(size) + 1);
    if (text)
        base64_encode_raw(text, size, bytes);
    json_t *value = json_stringn_nocheck(text, BASE64_ENCODE_RAW_LENGTH(size));
    free(text);
    return value;
}

bool mt_write_json(mt_output *output, const json_t *value, size_t flags) {
    char *text = json_dumps(value, flags);
    bool done = text || MT_FAIL(output->call, MEMORY, "out of memory; give it fewer textures");
    for (const char *at = text; done && *at;) {
        const size_t plain = strcspn(at, "<");
        done = mt_write(output, at, plain) && (!at[plain] || mt_write(output, "\\u003c", 6));
        at += plain + (at[plain] != 0);
    }
    free(text);
    return done;
}
