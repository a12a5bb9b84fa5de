/* Opens a model's files for assimp, so that they are found as its images are, and checked first. */
#ifndef MT_FILE_MODEL_OPENER_H
#define MT_FILE_MODEL_OPENER_H

#include "file/folder.h"

#include <assimp/cfileio.h>

typedef struct mt_opener {
    struct aiFileIO io; /* first, so that assimp's pointer leads back here */
    mt_call *call;
    const char *model;
    mt_paths found;      /* the files that were read besides the model */
    const char *missing; /* the first that was asked for, if none was found */
} mt_opener;

/* A file that is refused fails the call. */
mt_opener mt_model_opener(mt_call *call, const char *model);

#endif
