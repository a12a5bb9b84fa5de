#include "bake/stack/order.h"

#include "base/memory.h"
#include "base/path.h"

#include <stdlib.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static int lower(char c) {
    return is_upper(c) ? c - 'A' + 'a' : (unsigned char)c;
}

static bool is_letter(char c) {
    return lower(c) >= 'a' && lower(c) <= 'z';
}

/* How shells and locales compare text. */
typedef enum collation { BYTES, ANY_CASE, NO_PUNCTUATION, COLLATIONS } collation;

static const char *skip_ignored(const char *text, collation rule) {
    while (rule == NO_PUNCTUATION && *text > 0 && !is_digit(*text) && !is_letter(*text))
        text++;
    return text;
}

/* Moves both past their numbers. */
static int compare_numbers(const char **a, const char **b) {
    *a += strspn(*a, "0"), *b += strspn(*b, "0");
    const size_t a_digits = strspn(*a, "0123456789"), b_digits = strspn(*b, "0123456789");
    const int order =
        a_digits != b_digits ? (a_digits < b_digits ? -1 : 1) : strncmp(*a, *b, a_digits);
    *a += a_digits, *b += b_digits;
    return order;
}

static int compare_names(const char *a, const char *b, collation rule, bool by_value) {
    for (;;) {
        a = skip_ignored(a, rule), b = skip_ignored(b, rule);
        int order;
        if (by_value && is_digit(*a) && is_digit(*b)) {
            order = compare_numbers(&a, &b);
        } else {
            order = rule == BYTES ? (unsigned char)*a - (unsigned char)*b : lower(*a) - lower(*b);
            if (!*a++ || !*b++)
                return order;
        }
        if (order)
            return order;
    }
}

typedef struct place {
    const mt_entry *entry;
    collation rule;
    int key;
} place;

static int by_number(const void *first, const void *second) {
    const place *a = first, *b = second;
    const int order =
        compare_names(a->entry->input->source.path, b->entry->input->source.path, a->rule, true);
    return order ? order : a->key - b->key;
}

static int by_key(const void *a, const void *b) {
    return ((const place *)a)->key - ((const place *)b)->key;
}

/* Releases `places`. */
static bool sort_entries(mt_call *call, mt_entry *entries, int count, place *places,
                         int (*compare)(const void *, const void *), bool *reordered) {
    mt_entry *sorted = mt_allocate(call, (size_t)count * sizeof *sorted);
    if (!sorted)
        return false;
    qsort(places, (size_t)count, sizeof *places, compare);
    for (int i = 0; i < count; i++) {
        sorted[i] = *places[i].entry;
        *reordered |= places[i].entry != &entries[i];
    }
    memcpy(entries, sorted, (size_t)count * sizeof *sorted);
    mt_release(call, sorted);
    mt_release(call, places);
    return true;
}

static bool is_in_text_order(const mt_entry *entries, int count, collation rule) {
    for (int i = 1; i < count; i++) {
        const char *before = entries[i - 1].input->source.path,
                   *name = entries[i].input->source.path;
        if (!before || !name || compare_names(before, name, rule, false) > 0)
            return false;
    }
    return true;
}

bool mt_order_numbers(mt_call *call, mt_entry *entries, int count, bool *reordered) {
    collation rule = BYTES;
    while (rule < COLLATIONS && !is_in_text_order(entries, count, rule))
        rule++;
    if (rule == COLLATIONS)
        return true;
    place *places = mt_allocate(call, (size_t)count * sizeof *places);
    for (int i = 0; places && i < count; i++)
        places[i] = (place){&entries[i], rule, i};
    return places && sort_entries(call, entries, count, places, by_number, reordered);
}

