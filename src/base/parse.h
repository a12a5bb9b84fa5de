/* Numbers, choices and lists, read from the text of an option's value. The command uses these too.
 * Each mt_parse_ function returns false after writing the reason into the parser's `error`. */
#ifndef MT_BASE_PARSE_H
#define MT_BASE_PARSE_H

#include "multum/context.h"

/* Room for a number, or for one item of a list. */
enum { MT_ITEM_SIZE = 32 };

typedef struct mt_parser {
    const char *option; /* as messages should name it, such as "--levels" */
    char *error;        /* MULTUM_ERROR_SIZE bytes */
} mt_parser;

/* Writes "OPTION takes " and then `format` as the error. Returns false. */
__attribute__((format(printf, 2, 3))) bool mt_refuse_value(mt_parser parser, const char *format,
                                                           ...);

bool mt_parse_number(mt_parser parser, const char *text, uint32_t low, uint32_t high,
                     uint32_t *value);

/* Real numbers have a point for decimals, whatever the host program's locale. */
bool mt_parse_real(mt_parser parser, const char *text, float low, float high, float *value);

/* As "%g": six significant digits. Returns `text`. */
const char *mt_spell_real(double value, char text[MT_ITEM_SIZE]);

/* With more than six digits where mt_parse_real needs them to give the same float back. */
const char *mt_spell_real_exactly(float value, char text[MT_ITEM_SIZE]);

/* The float that mt_parse_real makes of mt_spell_real's text. */
float mt_round_to_six_digits(double value);

/* The index of `text` in a NULL-terminated list, in any letter case. */
bool mt_parse_choice(mt_parser parser, const char *text, const char *const *choices, int *index);

/* Yes, true, on or 1, or their opposites. An empty text means yes. */
bool mt_parse_flag(mt_parser parser, const char *text, bool *on);

/* Two whole numbers with one of `separators` between them, as in `example`. */
bool mt_parse_pair(mt_parser parser, const char *text, const char *separators, const char *example,
                   uint32_t low, uint32_t high, uint32_t pair[2]);

/* Copies the next item of a list, without the spaces around it, and returns `item`. `*text` moves
 * past it, and is NULL after the last. */
const char *mt_next_item(const char **text, const char *separators, char item[MT_ITEM_SIZE]);

#endif
