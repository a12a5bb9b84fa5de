/* A call's error message.
 *
 * Messages throughout the library name an option as the command does: "add --resize". Unless the
 * context asks for that spelling, they are rewritten here for a caller, who has a field or a name
 * for multum_set_option in its place: "add `resize`". */
#include "base/ascii.h"
#include "base/call.h"
#include "base/maths.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *multum_status_text(multum_status status) {
#define STATUS_TEXT(name, text) text,
    static const char *const texts[] = {MULTUM_STATUS_LIST(STATUS_TEXT)};
    return (size_t)status < MT_COUNT(texts) ? texts[status] : "unknown status";
}

/* Where a caller finds the options whose fields have other names. */
static const struct {
    const char *option, *field;
} other_names[] = {
    {"cube", "MULTUM_ARRANGE_CUBE"},
    {"grid", "multum_atlas.columns and rows"},
    {"max-memory", "multum_context.memory_limit"},
    {"scene", "multum_scene_options.kind"},
    {"swap", "multum_scene_options.swaps"},
};

/* A text that drops whatever does not fit. */
typedef struct message {
    char text[MULTUM_ERROR_SIZE];
    size_t length;
} message;

static void put_char(message *out, char c) {
    if (out->length + 1 < sizeof out->text)
        out->text[out->length++] = c;
}

static void put_text(message *out, const char *text) {
    for (; *text; text++)
        put_char(out, *text);
}

/* The length of the name in "--NAME", if `text` starts with that as a whole word; otherwise 0. */
static size_t option_name_length(const char *text) {
    if (text[0] != '-' || text[1] != '-' || !mt_is_small_letter(text[2]))
        return 0;
    const char *name = text + 2;
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz-_");
    return strchr(" ,;)?", name[length]) ? length : 0;
}

static void put_option(message *out, const char *name, size_t length) {
    put_char(out, '`');
    for (size_t i = 0; i < length; i++)
        put_char(out, (char)(name[i] == '-' ? '_' : name[i]));
    put_char(out, '`');
    for (size_t i = 0; i < MT_COUNT(other_names); i++) {
        const char *option = other_names[i].option;
        if (strlen(option) == length && strncmp(name, option, length) == 0) {
            put_text(out, " (");
            put_text(out, other_names[i].field);
            put_char(out, ')');
        }
    }
}

/* Text between backquotes is a command to type, so it stays as it is. */
static void put_for_caller(message *out, const char *text) {
    bool is_quoted = false;
    bool starts_word = true;
    while (*text) {
        const size_t length = starts_word && !is_quoted ? option_name_length(text) : 0;
        if (length) {
            put_option(out, text + 2, length);
            text += 2 + length;
            continue;
        }
        is_quoted ^= *text == '`';
        starts_word = *text == ' ' || *text == '(';
        put_char(out, *text++);
    }
}

/* A long path keeps its end, and leaves room for the cause. */
static void put_subject(message *out, const char *path) {
    const size_t room = MULTUM_ERROR_SIZE / 2;
    const size_t length = strlen(path);
    if (length > room) {
        put_text(out, "...");
        path += length - room;
    }
    put_text(out, path);
    put_text(out, ": ");
}

/* Whether this is the call's first error, and there is somewhere to write its message. */
static bool claim_error(mt_call *call, multum_status status) {
    int expected = MULTUM_OK;
    return atomic_compare_exchange_strong(&call->status, &expected, (int)status) && call->error;
}

void mt_record_error(mt_call *call, multum_status status, const char *format, ...) {
    if (!claim_error(call, status))
        return;
    char cause[MULTUM_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    message out = {0};
    if (call->subject)
        put_subject(&out, call->subject);
    if (call->context->command_line_errors)
        put_text(&out, cause);
    else
        put_for_caller(&out, cause);
    /* Names and decoders' messages may hold line breaks or terminal codes. */
    for (size_t i = 0; i < out.length; i++)
        if ((unsigned char)out.text[i] < ' ')
            out.text[i] = '?';
    memcpy(call->error, out.text, out.length + 1);
}

bool mt_pass_on(mt_call *call, multum_status status, const multum_context *inner) {
    /* The message is finished: it names its file, and its options are spelt for the caller. */
    if (status && claim_error(call, status))
        snprintf(call->error, MULTUM_ERROR_SIZE, "%s", inner->error);
    return !status;
}
