/* Draws text with stb_easy_font, which gives each stroke as the four corners of a rectangle. */
#include "render/label.h"

#include <stb_easy_font.h>
#include <string.h>

static void fill(const mt_image *image, int left, int top, int right, int bottom, uint8_t grey) {
    for (int y = top; y < mt_min(bottom, image->height); y++)
        for (int x = left; x < mt_min(right, image->width); x++)
            memset(mt_row(image, y) + 4 * x, grey, 3);
}

void mt_label(const mt_image *image, const char *text) {
    enum { MARGIN = 3, LINE_HEIGHT = 9, MAX_STROKES = 512, WIDTH_PER_SCALE = 200 };
    struct {
        float x, y, z;
        uint8_t color[4];
    } strokes[MAX_STROKES][4];
    /* The font's functions take a mutable string, but only read it. */
    const int count =
        stb_easy_font_print(MARGIN, MARGIN, (char *)text, NULL, strokes, sizeof strokes);
    const int scale = mt_max(image->width / WIDTH_PER_SCALE, 1);
    fill(image, 0, 0, (stb_easy_font_width((char *)text) + 2 * MARGIN) * scale,
         (LINE_HEIGHT + 2 * MARGIN) * scale, 0);
    for (int i = 0; i < count; i++)
        fill(image, (int)strokes[i][0].x * scale, (int)strokes[i][0].y * scale,
             (int)strokes[i][2].x * scale, (int)strokes[i][2].y * scale, 255);
}
