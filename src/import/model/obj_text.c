#include "import/model/obj_text.h"

#include "base/ascii.h"
#include "base/folder.h"
#include "base/input.h"
#include "base/list.h"
#include "base/maths.h"
#include "base/text.h"

#include <math.h>

bool mt_read_obj_text(mt_call *call, const char *path, mt_obj_text *text) {
    static const char nothing[] = "";
    mt_input input;
    *text = (mt_obj_text){.rest = {nothing, nothing}};
    call->subject = path;
    if (mt_is_empty_file(path))
        return true;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return false;
    const char *all =
        mt_check_not_lfs_pointer(&input) ? (const char *)mt_view(&input, 0, input.size) : NULL;
    const size_t size = (size_t)input.size;
    mt_close_input(&input);
    if (!all)
        return false;
    if (memchr(all, '\0', mt_min_size(size, 4)))
        return MT_FAIL(call, CORRUPT, "is not UTF-8 text; save it as UTF-8");
    *text = (mt_obj_text){
        .rest = {all + mt_mark_size(all, size), all + size},
        .memory = (void *)all,
    };
    return true;
}

static bool ends_line(char c) {
    return c == '\n' || c == '\r';
}

bool mt_next_line(mt_obj_text *text, mt_span *line) {
    mt_span *rest = &text->rest;
    *line = (mt_span){rest->at, rest->at};
    if (mt_is_empty(*rest))
        return false;
    bool goes_on = true;
    while (goes_on) {
        while (rest->at < rest->end && !ends_line(*rest->at))
            rest->at++;
        line->end = rest->at;
        /* A comment may end in a folder's name. */
        goes_on =
            !mt_is_empty(*rest) && !mt_is_empty(*line) && line->end[-1] == '\\' && *line->at != '#';
        if (rest->end - rest->at >= 2 && rest->at[0] == '\r' && rest->at[1] == '\n')
            rest->at++;
        rest->at += !mt_is_empty(*rest);
        text->line++;
    }
    return true;
}

static bool is_blank(const char *at, const char *end) {
    return (unsigned char)*at <= ' ' || (*at == '\\' && at + 1 < end && ends_line(at[1]));
}

static void skip_blanks(mt_span *span) {
    while (span->at < span->end && is_blank(span->at, span->end))
        span->at++;
}

mt_span mt_next_word(mt_span *line) {
    skip_blanks(line);
    const char *start = line->at;
    while (line->at < line->end && !is_blank(line->at, line->end))
        line->at++;
    return (mt_span){start, line->at};
}

bool mt_word_is(mt_span word, const char *text) {
    const size_t length = strlen(text);
    return (size_t)(word.end - word.at) == length && mt_compare_folded(word.at, text, length) == 0;
}

/* Returns -1 after a minus, and otherwise 1. */
static double take_sign(mt_span *word) {
    const bool is_negative = !mt_is_empty(*word) && *word->at == '-';
    word->at += is_negative || (!mt_is_empty(*word) && *word->at == '+');
    return is_negative ? -1 : 1;
}

/* Appends them to `value`, and returns how many there were. */
static double take_digits(mt_span *word, double *value) {
    const char *start = word->at;
    for (; word->at < word->end && *word->at >= '0' && *word->at <= '9'; word->at++)
        *value = *value * 10 + (*word->at - '0');
    return (double)(word->at - start);
}

/* As C libraries print such values. Microsoft's have "nan(ind)" and "1.#QNAN". */
static bool is_not_finite(mt_span word) {
    const mt_span start = {word.at, word.end - word.at > 3 ? word.at + 3 : word.end};
    return mt_word_is(word, "nan") || mt_word_is(word, "inf") || mt_word_is(word, "nan(ind)") ||
           mt_word_is(start, "1.#");
}

/* strtod would follow the host program's locale. Some exporters followed theirs, and wrote commas.
 */
static bool parse_number(mt_span word, double *number) {
    const double sign = take_sign(&word);
    double digits = 0;
    double decimals = 0;
    double exponent = 0;
    if (is_not_finite(word)) {
        *number = NAN;
        return true;
    }
    const double whole_digits = take_digits(&word, &digits);
    if (!mt_is_empty(word) && (*word.at == '.' || *word.at == ',')) {
        word.at++;
        decimals = take_digits(&word, &digits);
    }
    if (!mt_is_empty(word) && mt_fold(*word.at) == 'e') {
        word.at++;
        const double exponent_sign = take_sign(&word);
        take_digits(&word, &exponent);
        exponent *= exponent_sign;
    }
    if (!mt_is_empty(word) || whole_digits + decimals == 0)
        return false;
    const double power = pow(10, fabs(exponent - decimals));
    *number = sign * (exponent < decimals ? digits / power : digits * power);
    return true;
}

int mt_take_doubles(mt_span *line, int most, double *values) {
    int count = 0;
    mt_span rest = *line;
    while (count < most && parse_number(mt_next_word(&rest), &values[count])) {
        *line = rest;
        count++;
    }
    return count;
}

int mt_take_numbers(mt_span *line, int most, float *values) {
    int count = 0;
    for (double number; count < most && mt_take_doubles(line, 1, &number); count++)
        values[count] = (float)number;
    return count;
}

char *mt_copy_name(mt_call *call, mt_span name) {
    enum { LONGEST = 4096 };
    skip_blanks(&name);
    while (name.end > name.at && (unsigned char)name.end[-1] <= ' ')
        name.end--;
    if (name.end - name.at >= 2 && name.at[0] == '"' && name.end[-1] == '"')
        name = (mt_span){name.at + 1, name.end - 1};
    return mt_text(call, "%.*s", (int)mt_min_size((size_t)(name.end - name.at), LONGEST), name.at);
}
