/* Takes the place of label.c in a core build, which has no font: a sheet's panels go unlabelled. */
#include "render/label.h"

void mt_label(const mt_image *image, const char *text) {
    (void)image;
    (void)text;
}
