/* Each codec's PSNR on real images, baked in role color. MULTUM_CORPUS names the corpus; without it
 * this is skipped. Each floor is 0.05 dB under what the encoder reached when it was set. */
#include "blocks.h"

#include <unistd.h>

enum { IMAGES = 4, CROP = 120, SKIPPED = 77 };

/* Two photographs, a noisy material, and a sprite with smooth alpha. */
static const char *const files[IMAGES] = {"color/photo_cat.png", "color/photo_coffee.png",
                                          "color/bark014.jpg", "blend/explosion.png"};

#define FAST MULTUM_EFFORT_FAST
#define USUAL MULTUM_EFFORT_DEFAULT
#define BEST MULTUM_EFFORT_BEST

/* clang-format off */
static const struct {
    multum_format format;
    multum_effort effort;
    int channels;
    double floors[IMAGES]; /* 0: not measured, since the format cannot hold the sprite's alpha */
} rows[] = {
    /* format         effort channels   cat    coffee bark   explosion */
    {F(BC1),          FAST,  3,        {36.34, 36.07, 35.48, 0}},
    {F(BC1),          USUAL, 3,        {36.85, 36.65, 35.87, 0}},
    {F(BC3),          USUAL, 4,        {38.10, 37.87, 37.12, 42.17}},
    {F(BC4),          USUAL, 1,        {44.21, 44.05, 46.10, 0}},
    {F(BC5),          USUAL, 2,        {45.53, 44.15, 46.96, 0}},
    {F(BC6H),         FAST,  3,        {40.11, 40.05, 38.60, 0}},
    {F(BC6H),         USUAL, 3,        {42.14, 41.57, 41.68, 0}},
    {F(BC7),          FAST,  4,        {44.90, 45.74, 43.58, 46.87}},
    {F(BC7),          USUAL, 4,        {45.02, 46.28, 43.75, 47.37}},
    {F(BC7),          BEST,  4,        {45.48, 46.85, 44.12, 47.92}},
    {F(ASTC_4X4),     USUAL, 4,        {44.99, 46.43, 43.96, 49.49}},
    {F(ASTC_6X6),     FAST,  4,        {39.02, 39.93, 37.75, 43.36}},
    {F(ASTC_6X6),     USUAL, 4,        {39.16, 40.29, 37.94, 43.84}},
    {F(ASTC_8X8),     BEST,  4,        {35.83, 37.04, 35.03, 40.88}},
    {F(ASTC_12X12),   USUAL, 4,        {32.16, 32.78, 31.91, 36.40}},
    {F(ASTC_6X6_HDR), FAST,  4,        {37.49, 36.14, 37.04, 42.09}},
};
/* clang-format on */

static const char *corpus(void) {
    const char *given = getenv("MULTUM_CORPUS");
    return given ? given : CORPUS_FOLDER;
}

static multum_texture middle_of(const char *file) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", corpus(), file);
    const multum_bake_options as_it_is = {MULTUM_ROLE_DATA, F(RGBA8), .levels = 1};
    multum_texture all;
    assert_done(multum_bake_source(&context, &(multum_source){path}, &as_it_is, &all, NULL));
    const size_t corner = (size_t)(all.height - CROP) / 2 * all.width + (all.width - CROP) / 2;
    const multum_image middle = {(uint8_t *)all.levels[0].data + 4 * corner,
                                 4 * (ptrdiff_t)all.width, CROP, CROP, F(RGBA8)};
    multum_texture crop;
    assert_done(multum_bake(&context, &middle, &as_it_is, &crop, NULL));
    multum_texture_free(&all);
    return crop;
}

/* In 8-bit levels, with colour weighted by the alpha that shows it. Levels are sRGB, except in BC4
 * and BC5, which have no sRGB form. */
static double color_psnr(const multum_texture *source, multum_format format, multum_effort effort,
                         int channels) {
    multum_texture blocks = bake_texture(
        source, (multum_bake_options){MULTUM_ROLE_COLOR, format, .levels = 1, .effort = effort});
    multum_texture plain = decode(&blocks, 0, F(RGBA8));
    const uint8_t *before = source->levels[0].data;
    const uint8_t *after = plain.levels[0].data;
    double error = 0;
    for (int i = 0; i < CROP * CROP; i++, before += 4, after += 4) {
        for (int c = 0; c < channels; c++) {
            const double wanted = plain.srgb ? before[c] : 255 * srgb_to_linear(before[c] / 255.0);
            error += pow((wanted - after[c]) * (c < 3 ? before[3] / 255.0 : 1), 2);
        }
    }
    multum_texture_free(&blocks);
    multum_texture_free(&plain);
    return 10 * log10(255.0 * 255 * CROP * CROP * channels / error);
}

TEST(each_codec_keeps_its_psnr_on_real_images) {
    int failures = 0;
    for (int i = 0; i < IMAGES; i++) {
        multum_texture source = middle_of(files[i]);
        for (size_t r = 0; r < COUNT(rows); r++) {
            if (rows[r].floors[i] == 0)
                continue;
            const double reached =
                color_psnr(&source, rows[r].format, rows[r].effort, rows[r].channels);
            if (reached >= rows[r].floors[i])
                continue;
            print_error("%s, effort %d, %s: %.2f dB is under %.2f\n",
                        multum_format_name(rows[r].format), (int)rows[r].effort, files[i], reached,
                        rows[r].floors[i]);
            failures++;
        }
        multum_texture_free(&source);
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    if (access(corpus(), R_OK) != 0) {
        printf("skipped: no corpus at %s; set MULTUM_CORPUS\n", corpus());
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {T(each_codec_keeps_its_psnr_on_real_images)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
