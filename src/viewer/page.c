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

bool mt_write_page(mt_output *output, const char *name, const json_t *data) {
    const char *text = find_asset(output->call, name, strlen(name));
    for (const char *mark; text && (mark = strstr(text, "{{"));) {
        const size_t length = strcspn(mark + 2, "}");
        const bool is_data = strncmp(mark, "{{data}}", 8) == 0;
        const char *part = is_data ? "" : find_asset(output->call, mark + 2, length);
        if (!part || !mt_write(output, text, (size_t)(mark - text)) ||
            !(is_data ? mt_write_json(output, data, JSON_COMPACT | JSON_REAL_PRECISION(6))
                      : mt_write(output, part, strlen(part))))
            return false;
        text = mark + length + 4;
    }
    return text && mt_write(output, text, strlen(text));
}
