/* Parsing any valid JSON with jansson, which refuses some: whole numbers past 64 bits, numbers past
 * a double, nesting past 2048 levels, \u0000 in a key, and half of a surrogate pair. Exporters do
 * put such values in a glTF's `extras`.
 *
 * So a text that jansson refuses is scanned once, rewritten, and parsed again. A number or a deep
 * value becomes a "verbatim" string: a mark, then its own text, from which a writer can restore it.
 * The two escapes become U+FFFD. Lines keep their numbers, for the errors of text that is invalid.
 */
#include "import/json.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VERBATIM_MARK "\0json:"
#define SPELT_MARK "\\u0000json:"
enum { MARK_SIZE = sizeof VERBATIM_MARK - 1, ESCAPE_SIZE = 6, MAX_DEPTH = 1024 };

typedef struct json_rewriter {
    const char *at, *end;
    char *out; /* NULL while the size is being counted */
    size_t size;
} json_rewriter;

static void put(json_rewriter *rewriter, const char *text, size_t size) {
    if (rewriter->out)
        memcpy(rewriter->out + rewriter->size, text, size);
    rewriter->size += size;
}

static void copy_up_to(json_rewriter *rewriter, const char *end) {
    put(rewriter, rewriter->at, (size_t)(end - rewriter->at));
    rewriter->at = end;
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static void put_verbatim(json_rewriter *rewriter, const char *end) {
    size_t lines = 0;
    put(rewriter, "\"" SPELT_MARK, sizeof SPELT_MARK);
    for (; rewriter->at < end; rewriter->at++) {
        if (*rewriter->at == '"' || *rewriter->at == '\\')
            put(rewriter, "\\", 1);
        put(rewriter, is_one_of(*rewriter->at, "\t\r\n") ? " " : rewriter->at, 1);
        lines += *rewriter->at == '\n';
    }
    put(rewriter, "\"", 1);
    for (; lines; lines--)
        put(rewriter, "\n", 1);
}

/* `at` is the opening quote. */
static const char *end_of_string(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return end;
}

/* `at` is the opening bracket. NULL if it is never closed. */
static const char *end_of_nest(const char *at, const char *end) {
    size_t depth = 0;
    while (at < end) {
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? end_of_string(at, end) : at + 1;
        if (!depth)
            return at;
    }
    return NULL;
}

/* The UTF-16 code unit that a \uXXXX at `at` spells; -1 for anything else. */
static long code_unit(const char *at, const char *end) {
    char digits[5] = "";
    if (end - at < ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
        return -1;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static void rewrite_string(json_rewriter *rewriter) {
    const char *end = end_of_string(rewriter->at, rewriter->end);
    const char *next = end;
    while (next < rewriter->end && is_one_of(*next, " \t\r\n"))
        next++;
    const bool is_key = next < rewriter->end && *next == ':';
    while (rewriter->at < end) {
        const long unit = code_unit(rewriter->at, end);
        const bool is_surrogate = unit >= 0xD800 && unit <= 0xDFFF;
        const long second = is_surrogate ? code_unit(rewriter->at + ESCAPE_SIZE, end) : -1;
        if (unit < 0xDC00 && second >= 0xDC00 && second <= 0xDFFF) {
            copy_up_to(rewriter, rewriter->at + 2 * ESCAPE_SIZE);
        } else if (is_surrogate || (unit == 0 && is_key)) {
            put(rewriter, "\\uFFFD", ESCAPE_SIZE);
            rewriter->at += ESCAPE_SIZE;
        } else {
            copy_up_to(rewriter,
                       rewriter->at + (*rewriter->at == '\\' && rewriter->at + 1 < end ? 2 : 1));
        }
    }
}

static bool overflows(const char *text, size_t size) {
    enum { SAFE_DIGITS = 18 };
    if (size <= SAFE_DIGITS && !memchr(text, 'e', size) && !memchr(text, 'E', size))
        return false;
    json_error_t error;
    json_t *value = json_loadb(text, size, JSON_DECODE_ANY, &error);
    const bool refused = !value && json_error_code(&error) == json_error_numeric_overflow;
    json_decref(value);
    return refused;
}

static void rewrite_number(json_rewriter *rewriter) {
    const char *end = rewriter->at;
    while (end < rewriter->end && is_one_of(*end, "0123456789+-.eE"))
        end++;
    if (overflows(rewriter->at, (size_t)(end - rewriter->at)))
        put_verbatim(rewriter, end);
    else
        copy_up_to(rewriter, end);
}

static void rewrite(json_rewriter *rewriter) {
    int depth = 0;
    while (rewriter->at < rewriter->end) {
        const bool opens = *rewriter->at == '[' || *rewriter->at == '{';
        if (*rewriter->at == '"') {
            rewrite_string(rewriter);
        } else if (is_one_of(*rewriter->at, "-0123456789")) {
            rewrite_number(rewriter);
        } else if (opens && depth == MAX_DEPTH) {
            const char *end = end_of_nest(rewriter->at, rewriter->end);
            put_verbatim(rewriter, end ? end : rewriter->end);
        } else {
            depth += opens;
            depth -= depth > 0 && (*rewriter->at == ']' || *rewriter->at == '}');
            copy_up_to(rewriter, rewriter->at + 1);
        }
    }
}

static bool may_be_valid(const json_error_t *error) {
    const enum json_error_code code = json_error_code(error);
    return code == json_error_numeric_overflow || code == json_error_null_byte_in_key ||
           code == json_error_stack_overflow || strstr(error->text, "invalid Unicode");
}

json_t *mt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error) {
    json_error_t unwanted;
    if (!error)
        error = &unwanted;
    const char *start = text + mt_mark_size(text, size);
    const char *end = text + size;
    json_t *value = json_loadb(start, (size_t)(end - start), flags | JSON_ALLOW_NUL, error);
    if (value || !may_be_valid(error))
        return value;

    json_rewriter counting = {.at = start, .end = end};
    rewrite(&counting);
    json_rewriter writing = {.at = start, .end = end, .out = malloc(counting.size + 1)};
    if (!writing.out)
        return NULL;
    rewrite(&writing);
    value = json_loadb(writing.out, writing.size, flags | JSON_ALLOW_NUL, error);
    free(writing.out);
    return value;
}

double mt_json_number(const json_t *value) {
    if (json_is_number(value))
        return json_number_value(value);
    if (json_string_length(value) <= MARK_SIZE ||
        memcmp(json_string_value(value), VERBATIM_MARK, MARK_SIZE) != 0)
        return NAN;
    const char *text = json_string_value(value) + MARK_SIZE;
    if (!is_one_of(*text, "-0123456789"))
        return NAN;
    json_t *real = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    const double infinity = *text == '-' ? -INFINITY : INFINITY;
    const double number = real ? json_number_value(real) : infinity;
    json_decref(real);
    return number;
}
