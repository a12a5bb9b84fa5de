/* `multum extract`. */
#include "cli.h"

static const char usage[] =
    "Usage: multum extract FILE -o OUT.png|OUT.exr [options]\n"
    "\n"
    "Decodes one image of a texture file. A PNG gets the stored values, in 16 bits\n"
    "where there are more than 8, but float colour gets the sRGB curve. Only a KTX2\n"
    "says whether floats are colour; in other files the name and texels decide, as\n"
    "in a bake. An EXR gets linear light, and floats as they are stored.\n";

static const char examples[] = "  multum extract photo.ktx2 --level 3 -o level3.png\n"
                               "  multum extract sky.ktx2 --face 2 -o up.exr\n";

typedef struct arguments {
    multum_slice slice;
    const char *output;
    bool quiet;
} arguments;

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {.name = "output", .type = &text_type, FIELD(output)},
    {
        .name = "level",
        .type = &mt_integer_type,
        FIELD(slice.level),
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "the mip level; default 0, the largest",
    },
    {
        .name = "layer",
        .type = &mt_integer_type,
        FIELD(slice.layer),
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "of an array",
    },
    {
        .name = "face",
        .type = &mt_integer_type,
        FIELD(slice.face),
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "of a cube: 0 to 5 for +X -X +Y -Y +Z -Z",
    },
    {
        .name = "slice",
        .type = &mt_integer_type,
        FIELD(slice.z),
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "of a 3D texture",
    },
    {
        .name = "quiet",
        .type = &mt_flag_type,
        FIELD(quiet),
        .help = "print only errors",
    },
    {0},
};

static int run(const invocation *call) {
    arguments given = {0};
    const operands files = read_arguments(call, &given);
    if (files.count != 1 || !given.output)
        usage_error(
            "extract needs one file and an output, as in `multum extract photo.ktx2 -o photo.png`");
    watch_progress(call->context, given.quiet);
    const multum_status status =
        multum_extract(call->context, files.items[0], given.slice, given.output);
    clear_progress();
    if (status)
        print_error(call->context->error);
    return status ? EXIT_FAILED : EXIT_DONE;
}

const command extract_command = {
    .name = "extract",
    .summary = "decode one level to PNG or EXR",
    .usage = usage,
    .examples = examples,
    .options = options,
    .run = run,
};
