#include "project/quote.h"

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
    /* Quotes would keep a line break as it is, so printf makes those. */
    bool printed = false;
    for (const char *c = text; *c; c++)
        printed |= is_control(*c);
    char *word = mt_allocate(call, 5 * length + sizeof "\"$(printf %b '')\""), *out = word;
    if (!word)
        return NULL;
    out += sprintf(out, "%s'", printed ? "\"$(printf %b " : "");
    for (; *text; text++)
        out += *text == '\''                                     ? sprintf(out, "'\\''")
               : printed && (is_control(*text) || *text == '\\') ? sprintf(out, "\\0%03o", *text)
                                                                 : sprintf(out, "%c", *text);
    sprintf(out, "'%s", printed ? ")\"" : "");
    return word;
}
