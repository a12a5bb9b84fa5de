/* Sprite sheets' frames, from the JSON of TexturePacker and of the tools that copy its format. */
#ifndef MT_FILE_SHEET_H
#define MT_FILE_SHEET_H

#include "mip/atlas/islands.h"
#include "multum/file.h"

typedef struct mt_sheet {
    const char *image_path; /* or NULL; it picks the page of a file that has several */
    int width, height;      /* of the image */
    mt_box *frames;         /* the call's; inside the image, and none empty */
    size_t count;           /* at least 1 */
    /* If every frame is a polygon, whose boxes may overlap where it does not. The call's. */
    mt_uv_triangle *triangles;
    size_t triangle_count;
} mt_sheet;

/* Whether a file is meant as an image's sheet, though it may be damaged. Games keep other JSON
 * beside their images too. */
bool mt_is_sheet_of(const char *path, const char *image_path);

/* Fills in the frames and triangles, which start zeroed. */
bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet);

#endif
