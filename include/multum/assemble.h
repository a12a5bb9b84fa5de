/* One texture from several inputs: arrays, cubes, volumes, packed channels and ready-made levels.
 * docs/assembling.md explains the choices. */
#ifndef MULTUM_ASSEMBLE_H
#define MULTUM_ASSEMBLE_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the inputs are. */
typedef enum multum_arrangement {
    MULTUM_ARRANGE_FLAT,   /* one 2D image */
    MULTUM_ARRANGE_CUBE,   /* faces +X -X +Y -Y +Z -Z, or an equirectangular panorama */
    MULTUM_ARRANGE_VOLUME, /* the slices of a 3D texture */
    MULTUM_ARRANGE_PACK    /* up to four channels of one 2D image, red first */
} multum_arrangement;

/* Where one channel of a pack comes from. */
typedef struct multum_pick {
    char channel;   /* of the input: 'r', 'g', 'b' or 'a'; 0: the input is grey */
    float constant; /* 0 to 1, for an input that is zeroed */
} multum_pick;

typedef struct multum_assembly {
    const multum_input *inputs;
    size_t input_count;
    multum_arrangement arrangement;
    bool array; /* several flat images or cubes, one after another, are layers */
    /* Each image comes as this many levels, which are told apart by size and stored as they are.
     * The rest are made from the last. 0 means 1. */
    uint32_t given_levels;
    /* Take the inputs as listed, even if their names show that a text sort has shuffled them. */
    bool keep_order;
    uint32_t face_size; /* of a cube from a panorama; 0: a quarter of its width */
    multum_wrap wrap_w; /* of a volume's depth; the options' detect_wrap applies to it too */
    /* For a pack. One of constants alone takes the size of the options' normal map. */
    multum_pick picks[4];
    /* Optional, for arrays and cubes: a normal map for each input, in place of the options' one. */
    const multum_input *normals;
} multum_assembly;

typedef struct multum_assembly_report {
    multum_bake_report bake;
    multum_wrap wrap_w;
    bool reordered; /* the inputs were put in the order that their names mean */
    bool enlarged;  /* a packed input was smaller than the others */
} multum_assembly_report;

/* Bakes the inputs into a new texture, which you release with multum_texture_free. The role, format
 * and wrap are settled once for all of them. `report` may be NULL. */
MULTUM_API multum_status multum_assemble(multum_context *context, const multum_assembly *assembly,
                                         const multum_bake_options *options,
                                         multum_texture *texture, multum_assembly_report *report);

/* The same to a file. Refuses to write over any file that it reads. */
MULTUM_API multum_status multum_assemble_file(multum_context *context,
                                              const multum_assembly *assembly, const char *output,
                                              const multum_bake_options *options,
                                              multum_assembly_report *report);

#ifdef __cplusplus
}
#endif
#endif
