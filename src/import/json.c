#include "import/json.h"

#include "import/base64.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void mt_json_set(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

void mt_json_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

json_t *mt_json_bytes(const void *bytes, size_t size) {
    char *text = malloc(mt_base64_length(size) + 1);
    if (text)
        mt_encode_base64(bytes, size, text);
    json_t *value = json_stringn_nocheck(text, mt_base64_length(size));
    free(text);
    return value;
}

bool mt_write_json(mt_output *output, const json_t *value, size_t flags) {
    char *text = json_dumps(value, flags);
    bool done = text || MT_FAIL(output->call, MEMORY, "out of memory; give it fewer textures");
    for (const char *at = text; done && *at;) {
        /* The UTF-8 of every escaped byte starts with 0xEE. */
        const size_t plain = strcspn(at, "<\xEE");
        done = mt_write(output, at, plain);
        at += plain;
        if (!done || !*at)
            break;
        const unsigned byte = mt_escaped_byte(at);
        char escape[16];
        snprintf(escape, sizeof escape, "\\u%04x", byte ? 0xDC00 + byte : '<');
        const bool is_escaped = byte || *at == '<';
        done = is_escaped ? mt_write(output, escape, strlen(escape)) : mt_write(output, at, 1);
        at += byte ? MT_ESCAPED_BYTE_SIZE : 1;
    }
    free(text);
    return done;
}
