#include "cli.h"

static const char help[] =
    "Usage: multum extract FILE -o OUT.png|OUT.exr [options]\n"
    "\n"
    "Decodes one image of a texture file. A PNG gets the stored values, in 16 bits\n"
    "where there are more than 8; an EXR gets linear light.\n"
    "\n"
    "  --level N           the mip level; default 0, the largest\n"
    "  --layer N           of an array\n"
    "  --face N            of a cube: 0 to 5 for +X -X +Y -Y +Z -Z\n"
    "  --slice N           of a 3D texture\n" COMMON_HELP "\n"
    "Examples:\n"
    "  multum extract photo.ktx2 --level 3 -o level3.png\n"
    "  multum extract sky.ktx2 --face 2 -o up.exr\n";

enum { LEVEL = OPTION_OWN, LAYER, FACE, SLICE };

static const struct option options[] = {VALUE("output", 'o'),  VALUE("level", LEVEL),
                                        VALUE("layer", LAYER), VALUE("face", FACE),
                                        VALUE("slice", SLICE), COMMON_OPTIONS};

static int run(const command *self, int argc, char **argv, multum_context *context) {
    multum_slice slice = {0};
    const char *output = NULL;
    bool quiet = false;
    for (int option; (option = next_option(self, argc, argv, context)) != -1;) {
        switch (option) {
        case LEVEL: slice.level = parse_number("--level", optarg, 0, INT32_MAX); break;
        case LAYER: slice.layer = parse_number("--layer", optarg, 0, INT32_MAX); break;
        case FACE: slice.face = parse_number("--face", optarg, 0, INT32_MAX); break;
        case SLICE: slice.z = parse_number("--slice", optarg, 0, INT32_MAX); break;
        case 'o': output = optarg; break;
        default: quiet = true; break;
        }
    }
    if (argc - optind != 1 || !output)
        usage_error(
            "extract needs one file and an output, as in `multum extract photo.ktx2 -o photo.png`");
    watch_progress(context, quiet);
    const multum_status status = multum_extract(context, argv[optind], slice, output);
    clear_progress();
    if (status)
        print_error(context->error);
    return status ? EXIT_FAILED : EXIT_DONE;
}

const command extract_command = {"extract", "decode one level to PNG or EXR", {help}, options, run};
