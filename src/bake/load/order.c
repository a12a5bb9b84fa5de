#include "bake/load/order.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/path.h"

#include <stdlib.h>

/* The ways in which shells and locales compare text. */
typedef enum collation { BYTES, ANY_CASE, NO_PUNCTUATION, COLLATION_COUNT } collation;

/* A source while it is being sorted. */
typedef struct sort_item {
    const mt_source *source;
    collation rule;
    int key;
} sort_item;

/* Sorts the items, puts the sources in their order, and releases the items. */
static bool sort_sources(mt_call *call, mt_source *sources, int count, sort_item *items,
                         int (*compare)(const void *, const void *), bool *reordered) {
    mt_source *sorted = mt_allocate(call, (size_t)count * sizeof *sorted);
    if (!sorted)
        return false;
    qsort(items, (size_t)count, sizeof *items, compare);
    for (int i = 0; i < count; i++) {
        sorted[i] = *items[i].source;
        *reordered |= items[i].source != &sources[i];
    }
    memcpy(sources, sorted, (size_t)count * sizeof *sorted);
    mt_release(call, sorted);
    mt_release(call, items);
    return true;
}

static const char *path_of(const mt_source *source) {
    return source->input->source.path;
}

/* Numbered files */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_ignored(const char *text, collation rule) {
    while (rule == NO_PUNCTUATION && *text > 0 && !is_digit(*text) && !mt_is_letter(*text))
        text++;
    return text;
}

static int sorting_code(char c, collation rule) {
    return (unsigned char)(rule == BYTES ? c : mt_fold(c));
}

/* Compares two runs of digits by value, and moves both pointers past them. */
static int compare_numbers(const char **first, const char **second) {
    const char *a = *first + strspn(*first, "0");
    const char *b = *second + strspn(*second, "0");
    const size_t a_digits = strspn(a, "0123456789");
    const size_t b_digits = strspn(b, "0123456789");
    *first = a + a_digits;
    *second = b + b_digits;
    if (a_digits != b_digits)
        return a_digits < b_digits ? -1 : 1;
    return strncmp(a, b, a_digits);
}

static int compare_names(const char *a, const char *b, collation rule, bool numbers_by_value) {
    int order = 0;
    while (order == 0) {
        a = skip_ignored(a, rule);
        b = skip_ignored(b, rule);
        if (numbers_by_value && is_digit(*a) && is_digit(*b)) {
            order = compare_numbers(&a, &b);
            continue;
        }
        order = sorting_code(*a, rule) - sorting_code(*b, rule);
        if (!*a || !*b)
            break;
        a++;
        b++;
    }
    return order;
}

static int by_number(const void *first, const void *second) {
    const sort_item *a = first;
    const sort_item *b = second;
    const int order = compare_names(path_of(a->source), path_of(b->source), a->rule, true);
    return order ? order : a->key - b->key;
}

static bool is_in_text_order(const mt_source *sources, int count, collation rule) {
    for (int i = 1; i < count; i++) {
        const char *before = path_of(&sources[i - 1]);
        const char *name = path_of(&sources[i]);
        if (!before || !name || compare_names(before, name, rule, false) > 0)
            return false;
    }
    return true;
}

bool mt_order_numbers(mt_call *call, mt_source *sources, int count, bool *reordered) {
    collation rule = BYTES;
    while (rule < COLLATION_COUNT && !is_in_text_order(sources, count, rule))
        rule++;
    if (rule == COLLATION_COUNT)
        return true;
    sort_item *items = mt_allocate(call, (size_t)count * sizeof *items);
    if (!items)
        return false;
    for (int i = 0; i < count; i++)
        items[i] = (sort_item){.source = &sources[i], .rule = rule, .key = i};
    return sort_sources(call, sources, count, items, by_number, reordered);
}

/* Cube faces */

/* A row for each face, from +X to -Z. Each spelling has a space after it, and ~ for an optional
 * separator. */
static const char *const axis_names[6] = {
    "pos~x positive~x plus~x px +x x~pos x~positive x~plus xp x+ ",
    "neg~x negative~x minus~x nx -x x~neg x~negative x~minus xn xm x- ",
    "pos~y positive~y plus~y py +y y~pos y~positive y~plus yp y+ ",
    "neg~y negative~y minus~y ny -y y~neg y~negative y~minus yn ym y- ",
    "pos~z positive~z plus~z pz +z z~pos z~positive z~plus zp z+ ",
    "neg~z negative~z minus~z nz -z z~neg z~negative z~minus zn zm z- ",
};

