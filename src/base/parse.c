#include "base/parse.h"

#include "base/ascii.h"

#include <ctype.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_REAL = 256, LONGEST_CHOICE_LIST = 256 };

bool mt_refuse_value(mt_parser parser, const char *format, ...) {
    const int length = snprintf(parser.error, MULTUM_ERROR_SIZE, "%.64s takes ", parser.option);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser.error + length, MULTUM_ERROR_SIZE - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}

bool mt_parse_number(mt_parser parser, const char *text, uint32_t low, uint32_t high,
                     uint32_t *value) {
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);
    *value = (uint32_t)number;
    if (!isdigit((unsigned char)*text) || *end || number < low || number > high)
        return mt_refuse_value(parser, "a whole number from %u to %u, not '%s'", low, high, text);
    return true;
}

/* The C library reads and writes the decimal mark of the host program's locale. Not every platform
 * lets a call choose another, so the mark is exchanged for a point in the text. */
static void find_decimal_mark(char mark[MT_ITEM_SIZE]) {
    const int length = snprintf(mark, MT_ITEM_SIZE, "%.1f", 0.5) - 2;
    memmove(mark, mark + 1, (size_t)length);
    mark[length] = '\0';
}

/* Copies `text` with its first `from` replaced by `to`. False if the result is cut short. */
static bool replace_first(const char *text, const char *from, const char *to, char *result,
                          size_t size) {
    const char *found = strstr(text, from);
    if (!found)
        return (size_t)snprintf(result, size, "%s", text) < size;
    const int before = (int)(found - text);
    return (size_t)snprintf(result, size, "%.*s%s%s", before, text, to, found + strlen(from)) <
           size;
}

static const char *spell_digits(double value, int digits, char text[MT_ITEM_SIZE]) {
    char mark[MT_ITEM_SIZE], local[MT_ITEM_SIZE];
    find_decimal_mark(mark);
    snprintf(local, sizeof local, "%.*g", digits, value);
    replace_first(local, mark, ".", text, MT_ITEM_SIZE);
    return text;
}

static float round_to_digits(double value, int digits) {
    char local[MT_ITEM_SIZE];
    snprintf(local, sizeof local, "%.*g", digits, value);
    return strtof(local, NULL);
}

const char *mt_spell_real(double value, char text[MT_ITEM_SIZE]) {
    return spell_digits(value, FLT_DIG, text);
}

const char *mt_spell_real_exactly(float value, char text[MT_ITEM_SIZE]) {
    int digits = FLT_DIG;
    while (digits < FLT_DECIMAL_DIG && round_to_digits(value, digits) != value)
        digits++;
    return spell_digits(value, digits, text);
}

float mt_round_to_six_digits(double value) {
    return round_to_digits(value, FLT_DIG);
}

static bool read_real(const char *text, float *value) {
    char mark[MT_ITEM_SIZE], local[LONGEST_REAL];
    find_decimal_mark(mark);
    const bool has_local_mark = strcmp(mark, ".") != 0 && strstr(text, mark);
    if (has_local_mark || !replace_first(text, ".", mark, local, sizeof local))
        return false;
    char *end;
    *value = strtof(local, &end);
    return end > local && !*end;
}

bool mt_parse_real(mt_parser parser, const char *text, float low, float high, float *value) {
    if (read_real(text, value) && *value >= low && *value <= high)
        return true;
    char from[MT_ITEM_SIZE], to[MT_ITEM_SIZE];
    return mt_refuse_value(parser, "a number from %s to %s, with a point for decimals, not '%s'",
                           mt_spell_real(low, from), mt_spell_real(high, to), text);
}

bool mt_parse_choice(mt_parser parser, const char *text, const char *const *choices, int *index) {
    for (*index = 0; choices[*index]; ++*index)
        if (mt_same_folded(text, choices[*index]))
            return true;
    *index = 0;
    char list[LONGEST_CHOICE_LIST] = "";
    for (int i = 0; choices[i]; i++) {
        const char *separator = choices[i + 1] ? ", " : " or ";
        const size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", i ? separator : "", choices[i]);
    }
    return mt_refuse_value(parser, "%s, not '%s'", list, text);
}

bool mt_parse_flag(mt_parser parser, const char *text, bool *on) {
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};
    int index = 1;
    if (*text && !mt_parse_choice(parser, text, words, &index))
        return mt_refuse_value(parser, "yes or no, not '%s'", text);
    *on = index % 2;
    return true;
}

bool mt_parse_pair(mt_parser parser, const char *text, const char *separators, const char *example,
                   uint32_t low, uint32_t high, uint32_t pair[2]) {
    char first[MT_ITEM_SIZE];
    const char *second = text;
    mt_next_item(&second, separators, first);
    if (!*first || !second || !*second)
        return mt_refuse_value(parser, "a value such as %s, not '%s'", example, text);
    return mt_parse_number(parser, first, low, high, &pair[0]) &&
           mt_parse_number(parser, second + strspn(second, " "), low, high, &pair[1]);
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
