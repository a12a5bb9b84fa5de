#include "base/parse.h"

#include "base/ascii.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool mt_refuse_value(mt_parser p, const char *format, ...) {
    const int length = snprintf(p.error, MULTUM_ERROR_SIZE, "%.64s takes ", p.option);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p.error + length, MULTUM_ERROR_SIZE - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}

bool mt_parse_number(mt_parser p, const char *text, uint32_t low, uint32_t high, uint32_t *value) {
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);
    *value = (uint32_t)number;
    return (isdigit((unsigned char)*text) && !*end && number >= low && number <= high) ||
           mt_refuse_value(p, "a whole number from %u to %u, not '%s'", low, high, text);
}

/* The C library reads and writes the decimal mark of the host program's locale. Not every platform
 * lets a call choose another, so the mark is exchanged in the text. */
static void find_decimal_mark(char mark[MT_ITEM_SIZE]) {
    const int length = snprintf(mark, MT_ITEM_SIZE, "%.1f", 0.5) - 2;
    memmove(mark, mark + 1, (size_t)length);
    mark[length] = '\0';
}

/* False if the result is cut short. */
static bool exchange(const char *text, const char *from, const char *to, char *result,
                     size_t size) {
    const char *at = strstr(text, from);
    const int length =
        at ? snprintf(result, size, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from))
           : snprintf(result, size, "%s", text);
    return (size_t)length < size;
}

const char *mt_spell_real(double value, char text[MT_ITEM_SIZE]) {
    char mark[MT_ITEM_SIZE], local[MT_ITEM_SIZE];
    find_decimal_mark(mark);
    snprintf(local, sizeof local, "%g", value);
    exchange(local, mark, ".", text, MT_ITEM_SIZE);
    return text;
}

bool mt_parse_real(mt_parser p, const char *text, float low, float high, float *value) {
    char mark[MT_ITEM_SIZE], local[256], *end, from[MT_ITEM_SIZE], to[MT_ITEM_SIZE];
    find_decimal_mark(mark);
    const bool has_other_mark = strcmp(mark, ".") != 0 && strstr(text, mark),
               fits = exchange(text, ".", mark, local, sizeof local);
    *value = strtof(local, &end);
    return (fits && !has_other_mark && end > local && !*end && *value >= low && *value <= high) ||
           mt_refuse_value(p, "a number from %s to %s, with a point for decimals, not '%s'",
                           mt_spell_real(low, from), mt_spell_real(high, to), text);
}

bool mt_parse_choice(mt_parser p, const char *text, const char *const *choices, int *index) {
    char list[256] = "";
    for (int i = *index = 0; choices[i]; i++) {
        if (mt_same_folded(text, choices[i])) {
            *index = i;
            return true;
        }
        const size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s",
                 !i               ? ""
                 : choices[i + 1] ? ", "
                                  : " or ",
                 choices[i]);
    }
    return mt_refuse_value(p, "%s, not '%s'", list, text);
}

const char *mt_next_item(const char **text, const char *separators, char item[MT_ITEM_SIZE]) {
    const char *start = *text + strspn(*text, " ");
    size_t length = strcspn(start, separators);
    *text = start[length] ? start + length + 1 : NULL;
    while (length && start[length - 1] == ' ')
        length--;
    snprintf(item, MT_ITEM_SIZE, "%.*s", (int)length, start);
    return item;
}

bool mt_parse_wrap(mt_parser p, const char *text, const char *const *modes, multum_wrap *u,
                   multum_wrap *v) {
    char item[MT_ITEM_SIZE];
    int first, second;
    if (!mt_parse_choice(p, mt_next_item(&text, ",", item), modes, &first) ||
        !mt_parse_choice(p, text ? text + strspn(text, " ") : item, modes, &second))
        return false;
    *u = (multum_wrap)first, *v = (multum_wrap)second;
    return true;
}
