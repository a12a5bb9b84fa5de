#include "import/model/uri.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/base64.h"

#include <stdlib.h>

char *mt_resolve_file_name(mt_call *call, mt_folder_cache *folders, const char *beside,
                           const char *name) {
    const int folder = name[0] == '/' ? 0 : (int)(mt_file_name(beside) - beside);
    char *path = mt_text(call, "%.*s%s", folder, beside, name);
    if (!path)
        return NULL;
    for (char *c = path + folder; *c; c++)
        if (*c == '\\')
            *c = '/';
    mt_match_letter_case_cached(folders, path, path + folder);
    return path;
}

static bool is_hex_digit(char c) {
    return c && strchr("0123456789abcdefABCDEF", c);
}

/* Decodes each %XX in place, and returns the new length. */
static size_t unescape(char *text) {
    char *out = text;
    for (const char *at = text; *at; out++) {
        if (at[0] == '%' && is_hex_digit(at[1]) && is_hex_digit(at[2])) {
            *out = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 3;
        } else {
            *out = *at++;
        }
    }
    *out = '\0';
    return (size_t)(out - text);
}

static char *resolve_escaped(mt_call *call, mt_folder_cache *folders, const char *beside,
                             const char *uri, size_t length) {
    char *name = mt_text(call, "%.*s", (int)length, uri);
    if (!name)
        return NULL;
    const size_t decoded = unescape(name);
    return mt_resolve_file_name(call, folders, beside, strlen(name) == decoded ? name : uri);
}

char *mt_resolve_uri(mt_call *call, mt_folder_cache *folders, const char *beside, const char *uri) {
    const size_t scheme = strcspn(uri, ":/");
    if (mt_compare_folded(uri, "file:///", strlen("file:///")) == 0) {
        uri += strlen("file://");
    } else if (scheme > 1 && strncmp(uri + scheme, "://", 3) == 0) {
        mt_record_error(call, MULTUM_ERROR_UNSUPPORTED,
                        "%.200s is not a file; download it, and name it by a relative path", uri);
        return NULL;
    }
    char *path = resolve_escaped(call, folders, beside, uri, strlen(uri));
    if (!path || !strpbrk(uri, "%?#") || mt_file_exists(path))
        return path;
    /* A query or a fragment is no part of a file's name, and some exporters escape nothing. */
    char *const others[] = {
        resolve_escaped(call, folders, beside, uri, strcspn(uri, "?#")),
        mt_resolve_file_name(call, folders, beside, uri),
    };
    for (size_t i = 0; i < 2; i++)
        if (!others[i] || (mt_file_exists(others[i]) && !mt_is_folder(others[i])))
            return others[i];
    return path;
}

bool mt_is_data_uri(const char *uri) {
    return uri && mt_compare_folded(uri, "data:", strlen("data:")) == 0;
}

uint8_t *mt_decode_data_uri(mt_call *call, const char *uri, uint64_t *size) {
    static const char base64[] = ";base64";
    const size_t header = strcspn(uri, ",");
    if (!uri[header]) {
        mt_record_error(call, MULTUM_ERROR_CORRUPT,
                        "a data URI has no comma before its data; export the model again");
        return NULL;
    }
    const bool is_base64 =
        header >= strlen(base64) &&
        mt_compare_folded(uri + header - strlen(base64), base64, strlen(base64)) == 0;
    const char *text = uri + header + 1;
    size_t length = strlen(text);
    char *unescaped = NULL;
    if (!is_base64 || strchr(text, '%')) {
        unescaped = mt_allocate(call, length + 1);
        if (!unescaped)
            return NULL;
        length = unescape(memcpy(unescaped, text, length + 1));
        text = unescaped;
    }
    *size = length;
    if (!is_base64)
        return (uint8_t *)unescaped;

    uint8_t *data = mt_allocate(call, mt_base64_capacity(length));
    size_t decoded;
    if (data && mt_decode_base64(text, length, data, &decoded)) {
        if (unescaped)
            mt_release(call, unescaped);
        *size = decoded;
        return data;
    }
    mt_record_error(call, MULTUM_ERROR_CORRUPT,
                    "its base64 data is damaged; export the model again");
    return NULL;
}
