/* The layout of a KTX2 file, from the KTX 2.0 and Khronos Data Format 1.4 specifications. Fields
 * are little-endian, as is every processor that we build for. */
#ifndef MT_CONTAINER_KTX2_H
#define MT_CONTAINER_KTX2_H

#include "container/container.h"

typedef struct mt_ktx2_header {
    char identifier[12];
    uint32_t vk_format, type_size, width, height, depth, layers, faces, levels, supercompression;
    uint32_t descriptor_offset, descriptor_size, pairs_offset, pairs_size;
    uint64_t global_data_offset, global_data_size;
} mt_ktx2_header;

typedef struct mt_ktx2_level {
    uint64_t offset, stored_size, size;
} mt_ktx2_level;

/* The start of a data format descriptor, with its basic block. Samples follow. */
typedef struct mt_ktx2_descriptor {
    uint32_t total_size, vendor_and_type;
    uint16_t version, block_size;
    uint8_t model, primaries, transfer, flags;
    uint8_t sides_less_one[4], plane_sizes[8];
} mt_ktx2_descriptor;

typedef struct mt_ktx2_sample {
    uint16_t bit_offset;
    uint8_t bits_less_one, channel_and_qualifiers;
    uint8_t position[4];
    uint32_t lower, upper;
} mt_ktx2_sample;

_Static_assert(sizeof(mt_ktx2_header) == 80 && sizeof(mt_ktx2_descriptor) == 28 &&
                   sizeof(mt_ktx2_sample) == 16,
               "these are read and written whole");

enum {
    MT_DF_MODEL_RGBSDA = 1,
    MT_DF_MODEL_XYZW = 6,
    MT_DF_MODEL_ETC1S = 163,
    MT_DF_MODEL_UASTC = 166,
    MT_DF_MODEL_UASTC_HDR_4X4 = 167,
    MT_DF_MODEL_UASTC_HDR_6X6 = 168,
    MT_DF_TRANSFER_LINEAR = 1,
    MT_DF_TRANSFER_SRGB = 2,
    MT_DF_PREMULTIPLIED = 1,
    MT_DF_CHANNEL_ALPHA = 15,
    MT_DF_LINEAR = 0x10,
    MT_DF_SIGNED = 0x40,
    MT_DF_FLOAT = 0x80
};

/* The descriptor's number for each multum_primaries. */
static const uint8_t mt_df_primaries[] = {1, 0, 4, 10, 6, 7};

/* Gives a texture that has its format what the descriptor says of colour and alpha. */
void mt_apply_ktx2_color(const mt_ktx2_descriptor *descriptor, mt_contents *contents);

#endif
