/* What a sample of a picture's texels says about it. */
#ifndef MT_BAKE_ANALYSE_SURVEY_H
#define MT_BAKE_ANALYSE_SURVEY_H

#include "import/image/image.h"
#include "multum/bake.h"

/* How well the texels would do as a normal map. */
typedef enum mt_likeness {
    MT_UNLIKE_NORMALS,
    MT_ROUGHLY_NORMALS, /* x and y are about 0 on average, and z is up or missing */
    MT_OBJECT_NORMALS,  /* unit vectors that point every way */
    MT_TANGENT_NORMALS  /* unit vectors around (0, 0, 1) */
} mt_likeness;

/* What the shapes in alpha are like. */
typedef enum mt_edges {
    MT_NO_EDGES,
    MT_SOFT_EDGES,
    MT_HARD_EDGES, /* a few texels wide at most */
    /* Hard, and around thin strands or a tangle of textured shapes, many across the picture. */
    MT_CUTOUT_EDGES
} mt_edges;

typedef struct mt_survey {
    bool is_grey;
    bool has_alpha;
    bool is_empty[4]; /* by the picture's channels: 0 everywhere */
    bool is_signed;   /* floats that make more unit vectors as they are than taken from 0..1 */
    bool like_orm;    /* red is light, and blue is mostly black or white */
    mt_likeness normals;
    mt_edges edges;
} mt_survey;

/* Edges take most of the time; unless they are judged, there are none. */
mt_survey mt_survey_picture(mt_call *call, const mt_picture *picture, bool judges_edges);

/* Whether alpha is 1 in every texel, and not only in a sample. */
bool mt_is_opaque(mt_call *call, const mt_picture *picture);

#endif
