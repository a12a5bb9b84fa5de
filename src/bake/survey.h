/* What a sample of a picture's texels says about it. */
#ifndef MT_BAKE_SURVEY_H
#define MT_BAKE_SURVEY_H

#include "file/image/image.h"

typedef struct mt_survey {
    float lowest[4], highest[4]; /* by the picture's channels; white is 1 */
    bool is_grey, has_alpha;
    bool is_signed; /* floats that go well below 0 */
} mt_survey;

mt_survey mt_survey_picture(const mt_call *call, const mt_picture *picture);

#endif
