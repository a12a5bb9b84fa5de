#include "base/parse.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

bool mt_parse_real(mt_parser p, const char *text, float low, float high, float *value) {
    char *end;
    *value = strtof(text, &end);
    return (end > text && !*end && *value >= low && *value <= high) ||
           mt_refuse_value(p, "a number from %g to %g, with a point for decimals, not '%s'", low,
                           high, text);
}

bool mt_parse_choice(mt_parser p, const char *text, const char *const *choices, int *index) {
    char list[256] = "";
    for (int i = *index = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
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
