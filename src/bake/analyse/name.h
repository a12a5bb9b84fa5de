/* What a file's name says about the texture in it. */
#ifndef MT_BAKE_ANALYSE_NAME_H
#define MT_BAKE_ANALYSE_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* By the last word. The MAYBE endings are also ordinary words, as in "button_normal", "robot_arm"
 * and "stone_rough". */
typedef enum mt_ending {
    MT_NO_ENDING,
    MT_ENDS_COLOR, /* of a material */
    MT_ENDS_DATA,
    MT_MAYBE_DATA,
    MT_DATA_IF_GREY,
    MT_ENDS_OPACITY,
    MT_ENDS_NORMAL,
    MT_MAYBE_NORMAL,
    MT_ENDS_ROUGHNESS, /* this and the rest hold roughness or gloss */
    MT_MAYBE_ROUGHNESS,
    MT_ENDS_GLOSS,
    MT_ENDS_ORM,
    MT_MAYBE_ORM,
    MT_ENDS_ROUGHNESS_IN_RED,
    MT_ENDS_GLOSS_IN_ALPHA
} mt_ending;

typedef struct mt_name {
    mt_ending ending;
    size_t material_length; /* of the path, up to the words that say what kind of map it is */
    bool has_resolution;    /* such as "2k", as material libraries add */
    /* These go by any word of the name, and not only the last. */
    bool suggests_cutout;   /* such as "leaves" or "fence" */
    bool suggests_blending; /* such as "icon" or "smoke" */
    bool mentions_roughness;
    bool mentions_data; /* such as "height" or "occlusion" */
} mt_name;

/* `path` may be NULL. */
mt_name mt_read_name(const char *path);

#endif
