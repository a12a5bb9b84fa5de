/* Base64, as RFC 4648 has it. */
#ifndef MT_IMPORT_BASE64_H
#define MT_IMPORT_BASE64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t mt_base64_length(size_t size) {
    return (size + 2) / 3 * 4;
}

/* Writes mt_base64_length(size) characters, and no terminator. */
void mt_encode_base64(const uint8_t *bytes, size_t size, char *text);

/* The most bytes that `length` characters can hold. */
static inline size_t mt_base64_capacity(size_t length) {
    return length / 4 * 3 + 2;
}

/* White space is passed over, and the padding may be missing. False if the text is not base64. */
bool mt_decode_base64(const char *text, size_t length, uint8_t *bytes, size_t *size);

#endif
