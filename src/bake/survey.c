#include "bake/survey.h"

mt_survey mt_survey_picture(const mt_call *call, const mt_picture *picture) {
    (void)call;
    return (mt_survey){.highest = {1, 1, 1, 1}, .is_grey = picture->grey, .has_alpha = true};
}
