/* The syntax of multum.ini. What its keys mean is for config_read.c. */
#ifndef MT_PROJECT_INI_H
#define MT_PROJECT_INI_H

#include "base/call.h"

#define MT_INI_NAME "multum.ini"
enum { MT_LONGEST_INI_LINE = 1000 };

/* A line with a section, a key or both. */
typedef struct mt_ini_line {
    int number;
    char *section;    /* or NULL */
    const char *key;  /* or NULL */
    const char *rest; /* what follows the key's '=', with any quotes and comment */
} mt_ini_line;

typedef struct mt_ini {
    mt_ini_line *lines;
    size_t count;
} mt_ini;

/* `folder` ends in '/'. Returns its multum.ini in any letter case; NULL if it has none, and on
 * failure. */
const char *mt_find_ini(mt_call *call, const char *folder);

bool mt_read_ini(mt_call *call, const char *path, mt_ini *ini);

/* A line's value as the command line would have it: a word, or a list with commas. These two
 * return NULL on failure. */
const char *mt_ini_value(mt_call *call, const mt_ini_line *line);

/* A line's value as a path from `folder`, made absolute. "none" and "" stay as they are. */
const char *mt_ini_path(mt_call *call, const mt_ini_line *line, const char *folder);

#endif
