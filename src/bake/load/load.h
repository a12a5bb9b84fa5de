/* The first step of a bake: decoding its inputs into a stack, which is images of one size and
 * format that follow one another in memory. */
#ifndef MT_BAKE_LOAD_LOAD_H
#define MT_BAKE_LOAD_LOAD_H

#include "bake/load/layout.h"
#include "texture/convert.h"

/* Where a stack's texels came from. */
typedef enum mt_stack_kind {
    MT_STACK_SINGLE,   /* one source, left where its decoder or the caller put it */
    MT_STACK_GATHERED, /* several, copied into a format that holds them all */
    MT_STACK_PACKED    /* one image, with a channel from each source */
} mt_stack_kind;

typedef struct mt_stack_level {
    mt_image first;
    void *memory; /* the call's block behind the images; NULL if they are the caller's */
} mt_stack_level;

/* A normal map as it was read, with its top row first. */
typedef struct mt_loaded_normals {
    bool is_read;
    mt_image image; /* without data if the file turned out not to hold normals */
    mt_normal_coding coding;
    void *memory;
} mt_loaded_normals;

/* It points into itself, so it must not be moved. */
typedef struct mt_stack {
    const mt_bake_request *request;
    mt_stack_kind kind;
    mt_source *sources; /* one for each input, in the layout's order */
    mt_source single_source;
    mt_stack_layout layout;
    mt_picture picture; /* what is true of every image, with the size and format of level 0's */
    mt_stack_level levels[MULTUM_MAX_LEVELS]; /* those that were given */
    const char *path;                         /* a name that speaks for every image, or NULL */
    bool result_is_bottom_up;
    bool is_managed;    /* the sources' colour tags have been acted on */
    bool is_as_decoded; /* it is one file, and no texel has changed since its decoder wrote it */
    bool enlarged;      /* a packed source was smaller than the others */
    mt_loaded_normals early_normals; /* the options' map, if it was decoded beside the source */
} mt_stack;

/* Refuses, before decoding, a bake that would pass the memory cap. The values stay as they are
 * stored unless the options say that they are colour, since converting would hide what they are. */
bool mt_load(mt_call *call, const mt_bake_request *request, mt_stack *stack);

/* For a stack that has turned out to hold colour: acts on its sources' tags, and refuses colour
 * that no one texture can describe. `converted` says whether a colour space was converted, which
 * may change the stack's format and curve. */
bool mt_manage_color(mt_call *call, mt_stack *stack, bool *converted);

/* Does what was left so that the analysis could see a single source as it is stored: its inks, its
 * ICC profile and its orientation. */
bool mt_finish_loading(mt_call *call, mt_stack *stack);

/* The part of a loaded stack that holds source `index`; of a pack, its one image. */
mt_image mt_input_image(const mt_stack *stack, int index);

/* For a step that changes a loaded stack's texels in place: copies those that are the caller's. */
bool mt_own_stack(mt_call *call, mt_stack *stack);

void mt_report_loading(const mt_stack *stack, multum_assembly_report *whole);

/* Whether level 0 is in the call's memory, or will be once it is decoded. */
static inline bool mt_owns_texels(const mt_stack *stack) {
    if (stack->levels[0].first.data)
        return stack->levels[0].memory;
    return mt_sources_on_level(&stack->layout, 0) > 1 || stack->kind == MT_STACK_PACKED ||
           !mt_source_is_borrowed(stack->sources);
}

/* Whether the rows are yet to be reversed. Gathering has already done that for each image. */
static inline bool mt_stack_needs_flip(const mt_stack *stack) {
    return stack->picture.bottom_up != stack->result_is_bottom_up;
}

#endif
