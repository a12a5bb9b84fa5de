/* One input of an assembly. */
#ifndef MT_BAKE_STACK_ENTRY_H
#define MT_BAKE_STACK_ENTRY_H

#include "import/image/image.h"

typedef struct mt_entry {
    const multum_input *input;
    const mt_picture *decoded; /* what the input's texels are, if they came from a texture file */
    int index;                 /* among the inputs as they were given */
    char label[20];            /* names one that has no path */
    mt_picture header;         /* upright, and with no texels */
    bool has_profile;
    bool keeps_sign;
    bool converts; /* its colour space; the header is that of the result */
} mt_entry;

static inline const char *mt_entry_name(const mt_entry *entry) {
    return entry->input->source.path ? entry->input->source.path : entry->label;
}

/* Lists the inputs and reads their headers. One that is zeroed keeps a zeroed header. `decoded` is
 * NULL, or has a picture for each input. */
mt_entry *mt_list_entries(mt_call *call, const multum_input *inputs, const mt_picture *decoded,
                          int count, const multum_bake_options *options);

/* What was done to the inputs, from any thread. */
typedef struct mt_reading {
    bool ignore_orientation;
    /* The settled options, if files' curves and profiles count; otherwise NULL. */
    const multum_bake_options *managed;
    atomic_bool profile_converted, profile_set_aside, gamma_ignored, turned_upright;
    atomic_uint notes;
} mt_reading;

/* Gives the picture upright, at the size of its header. It is the call's, unless the input is
 * texels in memory. */
bool mt_read_entry(mt_call *call, const mt_entry *entry, mt_reading *reading, mt_picture *picture);

/* What decoding a texel costs, in texels of plain filtering. */
enum { MT_DECODING_COST = 16 };

/* The least sample type that holds the values of both. */
mt_sample mt_wider_sample(mt_sample a, mt_sample b);

#endif
