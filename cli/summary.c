#include "summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

static bool has_meaning(const multum_bake_report *report, multum_meaning meaning) {
    for (int c = 0; c < 4; c++)
        if (report->channels[c] == meaning)
            return true;
    return false;
}

static void print_meanings(const multum_bake_options *options, const multum_bake_report *report) {
    bool packed = false;
    for (int c = 0; c < 4; c++)
        packed |= report->role == MULTUM_ROLE_DATA && report->channels[c] > MULTUM_MEANING_MEAN;
    for (int c = 0; packed && c < 4 && report->channels[c]; c++)
        printf("%s%s", c ? "," : ", channels ", mt_meaning_names[report->channels[c]]);
    if (!packed && has_meaning(report, MULTUM_MEANING_GLOSS))
        fputs(", as gloss", stdout);
    if (has_meaning(report, MULTUM_MEANING_COVERAGE))
        printf(", cutoff %g", options->cutoff > 0 ? options->cutoff : 0.5);
    if (has_meaning(report, MULTUM_MEANING_ROUGHNESS) || has_meaning(report, MULTUM_MEANING_GLOSS))
        fputs(report->widened ? ", widened by the normals" : ", not widened without --normal",
              stdout);
    if (report->z_rebuilt)
        fputs(", z from x and y", stdout);
    if (report->object_space)
        fputs(", object space", stdout);
}

static void print_block_choice(const multum_bake_report *report) {
    enum { SIDE = 120 }; /* a multiple of every block's sides */
    printf("%.2f bits a texel ",
           8.0 * (double)multum_image_size(report->texture.format, SIDE, SIDE) / (SIDE * SIDE));
    if (isinf(report->quality))
        fputs("with no loss in the sample, ", stdout);
    else
        printf("at %.1f dB (%s %g), ", report->quality,
               report->quality < report->quality_floor ? "no block reaches" : "floor",
               report->quality_floor);
}

static void print_regions(const multum_bake_report *report) {
    printf("%u region%s, ", report->regions, report->regions == 1 ? "" : "s");
    if (report->last_level_apart < 0)
        fputs("mixed on every level, ", stdout);
    else
        printf("apart through level %d, ", report->last_level_apart);
}

/* What was done, or not done, about the source's colour space and orientation. */
static void print_conversions(const multum_bake_report *report) {
    if (report->profile_converted)
        fputs("ICC profile converted to sRGB, ", stdout);
    if (report->profile_set_aside)
        fputs("ICC profile set aside as in glTF (--transfer profile converts), ", stdout);
    if (report->turned_upright)
        fputs("turned upright by EXIF, ", stdout);
    if (report->source_notes & MULTUM_NOTE_COLOR_CONVERTED)
        fputs("converted from its tagged colour space, ", stdout);
    if (report->gamma_ignored)
        fputs("colour tags set aside as in glTF (--transfer profile converts), ", stdout);
}

/* Such as "3 layers of 64x64 cube". */
static void print_sides(const multum_texture *texture) {
    if (texture->layers > 1)
        printf("%u layers of ", texture->layers);
    printf("%ux%u", texture->width, texture->height);
    if (texture->depth > 1)
        printf("x%u", texture->depth);
    if (texture->faces > 1)
        fputs(" cube", stdout);
}

void print_summary(const char *input, const char *output, const multum_bake_options *options,
                   const multum_bake_report *report) {
    const multum_texture *texture = &report->texture;
    print_text(stdout, input);
    fputs(" -> ", stdout);
    print_text(stdout, output);
    fputs(": ", stdout);
    print_sides(texture);
    printf(" %s%s%s, %u level%s, role %s", multum_format_name(texture->format),
           texture->srgb ? " sRGB" : "", texture->premultiplied ? " premultiplied" : "",
           texture->level_count, texture->level_count == 1 ? "" : "s", mt_role_names[report->role]);
    if (report->role_reason)
        printf(" (%s)", report->role_reason);
    print_meanings(options, report);
    /* A widened map has no filter of its own. */
    if (!report->widened || report->role != MULTUM_ROLE_ROUGHNESS)
        printf(", %s", mt_filter_names[report->filter]);
    fputs(", ", stdout);
    if (report->wrap_u || report->wrap_v)
        printf("wrap %s,%s%s, ", mt_wrap_names[report->wrap_u], mt_wrap_names[report->wrap_v],
               options->detect_wrap ? " (it tiles)" : "");
    print_conversions(report);
    if (texture->swizzle[0])
        printf("swizzle %s, ", texture->swizzle);
    if (report->quality_floor > 0)
        print_block_choice(report);
    if (report->regions)
        print_regions(report);
    if (report->file_size)
        print_size(report->file_size);
    else
        fputs("not written", stdout);
    putchar('\n');
}

__attribute__((format(printf, 2, 3))) static void warn(const char *input, const char *format, ...) {
    char message[MULTUM_ERROR_SIZE];
    const int length = snprintf(message, sizeof message, "%.512s: warning: ", input);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    print_error(message);
}

void print_warnings(const char *input, const multum_bake_options *options, bool is_one_texture,
                    const multum_bake_report *report) {
    const bool for_normals = options->flip_green || options->object_space || options->store_length;
    if (report->normal_unusable)
        warn(input, "it was not widened, since its normal map is grey, damaged or missing");
    else if (is_one_texture && options->normal.source.path && !options->check_normal &&
             !report->widened)
        warn(input, "--normal was not used; say where the roughness is with --role or --channels");
    if (is_one_texture && options->cutoff > 0 && !has_meaning(report, MULTUM_MEANING_COVERAGE))
        warn(input, "--cutoff was not used; it needs alpha, or a grey mask with --role cutout");
    if (is_one_texture && for_normals && report->role != MULTUM_ROLE_NORMAL && !report->widened)
        warn(input, "the options for normal maps were not used; add --role normal if it is one");
    if (report->not_finite)
        warn(input,
             "%" PRIu64 " values were NaN or infinite; +infinity became 65504 and the others 0",
             report->not_finite);
    if (report->clamped)
        warn(input,
             "%" PRIu64
             " values were beyond the format's range and were clamped; rgba32f holds them",
             report->clamped);
    if (report->source_notes & MULTUM_NOTE_WRONG_LEVEL_COUNT)
        warn(
            input,
            "its mip count does not match its data; level 0 is whole, and the rest was made again");
    if (report->source_notes & MULTUM_NOTE_ALPHA_UNDECLARED)
        warn(input,
             "its header declares no alpha bits, but they vary and were kept; --swizzle rgb1 makes "
             "it opaque");
    if (report->source_notes & MULTUM_NOTE_MORE_IMAGES)
        warn(input, "only the first of its pages or parts, or one of its layers, was read; save "
                    "each as a file");
    if (report->alpha_empty)
        warn(input,
             "alpha is 0 everywhere, so the colour was kept as if alpha were data; --swizzle rgb1 "
             "makes it opaque");
}
