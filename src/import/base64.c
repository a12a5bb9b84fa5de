#include "import/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void encode_group(const uint8_t bytes[3], char text[4]) {
    const uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    text[0] = digits[bits >> 18];
    text[1] = digits[bits >> 12 & 63];
    text[2] = digits[bits >> 6 & 63];
    text[3] = digits[bits & 63];
}

void mt_encode_base64(const uint8_t *bytes, size_t size, char *text) {
    for (; size >= 3; size -= 3, bytes += 3, text += 4)
        encode_group(bytes, text);
    if (size) {
        uint8_t last[3] = {0};
        memcpy(last, bytes, size);
        encode_group(last, text);
        memset(text + size + 1, '=', 3 - size);
    }
}

bool mt_decode_base64(const char *text, size_t length, uint8_t *bytes, size_t *size) {
    int8_t values[256];
    memset(values, -1, sizeof values);
    for (int8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;

    uint8_t *next = bytes;
    uint32_t bits = 0;
    int bit_count = 0; /* of the low `bits` that are not yet written */
    bool is_padded = false;
    for (const char *at = text; at < text + length; at++) {
        const int8_t value = values[(uint8_t)*at];
        if (value >= 0 && !is_padded) {
            bits = bits << 6 | (uint32_t)value;
            bit_count += 6;
            if (bit_count >= 8) {
                bit_count -= 8;
                *next++ = (uint8_t)(bits >> bit_count);
            }
        } else if (*at == '=' && bit_count && !(bits & ((1U << bit_count) - 1))) {
            is_padded = true;
            bit_count -= 2; /* each '=' stands for two spare bits, which must be 0 */
        } else if (*at != ' ' && (*at < '\t' || *at > '\r')) {
            return false;
        }
    }
    *size = (size_t)(next - bytes);
    return true;
}