static const char *const view_names[6] = {
    "right rt east r ",          /* +X */
    "left lf lt west l ",        /* -X */
    "top up u ",                 /* +Y */
    "bottom bot down dn d ",     /* -Y */
    "front ft forward north f ", /* +Z */
    "back bk south b ",          /* -Z */
};

static bool is_word_boundary(const char *name, const char *at) {
    return at == name || !mt_is_letter(at[-1]) || !mt_is_letter(*at) ||
           (mt_is_capital(*at) && !mt_is_capital(at[-1]));
}

/* The end of a spelling that starts at `at`, or NULL if it does not. */
static const char *match_spelling(const char *at, const char *spelling) {
    for (; *spelling != ' '; spelling++) {
        const bool is_optional = *spelling == '~';
        const bool matches = is_optional ? *at && strchr("_-. ", *at) : mt_fold(*at) == *spelling;
        if (matches)
            at++;
        else if (!is_optional)
            return NULL;
    }
    return at;
}

/* The face that the last word to name one names, or with `by_first` the first; -1 if no word does.
 * The longest reading counts, so "pos-x" is not "-x". The very end of a name needs no separator,
 * as in "desertbk". */
static int face_named(const char *path, const char *const names[6], bool by_first) {
    const char *name = mt_file_name(path);
    const char *stem_end = mt_extension(path);
    const char *best_end = name;
    int best = -1;
    for (const char *at = name; at < stem_end && !(by_first && best >= 0); at++) {
        for (int face = 0; face < 6; face++) {
            for (const char *word = names[face]; *word; word = strchr(word, ' ') + 1) {
                const char *end = match_spelling(at, word);
                if (!end || end <= best_end || end > stem_end)
                    continue;
                if (end == stem_end ||
                    (is_word_boundary(name, at) && is_word_boundary(name, end))) {
                    best = face;
                    best_end = end;
                }
            }
        }
    }
    return best;
}

/* Keys each source by its place in a list of cubes. False unless the names make whole cubes. */
static bool key_faces_by(const mt_source *sources, int count, const char *const names[6],
                         bool by_first, sort_item *items) {
    int seen[6] = {0};
    for (int i = 0; i < count; i++) {
        const char *path = path_of(&sources[i]);
        const int face = path ? face_named(path, names, by_first) : -1;
        if (face < 0 || seen[face] == count / 6)
            return false;
        items[i] = (sort_item){.source = &sources[i], .key = 6 * seen[face] + face};
        seen[face]++;
    }
    return true;
}

static bool key_faces(const mt_source *sources, int count, const char *const names[6],
                      sort_item *items) {
    return key_faces_by(sources, count, names, false, items) ||
           key_faces_by(sources, count, names, true, items);
}

static int by_key(const void *a, const void *b) {
    return ((const sort_item *)a)->key - ((const sort_item *)b)->key;
}

/* Swapping the two faces of an axis is how people change handedness, so that may be meant. */
static bool order_looks_meant(const sort_item *items, int count) {
    bool all_swapped = true;
    for (int i = 0; i < count; i++) {
        if (items[i].key / 2 != i / 2)
            return false;
        all_swapped &= items[i].key != i;
    }
    return !all_swapped;
}

static bool is_y_face(int index) {
    return index % 6 / 2 == 1;
}

/* Programs disagree on which way is front. All that can be checked is that opposite faces come in
 * pairs, and that up and down are the second pair. */
static bool check_view_names(mt_call *call, const sort_item *items, int count) {
    for (int i = 0; i < count; i++) {
        if (is_y_face(items[i].key) == is_y_face(i) && items[i].key / 2 == items[i ^ 1].key / 2)
            continue;
        call->subject = mt_source_name(items[i].source);
        return MT_FAIL(call, ARGUMENT,
                       "is out of order, and programs disagree on what such names mean; list the "
                       "faces as +X -X +Y -Y +Z -Z, usually right left top bottom front back, or "
                       "add --keep-order");
    }
    return true;
}

bool mt_order_faces(mt_call *call, mt_source *sources, int count, bool *reordered) {
    sort_item *items = mt_allocate(call, (size_t)count * sizeof *items);
    if (!items)
        return false;
    if (key_faces(sources, count, axis_names, items)) {
        if (!order_looks_meant(items, count))
            return sort_sources(call, sources, count, items, by_key, reordered);
    } else if (key_faces(sources, count, view_names, items)) {
        check_view_names(call, items, count);
    }
    mt_release(call, items);
    return mt_ok(call);
}
