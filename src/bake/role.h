#ifndef MT_BAKE_ROLE_H
#define MT_BAKE_ROLE_H

#include "file/image/image.h"

/* `path` may be NULL. `reason` gets a constant phrase. */
multum_role mt_choose_role(const mt_picture *picture, const char *path, const char **reason);

#endif
