/* What the two BMP readers share. */
#ifndef MT_IMPORT_IMAGE_BMP_H
#define MT_IMPORT_IMAGE_BMP_H

#include "import/image/image.h"

typedef enum mt_bmp_compression {
    MT_BMP_RAW = 0,
    MT_BMP_RLE8 = 1,
    MT_BMP_RLE4 = 2,
    MT_BMP_JPEG = 4,
    MT_BMP_PNG = 5
} mt_bmp_compression;

typedef struct mt_bmp_header {
    uint64_t palette_offset;
    uint32_t entry_size; /* of the palette, in bytes */
    uint32_t pixel_offset;
    int32_t width;
    int32_t height; /* negative if the top row is first */
    uint16_t bits;
    uint32_t compression;
} mt_bmp_header;

/* For 8 bits a pixel or fewer. */
bool mt_read_palette_bmp(mt_decoding *decoding, const mt_bmp_header *header);

#endif
