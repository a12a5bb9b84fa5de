/* Walks past a row of textures that do not all fit in memory, and prints for each step what is
 * resident. Usage: stream_budget KIBIBYTES FILE.ktx2... */
#include <multum/multum.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TEXTURES = 64 };

/* Stands for drawing a frame: each lookup records the level that it wanted. */
static void draw(const multum_sampled *const *textures, int count, int position) {
    for (int i = 0; i < count; i++) {
        const multum_lookup lookup = {{0.5F, 0.5F}, .lod = 2.0F * (float)abs(i - position)};
        float rgba[4];
        multum_sample(textures[i], &(multum_sampler){0}, &lookup, rgba);
    }
}

int main(int argc, char **argv) {
    const int count = argc - 2;
    if (count < 1 || count > MAX_TEXTURES) {
        fputs("usage: stream_budget KIBIBYTES FILE.ktx2...\n", stderr);
        return 2;
    }
    multum_context context = {0};
    multum_streamer *streamer = NULL;
    const multum_sampled *textures[MAX_TEXTURES];
    bool failed = multum_streamer_create(&context, strtoul(argv[1], NULL, 10) * 1024, &streamer);
    for (int i = 0; i < count && !failed; i++)
        failed =
            multum_streamer_open(&context, streamer, &(multum_source){argv[2 + i]}, &textures[i]);

    for (int position = 0; position < count && !failed; position++) {
        draw(textures, count, position);
        multum_stream_report report = {0};
        failed = multum_streamer_update(&context, streamer, &report);
        printf("%zu bytes resident, %u levels loaded, %u evicted; best levels:", report.resident,
               report.loaded, report.evicted);
        for (int i = 0; i < count; i++)
            printf(" %u", multum_resident_level(textures[i]));
        putchar('\n');
    }
    if (failed)
        fprintf(stderr, "%s\n", context.error);
    multum_streamer_free(streamer);
    return failed;
}
