/* An axis tiles if its opposite edges differ about as little as neighbouring lines do, and clearly
 * less than they would by chance, which is measured by sliding one edge along the other. Plain
 * borders and pure noise show neither way, so they do not count as tiling. */
#include "bake/analyse/wrap.h"

#include "base/memory.h"
#include "texture/convert.h"
#include "texture/stack.h"

#include <math.h>
#include <string.h>

enum { LEAST_SIDE = 16, MOST_SAMPLES = 256, MOST_IMAGES = 16 };

/* The lines around a seam, in the order that repeating would put them. */
enum { BEFORE_LAST, LAST, FIRST, SECOND, LINE_COUNT };

/* The step across a seam may be this many times that between neighbouring lines, */
#define MOST_OF_NEIGHBOURS 1.6F
/* must be under this share of the step by chance, */
#define MOST_OF_CHANCE 0.7F
/* and tells nothing if the edges are as plain as this. */
#define LEAST_CHANCE 0.002F

/* Fills four rows of `lines` with evenly spaced texels of an image's columns or rows. */
static void sample_image(const mt_image *image, bool columns, const mt_image *lines, int row) {
    const size_t size = mt_format_of(image->format)->block_size;
    const int side = columns ? image->width : image->height;
    const int length = columns ? image->height : image->width;
    const ptrdiff_t across = columns ? (ptrdiff_t)size : image->pitch;
    const ptrdiff_t along = columns ? image->pitch : (ptrdiff_t)size;
    const int places[LINE_COUNT] = {
        [BEFORE_LAST] = side - 2, [LAST] = side - 1, [FIRST] = 0, [SECOND] = 1};
    for (int line = 0; line < LINE_COUNT; line++) {
        const uint8_t *from = image->data + places[line] * across;
        uint8_t *to = mt_row(lines, row + line);
        for (int i = 0; i < lines->width; i++)
            memcpy(to + (size_t)i * size, from + i * length / lines->width * along, size);
    }
}

/* Along a volume's depth, its cross sections take the place of its slices. */
static mt_image image_to_sample(mt_image first, int count, mt_seam_axis axis, int index) {
    return axis == MT_AXIS_W ? mt_cross_section(first, count, index) : mt_stacked(first, index);
}

bool mt_sample_seams(mt_call *call, mt_image first, int count, mt_seam_axis axis, mt_seams *seams) {
    const mt_image shape = image_to_sample(first, count, axis, 0);
    const int images = axis == MT_AXIS_W ? first.height : count;
    const int sampled = mt_min(images, MOST_IMAGES);
    const bool columns = axis == MT_AXIS_U;
    *seams = (mt_seams){0};
    if (mt_min(shape.width, shape.height) < LEAST_SIDE)
        return true;
    seams->lines = (mt_image){.width = mt_min(columns ? shape.height : shape.width, MOST_SAMPLES),
                              .height = LINE_COUNT * sampled,
                              .format = first.format};
    if (!mt_allocate_image(call, &seams->lines))
        return false;
    for (int i = 0; i < sampled; i++) {
        const int middle_of_share = (2 * i + 1) * images / (2 * sampled);
        const mt_image image = image_to_sample(first, count, axis, middle_of_share);
        sample_image(&image, columns, &seams->lines, LINE_COUNT * i);
    }
    return true;
}

typedef struct line {
    float texels[MOST_SAMPLES][4];
} line;

static bool read_line(mt_call *call, const mt_image *lines, int row, bool weighted, line *out) {
    const mt_image stored = mt_crop(*lines, 0, row, lines->width, 1);
    if (!mt_read_floats(call, &stored, out->texels))
        return false;
    for (int i = 0; i < lines->width; i++) {
        for (int c = 0; c < 4; c++) {
            const float value = out->texels[i][c] * (weighted && c < 3 ? out->texels[i][3] : 1);
            /* A sun must not outvote the rest of the sky. */
            out->texels[i][c] = value / (1 + fabsf(value));
        }
    }
    return true;
}

/* The mean difference between two lines, with the second rotated by `shift` texels. */
static float difference(const line *a, const line *b, int count, int shift) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        const int shifted = i + shift < count ? i + shift : i + shift - count;
        for (int c = 0; c < 4; c++)
            sum += fabsf(a->texels[i][c] - b->texels[shifted][c]);
    }
    return sum / (float)count;
}

static bool image_tiles(mt_call *call, const mt_image *sampled, int row, bool weighted) {
    const int count = sampled->width;
    line lines[LINE_COUNT];
    for (int i = 0; i < LINE_COUNT; i++)
        if (!read_line(call, sampled, row + i, weighted, &lines[i]))
            return false;
    const float seam = difference(&lines[LAST], &lines[FIRST], count, 0);
    const float neighbours = (difference(&lines[BEFORE_LAST], &lines[LAST], count, 0) +
                              difference(&lines[FIRST], &lines[SECOND], count, 0)) /
                             2;
    /* Two shifts, in case one matches a pattern's period. */
    const float chance = fmaxf(difference(&lines[LAST], &lines[FIRST], count, count * 3 / 8 + 1),
                               difference(&lines[LAST], &lines[FIRST], count, count * 2 / 7));
    return seam <= MOST_OF_NEIGHBOURS * neighbours && seam < MOST_OF_CHANCE * chance &&
           chance > LEAST_CHANCE;
}

bool mt_seams_tile(mt_call *call, const mt_seams *seams, bool weighted) {
    const int images = seams->lines.height / LINE_COUNT;
    int tiling = 0;
    for (int i = 0; i < images; i++)
        tiling += image_tiles(call, &seams->lines, LINE_COUNT * i, weighted);
    return 2 * tiling > images;
}

bool mt_detect_wrap(mt_call *call, const mt_image *image, multum_wrap *wrap_u,
                    multum_wrap *wrap_v) {
    multum_wrap *wraps[] = {[MT_AXIS_U] = wrap_u, [MT_AXIS_V] = wrap_v};
    for (int axis = MT_AXIS_U; axis <= MT_AXIS_V; axis++) {
        mt_seams seams;
        if (!mt_sample_seams(call, *image, 1, (mt_seam_axis)axis, &seams))
            return false;
        if (mt_seams_tile(call, &seams, false))
            *wraps[axis] = MULTUM_WRAP_REPEAT;
        mt_release(call, seams.lines.data);
    }
    return true;
}
