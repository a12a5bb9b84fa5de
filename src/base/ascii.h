/* Letters and their case, as in the C locale. <ctype.h> and strcasecmp follow the host program's,
 * and in a Turkish one the capital of "i" is not "I". */
#ifndef MT_BASE_ASCII_H
#define MT_BASE_ASCII_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool mt_is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool mt_is_small_letter(char c) {
    return c >= 'a' && c <= 'z';
}

static inline bool mt_is_letter(char c) {
    return mt_is_capital(c) || mt_is_small_letter(c);
}

static inline char mt_fold(char c) {
    return (char)(mt_is_capital(c) ? c - 'A' + 'a' : c);
}

/* As strncasecmp. */
static inline int mt_compare_folded(const char *a, const char *b, size_t length) {
    for (; length && *a && mt_fold(*a) == mt_fold(*b); length--) {
        a++;
        b++;
    }
    return length ? (unsigned char)mt_fold(*a) - (unsigned char)mt_fold(*b) : 0;
}

static inline bool mt_same_folded(const char *a, const char *b) {
    return mt_compare_folded(a, b, SIZE_MAX) == 0;
}

#endif
