/* A line is blank, a comment, `[GLOB]`, `KEY = VALUE`, or a section with a key after it. A comment
 * starts with '#' or ';' at the start of a line or after a space, but not inside brackets or
 * quotes. Whatever does not fit is refused by its line: nothing that was typed is passed over. */
#include "project/ini.h"

#include "base/ascii.h"
#include "base/folder.h"
#include "base/input.h"
#include "base/list.h"
#include "base/text.h"

enum { LARGEST_FILE = 1 << 20 };

static const char spaces[] = " \t";

const char *mt_find_ini(mt_call *call, const char *folder) {
    char *path = mt_text(call, "%s" MT_INI_NAME, folder);
    if (!path || mt_file_exists(path))
        return path;
    const int spellings = mt_respell_last_part(path);
    if (spellings > 1) {
        call->subject = folder;
        mt_record_error(call, MULTUM_ERROR_ARGUMENT,
                        "it has " MT_INI_NAME " in several letter cases; keep one of them");
    }
    return spellings == 1 ? path : NULL;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, spaces);
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

/* Whether only spaces and a comment are left. */
static bool is_blank(const char *text) {
    return strchr("#;", *skip_spaces(text));
}

static char *copy_trimmed(mt_call *call, const char *start, const char *end) {
    while (start < end && strchr(spaces, *start))
        start++;
    while (end > start && strchr(spaces, end[-1]))
        end--;
    return mt_text(call, "%.*s", (int)(end - start), start);
}

static void turn_backslashes(char *path) {
    for (; *path; path++)
        if (*path == '\\')
            *path = '/';
}

/* A glob may have brackets of its own, as in [*_[ar].png]. NULL if they never close. */
static const char *closing_bracket(const char *text) {
    for (int depth = 0; *text; text++) {
        if (*text == '[')
            depth++;
        else if (*text == ']')
            depth--;
        if (depth == 0)
            return text;
    }
    return NULL;
}

/* Returns what follows the section on its line; NULL on failure. */
static const char *read_section(mt_call *call, const char *text, mt_ini_line *line) {
    const char *end = closing_bracket(text);
    if (!end) {
        mt_record_error(call, MULTUM_ERROR_ARGUMENT,
                        "line %d: the section has no ']'; write it as [GLOB]", line->number);
        return NULL;
    }
    char *glob = copy_trimmed(call, text + 1, end);
    if (!glob)
        return NULL;
    const size_t length = strlen(glob);
    if (is_quote(glob[0]) && strchr(glob + 1, glob[0]) == glob + length - 1) {
        glob[length - 1] = '\0';
        glob++;
    }
    if (!*glob) {
        mt_record_error(call, MULTUM_ERROR_ARGUMENT,
                        "line %d: the section is empty; [*] is for every file", line->number);
        return NULL;
    }
    turn_backslashes(glob);
    line->section = glob;
    return end + 1;
}

static bool read_key(mt_call *call, const char *text, mt_ini_line *line) {
    const char *sign = text + strcspn(text, "=:#;[]");
    if (*sign != '=' && *sign != ':')
        return MT_FAIL(call, ARGUMENT, "line %d: write it as KEY = VALUE, such as flip = yes",
                       line->number);
    line->key = copy_trimmed(call, text, sign);
    line->rest = skip_spaces(sign + 1);
    return line->key;
}

static bool read_line(mt_call *call, const char *text, int number, mt_ini *ini) {
    mt_ini_line line = {.number = number};
    if (is_blank(text))
        return true;
    if (strlen(text) > MT_LONGEST_INI_LINE)
        return MT_FAIL(call, ARGUMENT, "line %d: it is over %d bytes; shorten it", number,
                       MT_LONGEST_INI_LINE);
    text = skip_spaces(text);
    if (*text == '[')
        text = read_section(call, text, &line);
    if (!text)
        return false;
    if (!is_blank(text) && !read_key(call, text, &line))
        return false;
    if (!MT_MAKE_ROOM(call, ini->lines, ini->count))
        return false;
    ini->lines[ini->count++] = line;
    return true;
}

