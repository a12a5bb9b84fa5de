/* Bakes texels that are already in memory, and writes the result. */
#include <multum/multum.h>
#include <stdio.h>

int main(void) {
    const uint8_t checks[] = {0, 0, 0, 255, 255, 255, 255, 255, 255, 0, 0, 0};
    const multum_image image = {
        .texels = checks, .width = 2, .height = 2, .format = MULTUM_FORMAT_RGB8};
    multum_context context = {0};
    multum_texture texture;
    const bool failed = multum_bake(&context, &image, NULL, &texture, NULL) ||
                        multum_write_file(&context, &texture, "checks.ktx2", NULL);
    if (failed)
        fprintf(stderr, "%s\n", context.error);
    multum_texture_free(&texture);
    return failed;
}
