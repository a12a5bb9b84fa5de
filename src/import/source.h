/* Opening a source that the user named. */
#ifndef MT_IMPORT_SOURCE_H
#define MT_IMPORT_SOURCE_H

#include "base/input.h"

/* As mt_open_input, but the path may also be that of an image in a model, such as "ship.glb#3". */
bool mt_open_source(mt_call *call, const multum_source *source, mt_input *input);

#endif
