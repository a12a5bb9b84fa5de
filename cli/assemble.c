#include "assemble.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_arrangement(multum_assembly *assembly, multum_arrangement arrangement) {
    if (assembly->arrangement && assembly->arrangement != arrangement)
        usage_error("give only one of --cube, --volume, --pack and --roughness");
    assembly->arrangement = arrangement;
}

void apply_assembly_option(int option, assembly_arguments *arguments) {
    multum_assembly *assembly = &arguments->assembly;
    switch (option) {
    case OPTION_ARRAY: assembly->array = true; break;
    case OPTION_CUBE: set_arrangement(assembly, MULTUM_ARRANGE_CUBE); break;
    case OPTION_VOLUME: set_arrangement(assembly, MULTUM_ARRANGE_VOLUME); break;
    case OPTION_PACK: set_arrangement(assembly, MULTUM_ARRANGE_PACK); break;
    case OPTION_FACE_SIZE:
        assembly->face_size = parse_number("--face-size", optarg, 1, MULTUM_MAX_SIDE);
        break;
    case OPTION_GIVEN_LEVELS:
        assembly->given_levels = parse_number("--given-levels", optarg, 1, MULTUM_MAX_LEVELS);
        break;
    case OPTION_KEEP_ORDER: assembly->keep_order = true; break;
    case OPTION_ROUGHNESS:
        set_arrangement(assembly, MULTUM_ARRANGE_PACK);
        assembly->picks[0].constant = parse_real("--roughness", optarg, 0, 1);
        arguments->has_roughness = true;
        break;
    default: break;
    }
}

void take_depth_wrap(char *text, const char *const *modes, assembly_arguments *arguments) {
    const char *first_comma = strchr(text, ',');
    char *last_comma = strrchr(text, ',');
    arguments->has_depth_wrap = first_comma != last_comma;
    arguments->assembly.wrap_w = MULTUM_WRAP_CLAMP;
    if (!first_comma || arguments->has_depth_wrap)
        arguments->assembly.wrap_w = (multum_wrap)parse_choice(
            "--wrap", last_comma ? last_comma + strspn(last_comma, ", ") : text, modes);
    if (last_comma && arguments->has_depth_wrap)
        *last_comma = '\0';
}

void add_normal_map(const char *path, assembly_arguments *arguments) {
    const size_t index = arguments->normal_count++;
    if (!index) {
        arguments->first_normal = path;
        return;
    }
    arguments->normals = must_have(realloc(arguments->normals, (index + 1) * sizeof(multum_input)));
    arguments->normals[0] = (multum_input){.source.path = arguments->first_normal};
    arguments->normals[index] = (multum_input){.source.path = path};
}

bool wants_assembly(const assembly_arguments *arguments) {
    const multum_assembly *assembly = &arguments->assembly;
    if (arguments->has_depth_wrap && assembly->arrangement != MULTUM_ARRANGE_VOLUME)
        usage_error("--wrap takes a third mode only with --volume");
    if (assembly->arrangement || assembly->array || assembly->given_levels || assembly->face_size)
        return true;
    if (arguments->normal_count > 1)
        usage_error("--normal may be repeated only with --array or --cube, once for each input");

    return false;
}

/* A file that exists is always taken for a file. Returns a path to free, or NULL for a constant. */
static char *parse_pick(const char *text, multum_pick *pick) {
    const size_t length = strlen(text);
    const bool exists = access(text, F_OK) == 0;
    if (!exists && length && strspn(text, "0123456789.,+-") == length) {
        pick->constant = parse_real("a constant of --pack", text, 0, 1);
        return NULL;
    }
    char *path = must_have(strdup(text));
    if (!exists && length > 2 && text[length - 2] == ':') {
        pick->channel = (char)(text[length - 1] | 0x20); /* in lower case */
        path[length - 2] = '\0';
    }
    return path;
}

static void check_counts(const assembly_arguments *arguments, size_t inputs, multum_role role) {
    if (arguments->has_roughness &&
        (inputs || arguments->normal_count != 1 || (role && role != MULTUM_ROLE_ROUGHNESS)))
        usage_error(
            "--roughness takes a normal map and no input or role, as in `multum bake "
            "--roughness 0.4 --normal bumps.png -o rough.ktx2`; --pack takes constants too");
    if (arguments->assembly.arrangement == MULTUM_ARRANGE_PACK && inputs > 4)
        usage_error("--pack takes at most 4 channels, not %zu", inputs);
    if (arguments->normal_count > 1 && arguments->normal_count != inputs)
        usage_error("give --normal once, or once for each of the %zu inputs", inputs);
}

/* What the summary calls the inputs. */
static void describe(const multum_batch *batch, const multum_assembly_report *report, char *text,
                     size_t size) {
    if (batch->input_count < 2)
        snprintf(text, size, "%s", batch->input_count ? batch->inputs[0] : "a constant");
    else
        snprintf(text, size, "%s and %zu more%s%s", batch->inputs[0], batch->input_count - 1,
                 report->reordered ? " (reordered by their names)" : "",
                 report->enlarged ? " (enlarged to one size)" : "");
}

multum_status run_assembly(multum_context *context, assembly_arguments *arguments,
                           const multum_batch *batch, multum_bake_options options) {
    multum_assembly assembly = arguments->assembly;
    check_counts(arguments, batch->input_count, options.role);
    multum_input *inputs = must_have(calloc(batch->input_count + 1, sizeof *inputs));
    char *picked[4] = {0};
    for (size_t i = 0; i < batch->input_count; i++)
        inputs[i].source.path = assembly.arrangement == MULTUM_ARRANGE_PACK
                                    ? (picked[i] = parse_pick(batch->inputs[i], &assembly.picks[i]))
                                    : batch->inputs[i];
    assembly.inputs = inputs;
    assembly.input_count = arguments->has_roughness ? 1 : batch->input_count;
    assembly.normals = arguments->normals;
    if (arguments->has_roughness)
        options.role = MULTUM_ROLE_ROUGHNESS;
    multum_assembly_report report;
    const multum_status status =
        multum_assemble_file(context, &assembly, batch->output, &options, &report);
    if (!status) {
        char name[MULTUM_ERROR_SIZE];
        describe(batch, &report, name, sizeof name);
        batch->finished(batch->user, name, batch->output, &report.bake, NULL);
    }
    for (int i = 0; i < 4; i++)
        free(picked[i]);
    free(inputs);
    free(arguments->normals);
    return status;
}
