/* Options' values, from text. Each returns false after writing why into `error`, which has
 * MULTUM_ERROR_SIZE bytes. The command uses these too. */
#ifndef MT_BASE_PARSE_H
#define MT_BASE_PARSE_H

#include "multum/texture.h"

enum { MT_ITEM_SIZE = 32 };

typedef struct mt_parser {
    const char *option; /* as messages name it */
    char *error;
} mt_parser;

__attribute__((format(printf, 2, 3))) bool mt_refuse_value(mt_parser p, const char *format, ...);

bool mt_parse_number(mt_parser p, const char *text, uint32_t low, uint32_t high, uint32_t *value);

/* These two have a point for decimals, whatever the host program's locale. The second is "%g". */
bool mt_parse_real(mt_parser p, const char *text, float low, float high, float *value);
const char *mt_spell_real(double value, char text[MT_ITEM_SIZE]);

/* The index of `text` in a NULL-terminated list, in any letter case. */
bool mt_parse_choice(mt_parser p, const char *text, const char *const *choices, int *index);

/* "MODE" or "U,V". */
bool mt_parse_wrap(mt_parser p, const char *text, const char *const *modes, multum_wrap *u,
                   multum_wrap *v);

/* Copies the next item of a list, without the spaces around it. `*text` is NULL after the last. */
const char *mt_next_item(const char **text, const char *separators, char item[MT_ITEM_SIZE]);

#endif
