/* Sprite sheets' frames, from the JSON of TexturePacker and of the tools that copy its format. */
#ifndef MT_FILE_SHEET_H
#define MT_FILE_SHEET_H

#include "mip/atlas/regions.h"
#include "multum/file.h"

typedef struct mt_sheet {
    const char *image_path; /* or NULL; it picks the page of a file that has several */
    int width, height;      /* of the image */
    mt_box *frames;         /* the call's; inside the image, and none empty */
    size_t count;           /* at least 1 */
} mt_sheet;

/* Fills in the frames. */
bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet);

#endif
