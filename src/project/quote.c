#include "project/quote.h"

#include "base/list.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 0x7F;
}

const char *mt_shell_word(mt_call *call, const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
    const size_t length = strlen(text);
    if (length && strspn(text, plain) == length)
        return text;
    /* Quotes would keep a line break as it is, so the shell's printf makes those from escapes. */
    bool needs_printf = false;
    for (const char *c = text; *c; c++)
        needs_printf |= is_control(*c);
    const size_t longest_escape = strlen("\\0000");
    char *word = mt_allocate(call, longest_escape * length + sizeof "\"$(printf %b '')\"");
    if (!word)
        return NULL;
    char *end = word + sprintf(word, "%s'", needs_printf ? "\"$(printf %b " : "");
    for (; *text; text++) {
        if (*text == '\'')
            end += sprintf(end, "'\\''");
        else if (needs_printf && (is_control(*text) || *text == '\\'))
            end += sprintf(end, "\\0%03o", *text);
        else
            *end++ = *text;
    }
    sprintf(end, "'%s", needs_printf ? ")\"" : "");
    return word;
}

const char *mt_shell_path(mt_call *call, const char *path) {
    if (*path == '-')
        path = mt_text(call, "./%s", path);
    return path ? mt_shell_word(call, path) : NULL;
}

static const char *append_option(mt_call *call, const char *before, const mt_option *option,
                                 const multum_bake_options *options) {
    if (mt_option_is_flag(option))
        return mt_text(call, "%s --%s", before, option->name);
    char text[MT_VALUE_SIZE];
    const char *value = mt_spell_option(option, options, text);
    if (!value)
        return before;
    const char *word =
        mt_option_is_path(option) ? mt_shell_path(call, value) : mt_shell_word(call, value);
    return word ? mt_text(call, "%s --%s %s", before, option->name, word) : NULL;
}

const char *mt_shell_options(mt_call *call, const mt_settings *settings) {
    const char *words = "";
    MT_FOR_EACH_OPTION (option, settings->given) {
        words = append_option(call, words, option, &settings->options);
        if (!words)
            return NULL;
    }
    return words;
}