/* Each spelling has a space after it, and ~ for an optional separator. */
static const char *const axis_names[6] = {
    "pos~x positive~x plus~x px +x x~pos x~positive x~plus xp x+ ",
    "neg~x negative~x minus~x nx -x x~neg x~negative x~minus xn xm x- ",
    "pos~y positive~y plus~y py +y y~pos y~positive y~plus yp y+ ",
    "neg~y negative~y minus~y ny -y y~neg y~negative y~minus yn ym y- ",
    "pos~z positive~z plus~z pz +z z~pos z~positive z~plus zp z+ ",
    "neg~z negative~z minus~z nz -z z~neg z~negative z~minus zn zm z- "};

static const char *const view_names[6] = {
    "right rt east r ",      "left lf lt west l ",        "top up u ",
    "bottom bot down dn d ", "front ft forward north f ", "back bk south b "};

static bool parts_words(const char *name, const char *at) {
    return at == name || !is_letter(at[-1]) || !is_letter(*at) ||
           (is_upper(*at) && !is_upper(at[-1]));
}

/* The end of a spelling that starts at `at`, or NULL. */
static const char *match(const char *at, const char *spelling) {
    for (; *spelling != ' '; spelling++) {
        if (*spelling == '~')
            at += *at && strchr("_-. ", *at);
        else if (lower(*at++) != *spelling)
            return NULL;
    }
    return at;
}

/* By the last or first word that says one, and its longest reading: "pos-x" is not "-x". The very
 * end of a name needs no separator, as in "desertbk". -1 if no word does. */
static int face_named(const char *path, const char *const names[6], bool by_first) {
    const char *name = mt_file_name(path), *stem_end = mt_extension(path), *best_end = name;
    int best = -1;
    for (const char *at = name; at < stem_end && !(by_first && best >= 0); at++) {
        for (int face = 0; face < 6; face++) {
            for (const char *s = names[face]; *s; s = strchr(s, ' ') + 1) {
                const char *end = match(at, s);
                if (end && end > best_end &&
                    (end == stem_end ||
                     (end < stem_end && parts_words(name, at) && parts_words(name, end))))
                    best = face, best_end = end;
            }
        }
    }
    return best;
}

/* Keys each entry by its place in a list of cubes. False unless the names make whole cubes. */
static bool key_faces(const mt_entry *entries, int count, const char *const names[6],
                      place *places) {
    for (int by_first = 0; by_first < 2; by_first++) {
        int seen[6] = {0}, i = 0;
        for (; i < count; i++) {
            const char *path = entries[i].input->source.path;
            const int face = path ? face_named(path, names, by_first) : -1;
            if (face < 0 || seen[face] == count / 6)
                break;
            places[i] = (place){&entries[i], .key = 6 * seen[face]++ + face};
        }
        if (i == count)
            return true;
    }
    return false;
}

/* Swapping the two faces of an axis is how people change handedness, so that may be meant. */
static bool looks_meant(const place *places, int count) {
    bool all_swapped = true;
    for (int i = 0; i < count; i++) {
        if (places[i].key / 2 != i / 2)
            return false;
        all_swapped &= places[i].key != i;
    }
    return !all_swapped;
}

bool mt_order_faces(mt_call *call, mt_entry *entries, int count, bool *reordered) {
    place *places = mt_allocate(call, (size_t)count * sizeof *places);
    if (!places)
        return false;
    if (key_faces(entries, count, axis_names, places)) {
        if (!looks_meant(places, count))
            return sort_entries(call, entries, count, places, by_key, reordered);
    } else if (key_faces(entries, count, view_names, places)) {
        /* Programs disagree on which way is front, so only up and down can be checked. */
        for (int i = 0; i < count; i++) {
            call->subject = mt_entry_name(&entries[i]);
            if ((places[i].key % 6 / 2 == 1) != (i % 6 / 2 == 1) ||
                places[i].key / 2 != places[i ^ 1].key / 2)
                return MT_FAIL(
                    call, ARGUMENT,
                    "is out of order, and programs disagree on what such names mean; list "
                    "the faces as +X -X +Y -Y +Z -Z, usually right left top bottom front "
                    "back, or add --keep-order");
        }
    }
    mt_release(call, places);
    return true;
}
