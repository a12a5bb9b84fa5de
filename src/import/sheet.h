/* Sprite sheets' frames, from the JSON of TexturePacker and of the tools that copy its format. */
#ifndef MT_IMPORT_SHEET_H
#define MT_IMPORT_SHEET_H

#include "base/folder.h"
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

/* What a file says of the images that it is a sheet for. */
typedef struct mt_sheet_images {
    bool is_sheet;   /* it is meant as one, though it may be damaged */
    mt_paths images; /* none if it does not say */
} mt_sheet_images;

bool mt_list_sheet_images(mt_call *call, const char *path, mt_sheet_images *named);

typedef enum mt_sheet_match {
    MT_NOT_ITS_IMAGE,
    MT_NAMED_ALIKE, /* it names no image, or one of this name that is not where it says */
    MT_ITS_IMAGE
} mt_sheet_match;

mt_sheet_match mt_match_sheet(const mt_sheet_images *named, const char *image_path);

/* Fills in the frames and triangles, which start zeroed. */
bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet);

#endif
