/* The lines, words and numbers of OBJ and MTL files. */
#ifndef MT_IMPORT_MODEL_OBJ_TEXT_H
#define MT_IMPORT_MODEL_OBJ_TEXT_H

#include "base/call.h"

/* A part of a file's text. It does not end with a zero. */
typedef struct mt_span {
    const char *at, *end;
} mt_span;

typedef struct mt_obj_text {
    mt_span rest;
    size_t line;  /* the number of the last that was taken */
    void *memory; /* the call's block */
} mt_obj_text;

/* Refuses UTF-16. An empty file is a text with no lines. */
bool mt_read_obj_text(mt_call *call, const char *path, mt_obj_text *text);

/* False after the last. A backslash at a line's end joins it to the next. */
bool mt_next_line(mt_obj_text *text, mt_span *line);

/* Empty after the last. */
mt_span mt_next_word(mt_span *line);

static inline bool mt_is_empty(mt_span span) {
    return span.at == span.end;
}

/* In any letter case. */
bool mt_word_is(mt_span word, const char *text);

/* Takes up to `most` words while they are numbers, and returns how many. */
int mt_take_numbers(mt_span *line, int most, float *values);
int mt_take_doubles(mt_span *line, int most, double *values);

/* A copy without the spaces and quotes around it. NULL on failure. */
char *mt_copy_name(mt_call *call, mt_span name);

#endif
