#include "viewer/page.h"

#include "base/path.h"

#include <string.h>

static const char *find_asset(mt_call *call, const char *name, size_t length) {
    for (const mt_asset *asset = mt_assets; asset->name; asset++)
        if (strlen(asset->name) == length && memcmp(asset->name, name, length) == 0)
            return (const char *)asset->text;
    mt_record_error(call, MULTUM_ERROR_UNSUPPORTED, "this build lacks %.*s; build it again",
                    (int)length, name);
    return NULL;
}

bool mt_check_page_name(mt_call *call, const char *path) {
    call->subject = path;
    return mt_has_extension(path, ".html .htm ") ||
           MT_FAIL(call, ARGUMENT, "the output is a web page; end the name in .html");
}

/* Writes what the placeholder {{name}} stands for. */
static bool write_placeholder(mt_output *output, const char *name, size_t length,
                              const json_t *data) {
    if (length == strlen("data") && memcmp(name, "data", length) == 0)
        return mt_write_json(output, data, JSON_COMPACT | JSON_REAL_PRECISION(6));
    const char *text = find_asset(output->call, name, length);
    return text && mt_write(output, text, strlen(text));
}

bool mt_write_page(mt_output *output, const char *name, const json_t *data) {
    const char *text = find_asset(output->call, name, strlen(name));
    if (!text)
        return false;
    for (const char *mark = strstr(text, "{{"); mark; mark = strstr(text, "{{")) {
        const char *placeholder = mark + strlen("{{");
        const size_t length = strcspn(placeholder, "}");
        if (!mt_write(output, text, (size_t)(mark - text)) ||
            !write_placeholder(output, placeholder, length, data))
            return false;
        text = placeholder + length + strlen("}}");
    }
    return mt_write(output, text, strlen(text));
}