static char *read_text(mt_call *call, const char *path) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return NULL;
    const char *bytes = NULL;
    if (input.size <= LARGEST_FILE)
        bytes = (const char *)mt_view(&input, 0, input.size);
    else
        mt_record_error(call, MULTUM_ERROR_LIMIT, "is over 1 MiB; is it the right file?");
    mt_close_input(&input);
    if (bytes && memchr(bytes, 0, input.size))
        mt_record_error(call, MULTUM_ERROR_ARGUMENT, "is not UTF-8 text; save it as UTF-8");
    if (!bytes || !mt_ok(call))
        return NULL;
    const size_t mark = mt_mark_size(bytes, input.size);
    return mt_text(call, "%.*s", (int)(input.size - mark), bytes + mark);
}

bool mt_read_ini(mt_call *call, const char *path, mt_ini *ini) {
    *ini = (mt_ini){0};
    if (mt_is_empty_file(path))
        return true;
    char *text = read_text(call, path);
    for (int number = 1; text && *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        const bool is_crlf = end[0] == '\r' && end[1] == '\n';
        char *next = *end ? end + 1 + is_crlf : end;
        *end = '\0';
        if (!read_line(call, text, number, ini))
            return false;
        text = next;
    }
    return mt_ok(call);
}

/* Where the next comment after `text` starts, or else the line's end. */
static const char *next_comment(const char *text) {
    while (*text && !(strchr(spaces, *text) && is_blank(text)))
        text++;
    return text;
}

static const char *refuse_quotes(mt_call *call, const mt_ini_line *line) {
    mt_record_error(call, MULTUM_ERROR_ARGUMENT,
                    "line %d: put quotes around the whole value, or leave them out", line->number);
    return NULL;
}

const char *mt_ini_value(mt_call *call, const mt_ini_line *line) {
    const char *end = is_blank(line->rest) ? line->rest : next_comment(line->rest);
    char *value = copy_trimmed(call, line->rest, end);
    if (!value)
        return NULL;
    /* A list may come as in TOML or JSON: ["4x4", "6x6"]. */
    const size_t length = strlen(value);
    if (value[0] == '[' && value[length - 1] == ']') {
        value[length - 1] = '\0';
        value++;
    }
    char *out = value;
    char open_quote = '\0';
    for (const char *at = value; *at; at++) {
        if (is_quote(*at) && (!open_quote || *at == open_quote))
            open_quote = (char)(open_quote ? '\0' : *at);
        else
            *out++ = *at;
    }
    return open_quote ? refuse_quotes(call, line) : copy_trimmed(call, value, out);
}

/* People on Windows type backslashes, and any letter case. */
static const char *resolve_path(mt_call *call, const char *folder, const char *start,
                                const char *end) {
    char *name = copy_trimmed(call, start, end);
    if (!name || !*name || mt_same_folded(name, "none"))
        return name;
    turn_backslashes(name);
    const char *from = name[0] == '/' ? "" : folder;
    char *path = mt_text(call, "%s%s", from, name);
    if (!path)
        return NULL;
    mt_match_letter_case(path, path + strlen(from));
    return mt_absolute_path(call, NULL, path);
}

const char *mt_ini_path(mt_call *call, const mt_ini_line *line, const char *folder) {
    const char *start = line->rest;
    const char *name = start + is_quote(*start);
    if (mt_is_letter(name[0]) && name[1] == ':' && (name[2] == '\\' || name[2] == '/')) {
        mt_record_error(call, MULTUM_ERROR_ARGUMENT,
                        "line %d: this system has no drive letters; give the path from the folder "
                        "that this file is in",
                        line->number);
        return NULL;
    }
    if (is_quote(*start)) {
        const char *end = strchr(name, *start);
        return end && is_blank(end + 1) ? resolve_path(call, folder, name, end)
                                        : refuse_quotes(call, line);
    }
    /* In `normal = Set #1/n.png`, what looks like a comment is part of a file's name. */
    const char *end = next_comment(start);
    const char *shortest = resolve_path(call, folder, start, end);
    while (shortest && *end) {
        end = next_comment(skip_spaces(end));
        const char *longer = resolve_path(call, folder, start, end);
        if (!longer || mt_file_exists(longer))
            return longer;
    }
    return shortest;
}
